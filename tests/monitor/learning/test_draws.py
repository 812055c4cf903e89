import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pollenmon.monitor.learning.draws import answered, draw, weights
from pollenmon.monitor.learning.scores import Answer, scores, weighted_share
from pollenmon.monitor.store.labels.audits import Audited, Member, Population


def station_year(dice):
    """Model's label, truth, how many, and the share with an image. Precision is 0.9 and recall 0.6 for birch."""
    kinds = [
        ("betula", "betula", 900, 1),
        ("betula", "debris", 100, 1),
        ("unknown", "betula", 100, 1),
        ("debris", "betula", 100, 0.1),
        ("debris", "debris", 3000, 0.1),
        ("debris", "betula", 400, 0.02),
        ("debris", "debris", 3000, 0.02),
    ]
    everything = [(label, truth, share) for label, truth, count, share in kinds for _ in range(count)]
    kept = [
        Member(id_, label, 1 / share, "") for id_, (label, _, share) in enumerate(everything) if dice.random() < share
    ]
    return Population("model", kept, len(everything) - len(kept)), [truth for _, truth, _ in everything]


def test_weighted_audits_find_the_true_precision_and_recall():
    found = []
    for seed in range(120):
        dice = random.Random(seed)
        population, truths = station_year(dice)
        drawn = draw(population, 300, dice)
        answers = [Answer(d.label, truths[d.particle_id], w) for d, w in zip(drawn, weights(drawn), strict=True)]
        found.append(next(score for score in scores(answers) if score.label == "betula"))

    for shares, truth in (([s.precision for s in found], 0.9), ([s.recall for s in found], 0.6)):
        assert np.mean([share.value for share in shares]) == pytest.approx(truth, abs=0.025)
        assert np.mean([share.lower <= truth <= share.upper for share in shares]) >= 0.92


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([1, 10, 25])), min_size=1), st.integers(1, 20))
def test_draw_covers_every_stratum_and_stands_for_all_particles(members, size):
    unseen = sum(weight - 1 for _, weight in members)
    population = Population("model", [Member(id_, *one, "") for id_, one in enumerate(members)], unseen)
    drawn = draw(population, size, random.Random(size))

    assert len({one.particle_id for one in drawn}) == len(drawn) >= min(size, len(members))
    assert sum(weights(drawn)) == pytest.approx(len(members) + unseen)


def test_labels_beyond_a_gap_in_the_queue_do_not_count():
    def queue(*entries):
        return [Audited(0, label, 1.0, "", label, 50, 1, truth, "") for label, truth in entries]

    assert answered(queue(("a", "a"), ("b", None), ("b", "a"))) == []
    counted = answered(queue(("a", "a"), ("b", "b"), ("a", "b"), ("a", None), ("b", "a")))
    assert [weight for _, weight in counted] == [25, 50, 25]


@given(st.integers(0, 30), st.integers(1, 30))
def test_equal_weights_give_the_exact_binomial_interval(right, wrong):
    share = weighted_share(np.arange(right + wrong) < right, np.full(right + wrong, 7.0))
    assert (share.lower, share.upper) == pytest.approx(tuple(binomtest(right, right + wrong).proportion_ci()), abs=1e-9)
