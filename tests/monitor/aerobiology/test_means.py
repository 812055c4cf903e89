from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.monitor.aerobiology.intervals import DAY_US, HOUR_US
from pollenmon.monitor.aerobiology.means import time_weighted_means
from pollenmon.monitor.aerobiology.values import Values, counted_cells

MINUTE_US = HOUR_US // 60


def samples(start_us, end_us, counts, volumes):
    counts, volumes = np.array(counts, float).reshape(len(volumes), -1), np.array(volumes, float)
    null = Values.null(np.array(start_us), np.array(end_us), [f"taxon{n}" for n in range(counts.shape[1])])
    return replace(null, cells=counted_cells(counts, volumes, np.ones_like(counts)), analysed_volume_m3=volumes)


def hours(counts, volumes):
    start = np.arange(len(volumes)) * HOUR_US
    return samples(start, start + HOUR_US, counts, volumes)


@given(
    st.lists(
        st.tuples(st.integers(0, 40), st.integers(1, 60), st.none() | st.integers(0, 500), st.floats(0.01, 1)),
        min_size=1,
        max_size=20,
    )
)
def test_a_mean_is_the_average_over_its_minutes(rows):
    gaps, lengths, counts, volumes = map(np.array, zip(*rows, strict=True))
    end = np.cumsum(gaps + lengths)
    minutes = np.full(36 * 60, np.nan)
    for last, length, concentration in zip(end, lengths, counts.astype(float) / volumes, strict=True):
        minutes[last - length : last] = concentration
    edges = np.arange(37) * HOUR_US
    sources = samples((end - lengths) * MINUTE_US, end * MINUTE_US, counts, volumes)
    means = time_weighted_means(sources, edges).spread_over(edges[:-1], edges[1:])
    held = [hour[~np.isnan(hour)] for hour in minutes.reshape(36, 60)]
    np.testing.assert_allclose(means.concentration[:, 0], [h.mean() if len(h) >= 45 else np.nan for h in held])
    np.testing.assert_allclose(means.coverage[:, 0], [len(hour) / 60 for hour in held], atol=1e-6)


def test_the_interval_of_a_day_with_a_partly_scanned_peak_covers_the_truth():
    truth = np.where(np.arange(24) == 12, 3000.0, 40.0)
    volumes = np.minimum(0.3, 300 / truth)
    counts = np.random.default_rng(1).poisson((truth * volumes)[:, None], (24, 4000))
    lower, upper = time_weighted_means(hours(counts, volumes), np.array([0, DAY_US])).bounds
    assert 0.94 <= np.mean((lower <= truth.mean()) & (truth.mean() <= upper)) <= 0.98


def test_nothing_is_served_finer_than_its_source():
    six_hours = samples([0], [6 * HOUR_US], [5], [1.0])
    assert len(time_weighted_means(six_hours, np.arange(3) * 3 * HOUR_US)) == 0
    from_six = samples([6 * HOUR_US], [30 * HOUR_US], [5], [1.0])
    assert len(time_weighted_means(from_six, np.arange(3) * DAY_US)) == 0
    assert time_weighted_means(from_six, np.array([6, 30]) * HOUR_US).concentration.tolist() == [[5]]


@pytest.mark.parametrize(
    ("counts", "flags", "expected"),
    [
        ([1, 1, 1, 1], [("checked", "overloaded"), (), (), ()], ("overloaded",)),
        ([1, 1, 1, None], [("checked",)] * 3 + [("lamp_dead",)], ("checked",)),
        ([1, 1, None, None], [(), (), ("lamp_dead",), ()], ("lamp_dead", "low_coverage")),
    ],
)
def test_a_mean_has_the_flags_of_what_it_holds(counts, flags, expected):
    sources = replace(hours(counts, [1] * 4), flags=flags)
    assert time_weighted_means(sources, np.array([0, 4 * HOUR_US])).flags == [expected]
