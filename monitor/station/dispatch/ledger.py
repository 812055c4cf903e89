"""Keeping the spool and the database in step. Any step may be cut short by a crash, and is then made again."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.dispatch.closing import FIELD_SET_ASIDE, close_sample
from pollenmon.monitor.station.dispatch.work import Analysed
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spooling.shelves import KEPT, SET_ASIDE, Shelves
from pollenmon.monitor.station.spooling.spool import Spool, SpooledSample
from pollenmon.monitor.store.measurements import images, results, samples
from pollenmon.monitor.store.operation import jobs
from pollenmon.monitor.store.operation.events import Event, add_events

log = logging.getLogger(__name__)
PUBLISH_EVERY_S = 2.0
"""How often provisional values are revised while fields are queued."""


@dataclass
class OpenSample:
    id: int
    started: SampleStarted
    waiting: set[int]
    """The numbers of its fields that have a job."""
    finished: SampleFinished | None = None
    published_s: float = -float("inf")


@dataclass(frozen=True)
class Job:
    sample_id: int
    number: int
    started: SampleStarted = field(compare=False)
    path: Path = field(compare=False)


class Ledger:
    def __init__(self, station: Station, spool: Spool) -> None:
        self._station, self._spool, self._store = station, spool, station.store
        self._open: dict[Path, OpenSample] = {}
        self._has_recovered = False
        self._shelves = Shelves(station.data_dir)
        self.stored_bytes = self._shelves.stored_bytes
        """All that it has put into each folder that has a budget."""

    @property
    def queued(self) -> int:
        return sum(len(sample.waiting) for sample in list(self._open.values()))

    def waiting_jobs(self) -> Iterator[Job]:
        """Oldest sample first, and its fields in the order of the scan."""
        for sample in sorted(self._open.values(), key=lambda sample: sample.started.start):
            for number in sorted(sample.waiting):
                yield Job(sample.id, number, sample.started, self._spool.field_path(sample.started.key, number))

    def adopt(self) -> None:
        """Give rows to what has appeared in the spool."""
        for folder in self._spool.sample_folders():
            if folder in self._open and self._open[folder].finished:
                continue
            try:
                spooled = self._spool.read(folder)
            except ValueError:
                log.error("a damaged sample was set aside", extra={"folder": folder.name})
                self._shelves.set_sample_aside(folder, self._station.clock.now())
                self._open.pop(folder, None)
                self._has_recovered = False
            else:
                self._adopt_sample(folder, spooled)
        if not self._has_recovered:
            self._finish_lost_samples()
            self._has_recovered = True

    def record(self, job: Job, analysed: Analysed, taxa: Sequence[str]) -> None:
        """The result and the end of its job are one commit, and only then does its stack go."""
        others, result = self._station.config.retention.other_images_per_sample, analysed.result
        sample = self._open[job.path.parent]
        more_follow = len(sample.waiting) > 1 and time.monotonic() - sample.published_s < PUBLISH_EVERY_S
        saved = images.save_images(
            self._store, self._station.data_dir, job.sample_id, job.number, result, others, analysed.images
        )
        self.stored_bytes[images.FOLDER_NAME] += sum(image.size for image in saved.values())
        with self._store.write() as db:
            results.record_field(db, job.sample_id, job.number, result, taxa, saved, more_follow, analysed.noise)
            jobs.complete_job(db, job.sample_id, job.number)
        if not more_follow:
            sample.published_s = time.monotonic()
        sample.waiting.discard(job.number)
        self._release(job.path, job.started)

    def fail(self, job: Job, cause: str, final: bool) -> None:
        with self._store.write() as db:
            failures = jobs.note_failure(db, job.sample_id, job.number, cause)
            if final := final or failures >= self._station.config.recognition.attempts:
                jobs.set_job_aside(db, job.sample_id, job.number, self._station.clock.now())
                if len(jobs.set_aside_jobs(db, job.sample_id)) == 1:
                    self._warn(db, FIELD_SET_ASIDE, f"Field {job.number} of {job.started.key} was set aside: {cause}")
        log.warning("a field failed: %s", cause, extra={"sample": job.started.key, "field": job.number})
        if final:
            self._open[job.path.parent].waiting.discard(job.number)
            if job.path.exists():
                self._shelves.put(SET_ASIDE, job.path, job.started.start)

    def finish_ready(self) -> None:
        for folder, sample in list(self._open.items()):
            if sample.finished and not sample.waiting:
                with self._store.write() as db:
                    close_sample(db, sample.id, sample.finished, self._station.clock.now())
                del self._open[folder]
                self._spool.remove(sample.started.key)
                log.info("a sample is final", extra={"sample": sample.started.key})

    def _adopt_sample(self, folder: Path, spooled: SpooledSample) -> None:
        sample = self._open.get(folder) or self._start(folder, spooled)
        if sample is None:
            return
        if new := spooled.fields.keys() - sample.waiting:
            with self._store.write() as db:
                recorded, set_aside = results.recorded_fields(db, sample.id), jobs.set_aside_jobs(db, sample.id)
                jobs.add_jobs(db, sample.id, new - recorded - set_aside)
            sample.waiting |= new - recorded - set_aside
            for number in new & recorded:
                self._release(spooled.fields[number], sample.started)
            for number in new & set_aside:
                self._shelves.put(SET_ASIDE, spooled.fields[number], sample.started.start)
        sample.finished = spooled.finished

    def _start(self, folder: Path, spooled: SpooledSample) -> OpenSample | None:
        started = spooled.started
        facts = (started.key, started.start, started.end, started.air_volume_m3, started.deposit_area_mm2)
        try:
            with self._store.write() as db:
                row = samples.start_sample(
                    db,
                    self._station.id,
                    *facts,
                    simulated=started.simulated,
                    flags=started.flags,
                    collection_efficiency=started.collection_efficiency,
                )
                waiting = jobs.queued_jobs(db, row.id)
        except (ConflictError, InputError) as refusal:
            if spooled.finished:
                with self._store.write() as db:
                    self._warn(db, "sample_refused", f"A sample was set aside: {refusal}")
                self._shelves.set_sample_aside(folder, started.start)
            return None
        if row.finished_at is not None:
            if spooled.finished:
                self._spool.remove(started.key)
            return None
        return self._open.setdefault(folder, OpenSample(row.id, started, waiting))

    def _finish_lost_samples(self) -> None:
        """A restored database may hold a provisional sample that no spool knows of."""
        with self._store.write() as db:
            for sample in samples.unfinished_samples(db, self._station.id):
                if self._spool.sample_folder(sample.key) not in self._open:
                    for number in jobs.queued_jobs(db, sample.id):
                        jobs.complete_job(db, sample.id, number)
                    close_sample(db, sample.id, SampleFinished(sample.key, ("interrupted",)), self._station.clock.now())

    def _release(self, path: Path, started: SampleStarted) -> None:
        if self._station.config.retention.stacks_days:
            self._shelves.put(KEPT, path, started.start)
        else:
            path.unlink(missing_ok=True)

    def _warn(self, db: Connection, code: str, message: str) -> None:
        advice = f"Its files are in the data folder under {SET_ASIDE}/."
        add_events(db, self._station.id, [Event(self._station.clock.now(), "note", code, "warning", message, advice)])
