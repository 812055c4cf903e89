"""The Bessel paper's experiment on simulated grains: train on one grain of a taxon, and find the pores of 14 others."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.data import CACHE_FOLDER
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.recognition.landmarks.filter import PAPER_VOXEL_UM, BesselFilter
from pollenmon.monitor.recognition.landmarks.presets import preset
from pollenmon.monitor.training.landmarks import evaluate_filters, save_curves

TESTED = 14
PUBLISHED = {"gamma": 1.0, "size_spread": 0.0, "dimmest": 1.0, "centring": 0.0}
HARMONIC_ETA_UM = {"betula": 2.86, "artemisia": 3.27, "alnus": 2.86}


def grains(taxon: str, seed: int, count: int) -> list:
    imaging, variety = Imaging(voxel_size_um=PAPER_VOXEL_UM), Variety(damaged_share=0)
    rendered = [render_particle(taxon, f"pores/{seed}/{number}", imaging, variety) for number in range(count)]
    return [(stack, truth.pores_um / PAPER_VOXEL_UM) for stack, truth in rendered]


def table_1(taxon: str) -> dict[str, BesselFilter]:
    return {
        "Bessel, default": preset(),
        "Bessel, as published": preset(**PUBLISHED),
        "Harmonic, as published": preset("harmonic", HARMONIC_ETA_UM[taxon], sigma_um=1.0, **PUBLISHED),
    }


def sweep() -> dict[str, BesselFilter]:
    """Figures 6, 9 and 10."""
    orders = {f"order {order}": preset(order=order, **PUBLISHED) for order in range(1, 7)}
    voting = {f"voting {k}": preset(voting=k, **PUBLISHED) for k in [(1, 3), (1, 3, 5, 7)]}
    bases = {basis: preset(basis, order=5, **PUBLISHED) for basis in ("harmonic", "bessel-features", "bessel-voting")}
    return orders | voting | bases


def residual(detector: BesselFilter, volume: np.ndarray, pores: np.ndarray) -> float:
    """Figure 6: the Euclidean distance from the best multiple of the response to the label image."""
    response = detector.response(volume).astype(np.float64)
    overlap = response[tuple(np.round(pores).astype(int).T)].sum()
    return float(np.sqrt(len(pores) - overlap**2 / np.sum(response**2)))


def run(taxon: str, detectors: dict[str, BesselFilter], seed: int, learnt: int = 1) -> list:
    (stack, pores), *others = grains(taxon, seed, TESTED + learnt)
    examples = [(known.voxels, marks, PAPER_VOXEL_UM) for known, marks in [(stack, pores), *others[TESTED:]]]
    fitted = {name: detector.fit_many(examples) for name, detector in detectors.items()}
    trials = evaluate_filters(fitted, others[:TESTED])
    for near, far in zip(trials[::2], trials[1::2], strict=True):
        figures = [near.score.f1, near.best_f1, far.score.f1, near.score.mean_error or np.nan]
        distance = residual(fitted[near.name], stack.voxels, pores)
        print(f"| {taxon} | {near.name} | {' | '.join(f'{f:.2f}' for f in figures)} | {distance:.4f} |", flush=True)
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--picture", type=Path, default=CACHE_FOLDER / "pores.png")
    arguments = parser.parse_args()
    print("| Simulated | Filter | F1 at 4 | Best F1 at 4 | F1 at 8 | Mean error | Residual |\n" + "|---" * 7 + "|")
    panels = {f"{taxon} (simulated)": run(taxon, table_1(taxon), arguments.seed) for taxon in HARMONIC_ETA_UM}
    save_curves(arguments.picture, panels)
    run("artemisia", {"Bessel, default, from three grains": preset()}, arguments.seed, learnt=3)
    run("betula", sweep(), arguments.seed)


if __name__ == "__main__":
    main()
