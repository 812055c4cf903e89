"""Simulated slides, scanned and analysed as a station does it, against the truth of each particle.

`dirty`: nine in ten particles are not pollen; with and without 2D pre-recognition.
`clean`: pollen-free air. Both hold kinds of debris that no reference has, and no particle twice.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count

import numpy as np

from benchmarks.field_models import field_model
from pollenmon.clock import ManualClock
from pollenmon.drivers.mock.microscope import MockMicroscope
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.specimen.debris import DUST
from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.analysis.analyse import analyse_field
from pollenmon.monitor.analysis.field import UNKNOWN, FieldResult, Particle
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.plan import plan_field
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.acquisition import FieldTaker
from pollenmon.monitor.station.scanning.calibration import calibrate
from pollenmon.monitor.station.scanning.grid import field_positions, frame_size_um
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.taxa import ALLERGENIC, PAPER_ALLERGENIC

START = datetime(2024, 4, 14, tzinfo=UTC)
DEBRIS_M3 = 1000
AIR_M3 = 0.6


@dataclass
class Score:
    """Of one way of scanning. A pair is the truth and the label; None is a miss, or a particle that is not there."""

    pre_recognition: bool
    microscope_s: float = 0.0
    unknown_pollen_like: int = 0
    labels: list[tuple[str | None, str | None]] = field(default_factory=list)

    def add(self, kind: str | None, particle: Particle | None) -> None:
        self.labels.append((kind, particle and particle.label))
        self.unknown_pollen_like += bool(particle and particle.pollen_like and particle.label == UNKNOWN)

    @property
    def particles(self) -> int:
        return sum(kind is not None for kind, _ in self.labels)


def paired(result: FieldResult, microscope: MockMicroscope) -> Iterator[tuple[str | None, Particle | None]]:
    """Nearest first. A centre measured just across the frame's edge from its true place is no error."""
    scatter = microscope.slide.scatter
    near = [
        i for i, place in enumerate(scatter.places_um) if result.extent.contains(*place) and scatter.kinds[i] != DUST
    ]
    centres = np.array([particle.centre_um[1:] for particle in result.particles]).reshape(-1, 1, 2)
    distances = np.linalg.norm(centres - scatter.places_um[near], axis=2) / np.maximum(scatter.radii_um[near], 8)
    truth_of: dict[int, int] = {}
    for seen, true in zip(*np.unravel_index(np.argsort(distances, axis=None), distances.shape), strict=True):
        if distances[seen, true] < 0.7 and seen not in truth_of and near[true] not in truth_of.values():
            truth_of[seen] = near[true]
    for seen, particle in enumerate(result.particles):
        yield (str(scatter.kinds[truth_of[seen]]) if seen in truth_of else None), particle
    for index in near:
        if index not in truth_of.values() and result.frame.grown(-1).contains(*scatter.places_um[index]):
            yield str(scatter.kinds[index]), None


def scan_slides(model: Model, grains_m3: dict[str, float], scores: list[Score], seed: int) -> Iterator[None]:
    """Whole fields of the reference station, slide after slide without end. It pauses after each."""
    air = {"grains_m3": grains_m3, "debris_m3": DEBRIS_M3}
    clock, settings = ManualClock(START), ScanSettings()
    step_um = model.voxel_size_um[0]
    microscope = MockMicroscope(
        MockMicroscopeSettings(seed=seed, modality=model.modality, z_step_um=step_um, air=air), clock
    )
    guarded = GuardedMicroscope(microscope, lambda *_: nullcontext(), 10)
    frame_um = frame_size_um(microscope.info, model.largest_diameter_um)
    for hour in count():
        guarded.load(Deposit(START + timedelta(hours=hour), START + timedelta(hours=hour + 1), AIR_M3))
        calibration = calibrate(guarded, settings)
        for point in field_positions(microscope.info.layout, frame_um, str(hour)):
            for score in scores:
                began = clock.now()
                plan = partial(plan_field, model=model, pre_recognition=score.pre_recognition)
                taken = FieldTaker(guarded, calibration, settings).take(point, plan, lambda: False)
                score.microscope_s += (clock.now() - began).total_seconds()
                for kind, particle in paired(analyse_field(taken.field, model), microscope):
                    score.add(kind, particle)
            yield


def share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%} ({part}/{whole})"


def report_dirty(score: Score) -> None:
    labels = score.labels
    hits = sum(kind == label and kind in PAPER_ALLERGENIC for kind, label in labels)
    called, there = (sum(pair[side] in PAPER_ALLERGENIC for pair in labels) for side in (1, 0))
    grains = [kind == label for kind, label in labels if kind in PAPER_TAXA]
    wrong = Counter(pair for pair in labels if pair[0] != pair[1] and {*pair} & {*PAPER_TAXA})
    print(f"Pre-recognition {'on' if score.pre_recognition else 'off'}, {score.particles} particles")
    print(f"  allergenic taxa: precision {share(hits, called)}, recall {share(hits, there)}")
    print(f"  all grains right: {share(sum(grains), len(grains))}; microscope time {score.microscope_s:.0f} s")
    print("  errors:", ", ".join(f"{kind} as {label} {n}" for (kind, label), n in wrong.most_common(12)), flush=True)


def report_clean(score: Score) -> None:
    false = Counter(label for _, label in score.labels if label in PAPER_TAXA)
    worst_m3 = max(false[taxon] for taxon in ALLERGENIC) * DEBRIS_M3 / score.particles
    print(f"{score.particles} particles; worst allergenic taxon {worst_m3:.2f} grains/m³")
    print(f"  called pollen: {dict(false)}; unknown and pollen-like: {score.unknown_pollen_like}", flush=True)


def dirty_air() -> dict[str, float]:
    """Two thirds of the pollen is of the allergenic taxa."""
    kinds = {2 / 3: sorted(PAPER_ALLERGENIC), 1 / 3: [taxon for taxon in PAPER_TAXA if taxon not in PAPER_ALLERGENIC]}
    return {taxon: DEBRIS_M3 / 9 * part / len(taxa) for part, taxa in kinds.items() for taxon in taxa}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("air", choices=["dirty", "clean"])
    parser.add_argument("--particles", type=int, default=5000, help="The figures so far are printed every 500.")
    parser.add_argument("--method", choices=["default", "paper"], default="default")
    parser.add_argument("--modality", choices=["confocal", "widefield"], default="confocal")
    parser.add_argument("--seed", type=int, default=100, help="Seeds under 100 were used in development.")
    given = parser.parse_args()
    model, dirty = field_model(given.modality, given.method), given.air == "dirty"
    print(f"Simulated, {given.modality}, method {given.method}, model {model.id}")
    scores = [Score(True), Score(False)] if dirty else [Score(True)]
    fields = scan_slides(model, dirty_air() if dirty else {}, scores, given.seed)
    for goal in [*range(500, given.particles, 500), given.particles]:
        while scores[0].particles < goal:
            next(fields)
        for score in scores:
            (report_dirty if dirty else report_clean)(score)


if __name__ == "__main__":
    main()
