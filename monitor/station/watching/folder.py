"""A source that takes sample folders as another program finishes them. It only ever reads the watched folder."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from time import monotonic

from pollenmon.errors import ConflictError, InputError, MissingExtraError
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.stacks.sample_facts import SampleFacts, read_facts
from pollenmon.monitor.stacks.sample_folder import FieldFile, SampleFolder, read_sample_folder
from pollenmon.monitor.station.configuration.folder import FolderSettings
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spooling.spool import Spool, SpoolFullError
from pollenmon.monitor.station.status import Condition, Status
from pollenmon.monitor.station.watching.listing import Fingerprint, fingerprint, origin_of, sample_folders
from pollenmon.monitor.station.watching.reasons import Reasons
from pollenmon.monitor.station.watching.records import Records, sample_key

_RETRY_S = 60.0
_FUTURE = timedelta(hours=1)


@dataclass
class _Waiting:
    fingerprint: Fingerprint
    unchanged_since_s: float
    next_try_s: float = 0.0
    spooled: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class _Taken:
    folder: Path
    written_ns: int
    facts: SampleFacts


class WatchedFolder:
    def __init__(self, settings: FolderSettings, station: Station, spool: Spool) -> None:
        self._settings, self._spool, self._clock = settings, spool, station.clock
        self._records = Records(station, spool)
        self._reasons = Reasons(station.data_dir / "set-aside-reasons", settings.path)
        self._waiting: dict[Path, _Waiting] = {}
        self._taken: dict[str, _Taken] = {}
        self._to_record: deque[tuple[SampleFacts, str | None]] = deque()
        """What each sample.toml said, in order, with the origin of a sample that has none on record."""
        self._begun = {sample.started.key for sample in spool.samples() if sample.finished is None}
        self._next_look_s = 0.0
        self._closed = False
        self._status = Status()
        self.idle = False
        """Whether the last look left no sample that is yet to be taken or set aside."""

    def status(self) -> Status:
        return self._status

    def close(self) -> None:
        self._closed = True

    def poll(self) -> None:
        if monotonic() < self._next_look_s:
            return
        conditions = []
        try:
            self._look()
        except SpoolFullError as error:
            advice = "Samples wait in the folder. If this lasts, free some disk or raise retention.spool_gb."
            conditions.append(Condition("folder_spool_full", "warning", str(error), advice, "folder"))
        except OSError as error:
            advice = "Check that the folder in folder.path exists, is mounted and may be read."
            conditions.append(Condition("folder_unreadable", "fault", f"The watched folder: {error}", advice, "folder"))
        waiting = sum(not self._reasons.is_refused(folder) for folder in self._waiting)
        self._status = Status([*conditions, *self._reasons.conditions()], {"samples_waiting": waiting})
        self.idle = not waiting
        self._next_look_s = monotonic() + self._settings.poll_s

    def _look(self) -> None:
        """A taken sample whose sample.toml is written again is looked at as if it were new."""
        present = dict(sample_folders(self._settings.path))
        self._taken = {key: one for key, one in self._taken.items() if present.get(one.folder) == one.written_ns}
        self._waiting = {folder: waiting for folder, waiting in self._waiting.items() if folder in present}
        self._reasons.keep_only(present)
        for folder in sorted(present.keys() - {one.folder for one in self._taken.values()} - self._waiting.keys()):
            if not self._recognise(folder, present[folder]):
                self._waiting[folder] = _Waiting(fingerprint(folder), monotonic())
        self._finish_abandoned()
        while self._to_record and self._records.follow(*self._to_record[0]):
            self._to_record.popleft()
        for folder in sorted(self._waiting):
            if not self._closed and self._try(folder, present[folder]):
                del self._waiting[folder]

    def _finish_abandoned(self) -> None:
        """A sample whose folder went away half taken would stay provisional for ever."""
        if not self._begun:
            return
        abandoned = self._begun.copy()
        for folder in self._waiting:
            with suppress(InputError, OSError):
                abandoned.discard(sample_key(read_facts(folder)))
        for key in abandoned:
            self._spool.finish(SampleFinished(key, ("interrupted",)))
            self._begun.remove(key)

    def _recognise(self, folder: Path, written_ns: int) -> bool:
        """Whether it was taken: before a restart, under another name, or before its sample.toml was changed."""
        with suppress(InputError, OSError):
            facts, refused = read_facts(folder), self._reasons.is_refused(folder)
            key = sample_key(facts)
            if (
                key not in self._taken
                and self._records.is_taken(key)
                and self._records.belongs_to(facts, folder, refused)
            ):
                origin = None if self._records.has_origin(key) else origin_of(read_sample_folder(folder))
                self._note(_Taken(folder, written_ns, facts), origin)
                if refused:
                    self._reasons.write(folder, [], counted=True)
                return True
        return False

    def _try(self, folder: Path, written_ns: int) -> bool:
        if (files := fingerprint(folder)) != self._waiting[folder].fingerprint:
            self._waiting[folder] = _Waiting(files, monotonic())
        waiting, now_s = self._waiting[folder], monotonic()
        unchanged_s = now_s - waiting.unchanged_since_s
        if unchanged_s < self._settings.settle_s or now_s < waiting.next_try_s:
            return False
        if self._recognise(folder, written_ns):
            return True
        try:
            sample = read_sample_folder(folder)
            self._check_interval(sample.facts)
            origin = origin_of(sample)
            if is_whole := self._take(sample, waiting, patient=unchanged_s < self._settings.patience_s):
                self._note(_Taken(folder, written_ns, sample.facts), origin)
        except (InputError, ConflictError, MissingExtraError, OSError) as error:
            self._reasons.write(folder, [str(error)], counted=False)
            waiting.next_try_s = now_s + _RETRY_S
            return False
        return is_whole

    def _note(self, taken: _Taken, origin: str | None) -> None:
        self._taken[sample_key(taken.facts)] = taken
        self._to_record.append((taken.facts, origin))

    def _check_interval(self, facts: SampleFacts) -> None:
        if facts.end > self._clock.now() + _FUTURE and not facts.simulated:
            raise InputError(f"the sample ends in the future, at {facts.end.isoformat()}")
        for other in self._taken.values():
            if other.facts.start < facts.end and facts.start < other.facts.end:
                raise InputError(f"the sample's interval overlaps that of {other.folder.name}, which was counted")
        if self._records.is_taken(sample_key(facts)):
            raise InputError("a sample of this interval was counted before, from other files")

    def _fields(self, sample: SampleFolder) -> tuple[list[FieldFile | None], list[str]]:
        """The fields, and what is wrong with files that are not whole. Those keep their place, as None.

        Mending one then renumbers no field that is in the spool already.
        """
        own = sample.facts
        channel = self._settings.channel if own.channel is None else own.channel
        options = ReadOptions(own.voxel_size_um or self._settings.voxel_size_um, channel)
        fields: list[FieldFile | None] = []
        faults = []
        for path in sample.field_paths:
            try:
                fields += sample.fields_in(path, options)
            except InputError as error:
                fields.append(None)
                faults.append(str(error))
        return fields, faults

    def _begin(self, sample: SampleStarted) -> None:
        if sample.key not in self._begun:
            self._records.refuse_overlap(sample)
        self._spool.start(sample)
        self._begun.add(sample.key)

    def _take(self, sample: SampleFolder, waiting: _Waiting, patient: bool) -> bool:
        """The sample starts with its first readable field, so one that has none can be mended and still counts."""
        (fields, faults), key = self._fields(sample), sample_key(sample.facts)
        if faults and patient:  # A stalled copy looks like a damaged file.
            raise InputError("; ".join(faults))
        for index, file in enumerate(fields):
            if self._closed:
                return False
            if file and index not in waiting.spooled:
                try:
                    stack = file.read()
                except InputError as error:
                    if patient:
                        raise
                    faults.append(str(error))
                    continue
                self._begin(_started(sample.facts, stack.simulated))
                self._spool.add_field(key, index, Field(stacks=(stack,)))
                waiting.spooled.add(index)
        if not waiting.spooled:
            raise InputError("; ".join(faults))
        self._reasons.write(sample.path, faults, counted=True)
        self._spool.finish(SampleFinished(key, ("files_set_aside",) if faults else (), failed_fields=len(faults)))
        self._begun.discard(key)
        return True


def _started(facts: SampleFacts, simulated: bool) -> SampleStarted:
    efficiency = facts.collection_efficiency if "collection_efficiency" in facts.model_fields_set else None
    deposit = (facts.start, facts.end, facts.air_volume_m3, facts.deposit_area_mm2)
    return SampleStarted(sample_key(facts), *deposit, simulated, collection_efficiency=efficiency)
