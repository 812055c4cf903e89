from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import KDTree

from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.slide import MountedSlide
from pollenmon.drivers.mock.specimen.air import Replay, Season
from pollenmon.drivers.mock.specimen.chance import generator
from pollenmon.drivers.mock.specimen.debris import DEBRIS
from pollenmon.drivers.mock.specimen.morphology import TAXA
from pollenmon.drivers.mock.specimen.scatter import scatter
from pollenmon.drivers.trap import Deposit
from pollenmon.errors import InputError

START, HOUR = datetime(2026, 4, 15, tzinfo=UTC), timedelta(hours=1)


def mounted(hour=0, air_volume_m3=0.6, **table):
    slide = MountedSlide(MockMicroscopeSettings(**table))
    slide.mount(Deposit(START + hour * HOUR, START + (hour + 1) * HOUR, air_volume_m3))
    return slide.scatter


@pytest.mark.parametrize(("month", "day", "taxon"), [(4, 17, "betula"), (6, 12, "poaceae"), (8, 1, "urtica")])
def test_each_season_has_its_commonest_taxon(month, day, taxon):
    start = datetime(2031, month, day, tzinfo=UTC)
    air = Season(0).grains_m3(start, start + 24 * HOUR)
    assert max(air, key=air.get) == taxon
    assert set(air) == set(TAXA)


def test_winter_air_is_clean_and_afternoons_are_worse_than_nights():
    december = datetime(2026, 12, 15, tzinfo=UTC)
    assert not any(Season(0).grains_m3(december, december + HOUR).values())
    hours = [Season(0).grains_m3(START + n * HOUR, START + (n + 1) * HOUR)["betula"] for n in range(120)]
    assert np.mean(hours[13::24]) > 2.5 * np.mean(hours[1::24])
    assert np.mean(hours) == pytest.approx(Season(0).grains_m3(START, START + 120 * HOUR)["betula"])


def test_a_replay_is_weighted_by_time_and_survives_its_file(tmp_path):
    starts = int(START.timestamp()) + 3600 * np.arange(3)
    Replay(starts, starts + 3600, {"betula": np.array([100, 400, np.nan])}).save(tmp_path / "air.npz")
    replay = Replay.load(tmp_path / "air.npz")
    assert replay.grains_m3(START + 0.75 * HOUR, START + 1.75 * HOUR) == {"betula": 0.25 * 100 + 0.75 * 400}
    assert replay.grains_m3(START + 2 * HOUR, START + 9 * HOUR) == {"betula": 0}


def test_a_table_given_as_a_replay_is_told_how_to_become_one(tmp_path):
    (tmp_path / "air.csv").write_text("time,betula\n")
    with pytest.raises(InputError, match="simulate air"):
        Replay.load(tmp_path / "air.csv")


def test_a_deposit_depends_on_seed_and_interval_alone():
    assert np.array_equal(mounted().places_um, mounted(modality="widefield", bank=3).places_um)
    assert len({other.places_um[0, 0] for other in (mounted(), mounted(hour=1), mounted(seed=1))}) == 3


def test_counts_are_poisson_about_concentration_times_volume():
    air = {"grains_m3": {"Birke": 100}, "debris_m3": 50, "dust_m3": 0}
    deposits = [mounted(hour, 0.3, air=air) for hour in range(300)]
    counts = np.array([deposit.count("betula") for deposit in deposits])
    assert counts.mean() == pytest.approx(30, abs=1)
    assert counts.var() == pytest.approx(30, rel=0.25)
    assert np.mean([np.isin(deposit.kinds, DEBRIS).sum() for deposit in deposits]) == pytest.approx(15, abs=0.7)


def test_grains_land_evenly_and_touch_only_if_they_clump():
    apart, clumped = (scatter({"betula": 1500}, (4000, 3000), share, generator(1)).places_um for share in (0, 0.2))
    assert stats.kstest(apart[:, 1], stats.uniform(-1500, 3000).cdf).pvalue > 0.01
    assert len(KDTree(apart).query_pairs(24)) == 0
    assert len(KDTree(clumped).query_pairs(24)) == pytest.approx(300, rel=0.35)
    assert (np.abs(clumped) <= (2000, 1500)).all()


def test_a_pure_slide_holds_one_taxon_before_any_sample():
    slide = MountedSlide(MockMicroscopeSettings(pure="hazel", pure_per_mm2=50))
    assert len(slide.scatter.kinds) == slide.scatter.count("corylus") == pytest.approx(800, abs=100)


def test_an_impossible_load_is_refused():
    with pytest.raises(InputError, match="at most"):
        mounted(air_volume_m3=1e5)
