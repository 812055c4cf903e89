import numpy as np
import pytest

from pollenmon.errors import PollenmonError
from pollenmon.monitor.aerobiology.intervals import HOUR_US, Day, to_us
from pollenmon.monitor.store.values.imports import import_values
from tests.monitor.store.filling import START, add_sample, add_station, read


def bring(store, rows, taxa=("betula",), first_hour=0, hours=1, name="hirst", **options):
    start = to_us(START) + (first_hour + np.arange(len(rows)) * hours) * HOUR_US
    station, table = add_station(store), np.array(rows, float).reshape(len(rows), -1)
    with store.write() as db:
        return import_values(db, station, name, start, start + hours * HOUR_US, taxa, table, **options)


def test_a_repeat_changes_nothing_and_a_new_number_is_a_revision(store):
    first, again = bring(store, [1, None, 3]), bring(store, [1, None, 3])
    assert (first.added, again.added, again.unchanged, again.series.stamp) == (2, 0, 2, first.series.stamp)
    mended = bring(store, [None, 2, 4])
    assert (mended.added, mended.changed) == (1, 1)
    assert (read(store).concentration.T.tolist(), read(store).revision.T.tolist()) == ([[1, 2, 4]], [[1, 2, 2]])


def test_taxa_join_their_intervals_and_a_given_total_stands(store):
    bring(store, [1, 2])
    bring(store, [10], ["alnus"], first_hour=1)
    np.testing.assert_equal(read(store, taxa=["alnus", "betula", "total"]).concentration, [[np.nan, 1, 1], [10, 2, 12]])
    bring(store, [50, 60], ["total"])
    bring(store, [7], ["poaceae"])
    assert read(store, taxa=["total"]).concentration.T.tolist() == [[50, 60]]


def test_coarse_rows_are_served_no_finer_and_have_no_bounds(store):
    bring(store, [4, 8, None, 12], hours=6)
    assert (len(read(store, "3h")), read(store, "1d").concentration[0, 0]) == (0, pytest.approx(8))
    assert np.isnan(read(store, "1d").bounds).all()
    bring(store, [5, 6], first_hour=6, hours=24, name="daily", day=Day("UTC", 6))
    assert read(store, "1d", series="daily").concentration.T.tolist() == [[5, 6]]


def test_an_import_stands_in_only_until_the_instrument_measures(store):
    bring(store, [1])
    add_sample(store, add_station(store), START, {"betula": 5})
    assert (read(store).count[0, 0], read(store, series="hirst").concentration[0, 0]) == (5, 1)


def test_a_refused_import_leaves_nothing(store):
    bring(store, [1], first_hour=5000, hours=2)
    refusals = {
        "other intervals": {"rows": [1] * 5002},
        "never merged": {"rows": [1], "name": "instrument"},
        "negative": {"rows": [1, -1]},
        "is real": {"rows": [1], "simulated": True},
        "begin at 00:00 UTC": {"rows": [1], "first_hour": 6, "hours": 24},
    }
    for cause, options in refusals.items():
        with pytest.raises(PollenmonError, match=cause):
            bring(store, **options)
    assert len(read(store)) == 1
