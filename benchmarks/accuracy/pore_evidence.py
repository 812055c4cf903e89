"""Do the number and arrangement of pores help the classifier with the birch family? On simulated grains."""

import itertools

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.recognition.landmarks.presets import preset
from pollenmon.monitor.recognition.landmarks.search import find_on_wall
from pollenmon.monitor.training.reference import Example
from pollenmon.monitor.training.train import train

TAXA = ("alnus", "betula", "carpinus", "corylus")
REFERENCE, TESTED, DOUBTFUL_BELOW = 15, 50, 0.95
CONDITIONS = {
    "ordinary": (Imaging(), Variety()),
    "twice the variation, dim, coarse in z": (Imaging(voxel_size_um=(1.2, 0.4, 0.4), brightness=0.15), Variety(2.0)),
}


def arrangement(pores_um: np.ndarray) -> list[float]:
    """The count, and the least, mean and greatest distance between pores."""
    gaps = [np.linalg.norm(a - b) for a, b in itertools.combinations(pores_um, 2)] or [0.0]
    return [*(np.arange(2, 7) == np.clip(len(pores_um), 2, 6)), min(gaps), np.mean(gaps), max(gaps)]


def compare(name: str, imaging: Imaging, variety: Variety) -> None:
    def rendered(part: str, count: int) -> list:
        return [render_particle(t, f"evidence/{part}/{n}", imaging, variety) for t in TAXA for n in range(count)]

    def pores(grains: list) -> list[list[float]]:
        return [arrangement(find_on_wall(detector, stack)[:, :3] * stack.spacing_um) for stack, _ in grains]

    marked = [(s.voxels, truth.pores_um / s.spacing_um, s.spacing_um) for s, truth in rendered("marked", 2)]
    detector = preset(size_spread=0, dimmest=1, centring=0).fit_many(marked)
    known, new = rendered("reference", REFERENCE), rendered("tested", TESTED)
    model = train([Example(truth.kind, stack) for stack, truth in known])
    by_pores = LinearDiscriminantAnalysis("lsqr", "auto").fit(pores(known), [truth.kind for _, truth in known])
    verdicts = [model.judge(stack) for stack, _ in new]
    alone = np.array([[verdict.probabilities[taxon] for taxon in TAXA] for verdict in verdicts])
    evidence = by_pores.predict_proba(pores(new))
    doubtful, truth = alone.max(axis=1) < DOUBTFUL_BELOW, np.repeat(np.arange(len(TAXA)), TESTED)
    both = np.where(doubtful[:, None], alone * evidence, alone)
    errors = " | ".join(str(np.sum(guess.argmax(axis=1) != truth)) for guess in (alone, evidence, both))
    print(f"| {name} | {len(new)} | {doubtful.sum()} | {errors} |", flush=True)


if __name__ == "__main__":
    print("| Simulated | Grains | Doubtful | Errors: classifier | Pores alone | Pores added where doubtful |")
    print("|---" * 6 + "|")
    for condition, settings in CONDITIONS.items():
        compare(condition, *settings)
