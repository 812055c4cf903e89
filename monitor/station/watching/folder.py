"""A source that takes sample folders as another program finishes them. It only ever reads the watched folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from time import monotonic

from pollenmon.clock import Clock
from pollenmon.errors import InputError, MissingExtraError
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.stacks.sample_facts import SampleFacts, facts_path, read_facts
from pollenmon.monitor.stacks.sample_folder import FieldFile, SampleFolder, read_sample_folder
from pollenmon.monitor.station.configuration.folder import FolderSettings
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spooling.spool import Spool, SpoolFullError
from pollenmon.monitor.station.status import Condition, Status
from pollenmon.monitor.station.watching.reasons import Reasons

MAX_DEPTH = 4
"""Sample folders may be sorted into folders of years, months and days."""
_RETRY_S = 60.0
_FUTURE = timedelta(hours=1)

Fingerprint = frozenset[tuple[str, int, int]]


def sample_key(facts: SampleFacts) -> str:
    """A sample is its interval, so that a folder that is renamed or copied is not counted again."""
    return f"{facts.start:%Y%m%dT%H%M%SZ}-{facts.end:%Y%m%dT%H%M%SZ}"


def _sample_folders(folder: Path, depth: int = MAX_DEPTH) -> Iterator[tuple[Path, int]]:
    """Each with the time at which its sample.toml was last written. One that cannot be looked into may be a sample."""
    for entry in list(os.scandir(folder)):
        try:
            if entry.is_dir() and not entry.name.startswith((".", "$", "lost+found", "System Volume Information")):
                facts = facts_path(Path(entry.path))
                if facts.exists():
                    yield facts.parent, facts.stat().st_mtime_ns
                elif depth > 1:
                    yield from _sample_folders(facts.parent, depth - 1)
        except FileNotFoundError:
            continue
        except OSError:
            yield Path(entry.path), 0


def _fingerprint(folder: Path) -> Fingerprint:
    """Hidden files count too: rsync writes under a hidden name."""
    files = set()
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                found = (path := Path(parent, name)).stat()
                files.add((str(path), found.st_size, found.st_mtime_ns))
    return frozenset(files)


@dataclass
class _Waiting:
    fingerprint: Fingerprint
    unchanged_since_s: float
    next_try_s: float = 0.0
    spooled: set[int] = field(default_factory=set)


class WatchedFolder:
    def __init__(
        self, settings: FolderSettings, spool: Spool, clock: Clock, taken: Callable[[str], bool], data_dir: Path
    ) -> None:
        self._settings, self._spool, self._clock, self._taken = settings, spool, clock, taken
        self._reasons = Reasons(data_dir / "set-aside-reasons", settings.path)
        self._waiting: dict[Path, _Waiting] = {}
        self._done: dict[Path, int] = {}
        self._counted: dict[tuple[datetime, datetime], Path] = {}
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
        present = dict(_sample_folders(self._settings.path))
        self._done = {folder: written for folder, written in self._done.items() if present.get(folder) == written}
        self._counted = {interval: folder for interval, folder in self._counted.items() if folder in self._done}
        self._waiting = {folder: waiting for folder, waiting in self._waiting.items() if folder in present}
        self._reasons.keep_only(present)
        for folder in sorted(present.keys() - self._done.keys() - self._waiting.keys()):
            if self._was_taken(folder):
                self._done[folder] = present[folder]
            else:
                self._waiting[folder] = _Waiting(_fingerprint(folder), monotonic())
        self._finish_abandoned()
        for folder in sorted(self._waiting):
            if not self._closed and self._try(folder):
                del self._waiting[folder]
                self._done[folder] = present[folder]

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

    def _is_taken(self, facts: SampleFacts) -> bool:
        return self._spool.is_finished(sample_key(facts)) or self._taken(sample_key(facts))

    def _was_taken(self, folder: Path) -> bool:
        """Before a restart, or under another name. A second folder of the same interval is to be set aside."""
        try:
            facts = read_facts(folder)
        except (InputError, OSError):
            return False
        if self._reasons.is_refused(folder) or (facts.start, facts.end) in self._counted or not self._is_taken(facts):
            return False
        self._counted[facts.start, facts.end] = folder
        return True

    def _try(self, folder: Path) -> bool:
        if (fingerprint := _fingerprint(folder)) != self._waiting[folder].fingerprint:
            self._waiting[folder] = _Waiting(fingerprint, monotonic())
        waiting, now_s = self._waiting[folder], monotonic()
        unchanged_s = now_s - waiting.unchanged_since_s
        if unchanged_s < self._settings.settle_s or now_s < waiting.next_try_s:
            return False
        try:
            sample = read_sample_folder(folder)
            self._check_interval(sample.facts)
            return self._take(sample, waiting, patient=unchanged_s < self._settings.patience_s)
        except (InputError, MissingExtraError, OSError) as error:
            self._reasons.write(folder, [str(error)], counted=False)
            waiting.next_try_s = now_s + _RETRY_S
            return False

    def _check_interval(self, facts: SampleFacts) -> None:
        if facts.end > self._clock.now() + _FUTURE and not facts.simulated:
            raise InputError(f"the sample ends in the future, at {facts.end.isoformat()}")
        for (start, end), other in self._counted.items():
            if start < facts.end and facts.start < end:
                raise InputError(f"the sample's interval overlaps that of {other.name}, which was counted")
        if self._is_taken(facts):
            raise InputError("a sample of this interval was counted before")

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
                self._spool.start(_started(sample.facts, stack.simulated))
                self._begun.add(key)
                self._spool.add_field(key, index, Field(stacks=(stack,)))
                waiting.spooled.add(index)
        if not waiting.spooled:
            raise InputError("; ".join(faults))
        self._reasons.write(sample.path, faults, counted=True)
        self._spool.finish(SampleFinished(key, ("files_set_aside",) if faults else (), failed_fields=len(faults)))
        self._begun.discard(key)
        self._counted[sample.facts.start, sample.facts.end] = sample.path
        return True


def _started(facts: SampleFacts, simulated: bool) -> SampleStarted:
    efficiency = facts.collection_efficiency if "collection_efficiency" in facts.model_fields_set else None
    deposit = (facts.start, facts.end, facts.air_volume_m3, facts.deposit_area_mm2)
    return SampleStarted(sample_key(facts), *deposit, simulated, collection_efficiency=efficiency)
