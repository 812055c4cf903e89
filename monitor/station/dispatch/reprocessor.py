"""Judging past samples again from their kept images, one sample to a commit, on workers that fields leave free."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.judgement import Judgement
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.modes import note
from pollenmon.monitor.station.control.reprocessing import Reprocessing, list_reprocessing
from pollenmon.monitor.station.dispatch.dispatcher import describe_failure, failure_of
from pollenmon.monitor.station.dispatch.judge import InstalledModel, Judge
from pollenmon.monitor.station.dispatch.work import judge_again, within
from pollenmon.monitor.station.dispatch.workers import Workers
from pollenmon.monitor.store.measurements import images, results, samples
from pollenmon.monitor.store.operation import commands
from pollenmon.monitor.store.values.series import find_series

IMAGES_PER_JOB = 25
Batch = dict[int, str]
"""The names of some images, by particle id."""


@dataclass
class _Task:
    """One sample of a request."""

    request: Reprocessing
    sample: samples.Sample
    model: InstalledModel | None = None
    waiting: deque[Batch] = field(default_factory=deque)
    running: dict[Future[list[Judgement]], Batch] = field(default_factory=dict)
    judged: dict[int, Judgement] = field(default_factory=dict)
    failures: int = 0
    refusal: str | None = None


class Reprocessor:
    def __init__(self, station: Station, workers: Workers, judge: Judge, wake: Callable[[], None]) -> None:
        self._station, self._workers, self._judge, self._wake = station, workers, judge, wake
        self._task: _Task | None = None

    def look_for_work(self) -> None:
        while self._task is None:
            with self._station.store.read() as db:
                if not (requests := list_reprocessing(db, self._station.id, standing=True)):
                    return
                request = requests[-1]
                series = find_series(db, self._station.code, request.series)
                sample = samples.first_sample(db, series.id, request.done_until or request.start, request.end)
                names = images.sample_images(db, sample.id) if sample else {}
            if sample is None:
                self._end(request)
            else:
                self._task = self._begin(request, sample, names)

    def step(self) -> None:
        if (task := self._task) is None:
            return
        for future in [future for future in task.running if future.done()]:
            self._collect(task, future)
        if task.refusal or not (task.waiting or task.running):
            self._commit(task)
            self._task = None
            self.look_for_work()
            self._wake()
            return
        for _ in range(min(self._workers.free(), len(task.waiting))):
            self._submit(task)

    def _begin(self, request: Reprocessing, sample: samples.Sample, names: Batch) -> _Task:
        try:
            model = self._judge.installed(request.model_id)
        except InputError as error:
            return _Task(request, sample, refusal=str(error))
        if sample.finished_at is None:
            return _Task(request, sample, refusal="it is not yet final")
        if sample.images_dropped:
            return _Task(request, sample, refusal="its images have been dropped")
        held = list(names.items())
        batches = (dict(held[first : first + IMAGES_PER_JOB]) for first in range(0, len(held), IMAGES_PER_JOB))
        return _Task(request, sample, model, deque(batches))

    def _submit(self, task: _Task) -> None:
        paths = [images.image_path(self._station.data_dir, name) for name in task.waiting[0].values()]
        if not all(path.is_file() for path in paths):
            task.refusal = "its images are gone"
            return
        parcels = [self._workers.parcel(path) for path in paths]
        model = task.model and self._workers.parcel(task.model.path)
        timeout_s, prior = self._station.config.recognition.job_timeout_s, self._judge.prior_at(task.sample.start)
        future = self._workers.submit(within, timeout_s, judge_again, parcels, model, prior)
        future.add_done_callback(lambda _: self._wake())
        task.running[future] = task.waiting.popleft()

    def _collect(self, task: _Task, future: Future[list[Judgement]]) -> None:
        batch, error = task.running.pop(future), failure_of(future)
        if error is None:
            task.judged.update(zip(batch, future.result(), strict=True))
            return
        task.waiting.append(batch)
        task.failures += self._workers.is_jobs_fault(error)
        if isinstance(error, InputError) or task.failures >= self._station.config.recognition.attempts:
            task.refusal = describe_failure(error)

    def _commit(self, task: _Task) -> None:
        request, sample = task.request, task.sample
        with self._station.store.write() as db:
            revised = not task.refusal and results.replace_verdicts(
                db, sample.id, request.model_id, task.model.taxa if task.model else (), task.judged
            )
            refusal = f"sample {sample.key}: {task.refusal or 'its images are gone'}"
            progress = {
                "done_until": sample.end,
                "revised": request.revised + revised,
                "kept": request.kept + (not revised),
                "last_refusal": request.last_refusal if revised else refusal,
            }
            commands.note_progress(db, request.id, progress)

    def _end(self, request: Reprocessing) -> None:
        message = f"Reprocessing revised {request.revised} samples; {request.kept} keep their old values"
        with self._station.store.write() as db:
            commands.end_command(db, request.id, self._station.clock.now())
            note(db, self._station, "reprocessed", message)
