import numpy as np
import pytest
from scipy.stats import chi2

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.corrections import Correction
from pollenmon.monitor.store.measurements.corrections import correct, revert
from pollenmon.monitor.store.values.series import find_series
from tests.monitor.store.filling import HOUR, START, add_sample, add_station, read

NOW = START + 3 * HOUR


@pytest.fixture
def station(store):
    station = add_station(store)
    for hour in range(3):
        add_sample(store, station, START + hour * HOUR, {"betula": 6, "alnus": 2})
    return station


def make(store, *arguments, **options):
    with store.write() as db:
        correction = Correction(*arguments, **options)
        return correct(db, find_series(db, "station"), correction, reason="test", by="operator", now=NOW).correction


@pytest.mark.parametrize(
    ("kind", "value", "expected", "flag"),
    [
        ("void", None, np.nan, "voided"),
        ("flow", 0.8, 75, "corrected"),
        ("area", 12.0, 120, "corrected"),
        ("efficiency", 0.25, 240, "corrected"),
        ("checked", None, 60, "checked"),
    ],
)
def test_a_correction_changes_its_period_and_its_reversal_restores_it(store, station, kind, value, expected, flag):
    before = read(store)
    record = make(store, kind, START + HOUR, START + 2 * HOUR, value=value)
    np.testing.assert_allclose(read(store).concentration[:, 0], [60, expected, 60])
    np.testing.assert_allclose(read(store, "3h").concentration[0], (120 + expected) / 3)
    assert read(store).flags == [(), (flag,), ()]
    with store.write() as db:
        revert(db, find_series(db, "station"), record.id, by="operator", now=NOW)
    after = read(store)
    assert (after.concentration.tolist(), after.flags) == (before.concentration.tolist(), before.flags)
    assert (after.revision - before.revision)[:, 0].tolist() == [0, 2, 0]


def test_an_area_that_the_fields_overreach_voids_a_sample_only_until_it_is_corrected(store, station):
    """A sample is 0.6 m³ with six birch grains in one field of 1 mm²."""
    for area_mm2, expected in ((0.8, 10), (0.5, np.nan), (3.0, 30)):
        make(store, "area", START, START + HOUR, value=area_mm2)
        np.testing.assert_allclose(read(store).concentration[0], expected)
    assert read(store).flags[0] == ("corrected",)


def test_a_factor_scales_its_taxon_from_its_date_and_keeps_the_raw_value(store, station):
    for value in (3.0, 1.5):
        make(store, "factor", START + 2 * HOUR, taxon="birch", value=value)
    add_sample(store, station, NOW, {"betula": 6, "alnus": 2})
    values = read(store, taxa=["betula", "alnus", "total"], start=START + HOUR)
    np.testing.assert_allclose(values.concentration, [[60, 20, 80], [90, 20, 110], [90, 20, 110]])
    np.testing.assert_allclose(values.raw, [[60, 20, 80]] * 3)
    assert values.bounds[1][-1, 0] == pytest.approx(15 * chi2.ppf(0.975, 14) / 2)


def test_voiding_takes_a_touched_sample_and_a_check_covers_nothing_unseen(store, station):
    make(store, "void", START + 0.9 * HOUR, START + HOUR)
    make(store, "checked", START + 1.5 * HOUR, START + 24 * HOUR)
    add_sample(store, station, NOW, {})
    assert read(store).flags == [("voided",), (), ("checked",), ()]


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        (Correction("void", START), "a start and an end"),
        (Correction("void", NOW, START), "end after"),
        (Correction("void", START, NOW, value=1), "takes no value"),
        (Correction("flow", value=1.1), "a start, an end or both"),
        (Correction("efficiency", START, value=80), "0.001 to 1"),
        (Correction("factor", value=2), "needs a taxon"),
        (Correction("factor", taxon="betula", value=np.nan), "multiplied"),
    ],
)
def test_an_incomplete_correction_is_refused(correction, cause):
    with pytest.raises(InputError, match=cause):
        correction.check()
