"""What the station has on record of a watched folder's samples, and keeping that true to their sample.toml."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from pollenmon.monitor.stacks.sample_facts import SampleFacts
from pollenmon.monitor.stacks.sample_folder import read_sample_folder
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.modes import note
from pollenmon.monitor.station.source import SampleStarted
from pollenmon.monitor.station.spooling.shelves import Shelves
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.watching.listing import is_same_scan, origin_of
from pollenmon.monitor.store.measurements.counting import SUPERSEDED
from pollenmon.monitor.store.measurements.samples import Sample, find_sample, refuse_overlap
from pollenmon.monitor.store.measurements.statements import Statement, restate, statement_of
from pollenmon.monitor.store.operation.events import lock_station
from pollenmon.monitor.store.values.series import list_series, lock_series

_MEASURES = ("air_volume_m3", "deposit_area_mm2", "collection_efficiency")


def sample_key(facts: SampleFacts) -> str:
    """A sample is its interval, so that a folder that is renamed or copied is not counted again."""
    return f"{facts.start:%Y%m%dT%H%M%SZ}-{facts.end:%Y%m%dT%H%M%SZ}"


class Records:
    def __init__(self, station: Station, spool: Spool) -> None:
        self._station, self._spool = station, spool

    def is_taken(self, key: str) -> bool:
        """The places are asked in the order in which a sample passes them."""
        if self._spool.is_finished(key):
            return True
        if found := self._find(key):
            return found[0].finished_at is not None
        return Shelves(self._station.data_dir).is_set_aside(self._spool.sample_folder(key))

    def belongs_to(self, facts: SampleFacts, folder: Path, doubted: bool) -> bool:
        """Whether this folder is the taken sample. Where that is in doubt, it must hold the files that were counted."""
        if (found := self._find(sample_key(facts))) is None or found[1].origin is None:
            return not doubted
        held, counted = found[1], found[1].origin
        if doubted or SUPERSEDED in held.flags:
            return counted == origin_of(read_sample_folder(folder))
        # Another slide that was given this interval by mistake must not revise the sample.
        return self._stated(held, facts, None) == held or is_same_scan(counted, origin_of(read_sample_folder(folder)))

    def has_origin(self, key: str) -> bool:
        return bool((found := self._find(key)) and found[1].origin)

    def refuse_overlap(self, sample: SampleStarted) -> None:
        with self._station.store.read() as db:
            for series in list_series(db, self._station.code):
                if not series.imported and series.simulated == sample.simulated:
                    refuse_overlap(db, series.id, sample.key, sample.start, sample.end)

    def follow(self, facts: SampleFacts, origin: str | None) -> bool:
        """Revise a taken sample that is recorded otherwise. False until it is final, when this must be asked again."""
        key = sample_key(facts)
        if self._spool.is_finished(key):
            return False
        if found := self._find(key):
            sample, held = found
            if (stated := self._stated(held, facts, origin)) != held:
                with self._station.store.write() as db:
                    lock_series(db, sample.series_id)
                    lock_station(db, self._station.id)  # Before the counter, as every writer takes them.
                    self._log(db, key, held, stated, restate(db, sample.id, stated))
        return True

    def _find(self, key: str) -> tuple[Sample, Statement] | None:
        station_id = self._station.prepare()
        with self._station.store.read() as db:
            sample = find_sample(db, station_id, key)
            return (sample, statement_of(db, sample.id)) if sample else None

    def _log(self, db: Connection, key: str, held: Statement, stated: Statement, superseded: list[str]) -> None:
        changes = [
            f"{name} is {getattr(stated, name):g}, and was {getattr(held, name):g}"
            for name in _MEASURES
            if getattr(stated, name) != getattr(held, name)
        ]
        if SUPERSEDED in {*stated.flags} - {*held.flags}:
            changes.append("it was counted with another voxel size or channel, so it is null")
        changes += [f"its files were counted as {other} before, which is now null" for other in superseded]
        if changes:
            note(db, self._station, "sample_restated", f"Sample {key}: {'; '.join(changes)}", "sample.toml")

    def _stated(self, held: Statement, facts: SampleFacts, origin: str | None) -> Statement:
        """Volumes can be worked out again. Counts cannot, so they stand only while the files are read as they were."""
        read_as = f"{facts.voxel_size_um} {facts.channel}"
        flags = {*held.flags} - {SUPERSEDED} if held.read_as in (None, read_as) else {*held.flags, SUPERSEDED}
        measures = {name: getattr(facts, name) for name in _MEASURES if name in facts.model_fields_set}
        own_efficiency = "collection_efficiency" in measures
        if held.own_efficiency and not own_efficiency:
            measures["collection_efficiency"] = self._station.config.measurement.collection_efficiency
        first = replace(held, origin=held.origin or origin, read_as=held.read_as or read_as)
        return replace(first, **measures, own_efficiency=own_efficiency, flags=sorted(flags))
