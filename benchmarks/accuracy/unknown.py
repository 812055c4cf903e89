"""With no debris in the reference and each taxon left out in turn, what is called unknown? Simulated, confocal.

The features are measured once. The classifier and its limits are fitted anew for each taxon that is left out.
"""

from functools import partial

import numpy as np

from benchmarks.simulated import CONDITIONS, simulated_reference
from pollenmon.drivers.mock.specimen.debris import DEBRIS
from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA
from pollenmon.drivers.mock.specimen.render import render_particle
from pollenmon.monitor.recognition.classifiers.common import Floats, Labelled
from pollenmon.monitor.recognition.features.describe import Method, Recipe, describe
from pollenmon.monitor.training.census import take_census
from pollenmon.monitor.training.extraction import extract_all, view_data
from pollenmon.monitor.training.fitting import tune
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.pool import process_pool
from pollenmon.work import Workers

FRESH = [(kind, f"unknown/{number}") for kind in (*PAPER_TAXA, *DEBRIS) for number in range(15)]


def fresh_features(recipes: list[Recipe], particle: tuple[str, str]) -> list[Floats]:
    stack = render_particle(*particle, *CONDITIONS["confocal"]).stack
    return [describe(stack, recipe).features for recipe in recipes]


def unknown_without(method: Method, data: Labelled, fresh: Floats, left_out: int) -> Floats:
    rest = data.where(data.classes != left_out)
    rest = Labelled(rest.features, rest.classes - (rest.classes > left_out), rest.examples)
    assessment = tune(method, rest).fit(rest).assess(fresh)
    return assessment.novelty[np.arange(len(fresh)), assessment.logits.argmax(axis=1)] > 1


def report(workers: Workers) -> None:
    reference, kinds = simulated_reference("confocal"), np.array([kind for kind, _ in FRESH])
    options = [TrainOptions("default"), TrainOptions("paper")]
    censuses = [take_census(reference, one, workers) for one in options]
    fresh = list(workers.map("", partial(fresh_features, [one.recipes["3d"] for one in censuses]), FRESH, 8))
    print("| Method | Debris unknown | Left-out taxon unknown | Known grains kept | Taxa under 50 % |")
    print("|---|---|---|---|---|")
    for one, census, features in zip(options, censuses, zip(*fresh, strict=True), strict=True):
        found = view_data("3d", census, extract_all(census, ["3d"], one.reading, workers))
        job = partial(unknown_without, one.method, found.data, np.stack(features))
        unknown = np.array(list(workers.map("", job, range(len(found.labels)))))
        left_out, debris = kinds == np.array(found.labels)[:, None], np.isin(kinds, DEBRIS)
        shares = unknown[:, debris].mean(), unknown[left_out].mean(), 1 - unknown[~left_out & ~debris].mean()
        weak = [name for name, row, own in zip(found.labels, unknown, left_out, strict=True) if row[own].mean() < 0.5]
        print(f"| {one.method} | {' | '.join(f'{100 * share:.1f} %' for share in shares)} | {', '.join(weak)} |")


if __name__ == "__main__":
    with process_pool() as pool:
        report(Workers(pool))
