"""Spreading work over any executor, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from pollenmon.pool import usable_cores
from pollenmon.progress import Progress, no_progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def _each(function: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [function(item) for item in batch]


def _each_here(function: Callable[[Item], Result], batches: Iterable[Sequence[Item]]) -> Iterator[list[Result]]:
    """On one thread, as in a worker. BLAS's others would mostly spin, and wait long for a core that is busy."""
    libraries = ThreadpoolController()  # Finding them takes longer than a small batch.
    for batch in batches:
        with libraries.limit(limits=1):
            results = _each(function, batch)
        yield results


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    """None works in this process."""
    progress: Progress = no_progress

    @property
    def share_files(self) -> bool:
        """Other executors' workers may be on other machines."""
        return self.executor is None or isinstance(self.executor, ProcessPoolExecutor | ThreadPoolExecutor)

    def map(
        self, stage: str, function: Callable[[Item], Result], items: Sequence[Item], batch: int = 1
    ) -> Iterator[Result]:
        batches = (items[start : start + batch] for start in range(0, len(items), batch))
        return self.map_batches(stage, function, batches, len(items))

    def map_batches(
        self, stage: str, function: Callable[[Item], Result], batches: Iterable[Sequence[Item]], total: int
    ) -> Iterator[Result]:
        done = 0
        self.progress(stage, done, total)
        for results in self._results(function, batches):
            done += len(results)
            self.progress(stage, done, total)
            yield from results

    def _results(self, function: Callable[[Item], Result], batches: Iterable[Sequence[Item]]) -> Iterator[list[Result]]:
        if self.executor is None:
            yield from _each_here(function, batches)
            return
        waiting: deque[Future[list[Result]]] = deque()
        try:
            for batch in batches:
                waiting.append(self.executor.submit(_each, function, batch))
                if len(waiting) > max(2 * usable_cores(), 16):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()
