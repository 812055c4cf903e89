"""The simulator's particles as a reference folder. It is here because only this layer sees both mock and files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pollenmon.drivers.mock.specimen.chance import Variety, generator
from pollenmon.drivers.mock.specimen.debris import REFERENCE_DEBRIS
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.errors import ConflictError
from pollenmon.monitor.stacks.writing import STACK_SUFFIX, write_stack
from pollenmon.pool import process_pool, usable_cores
from pollenmon.progress import Progress

DEBRIS_CLASS = "debris"
_PARTICLES_WORTH_A_WORKER = 40


@dataclass(frozen=True)
class SimulatedReference:
    folder: Path
    seed: int
    imaging: Imaging
    variety: Variety
    with_pores: bool

    def write(self, counts: Mapping[str, int], progress: Progress) -> None:
        for label in counts:
            if any((self.folder / label).glob("*")):
                raise ConflictError(f"{self.folder / label} is not empty: name another folder")
        examples = [(label, number) for label, count in counts.items() for number in range(count)]
        for done, _ in enumerate(self._write_all(examples), 1):
            progress("Rendering", done, len(examples))

    def _write_all(self, examples: list[tuple[str, int]]) -> Iterator[None]:
        workers = min(usable_cores(), len(examples) // _PARTICLES_WORTH_A_WORKER)
        if workers < 2:
            yield from map(self._write_one, examples)
            return
        with process_pool(workers) as pool:
            yield from pool.map(self._write_one, examples, chunksize=4)

    def _write_one(self, example: tuple[str, int]) -> None:
        label, number = example
        kind = REFERENCE_DEBRIS[number % len(REFERENCE_DEBRIS)] if label == DEBRIS_CLASS else label
        seed = int(generator("reference", self.seed, number).integers(2**62))
        stack, truth = render_particle(kind, seed, self.imaging, self.variety)
        name = self.folder / label / f"{kind}-{number:03d}"
        write_stack(Path(f"{name}{STACK_SUFFIX}"), stack, compress=True)
        if self.with_pores and len(truth.pores_um):
            np.savetxt(f"{name}.csv", truth.pores_um / stack.spacing_um, "%.2f", ",", header="z,y,x", comments="")
