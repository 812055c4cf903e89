from datetime import timedelta

import pytest

from tests.api.rest.serving import all_items
from tests.monitor.store.filling import START, add_sample

DAY = timedelta(days=1)
ASKED = "reference=trap&taxon=birch"


@pytest.fixture
def paired(client):
    """Eight days on which the instrument gives 20, 40, … grains/m³, and the trap half of that."""
    for day in range(8):
        add_sample(client.station.store, client.station.id, START + day * DAY, {"betula": 2 * day + 2}, length=DAY)
    table = "date,betula\n" + "".join(f"{START + day * DAY:%Y-%m-%d},{10 * day + 10}\n" for day in range(8))
    assert client.post("/api/v1/imports?series=trap", content=table).status_code == 200
    return client


def test_an_adopted_factor_brings_the_instrument_to_the_reference_and_again_changes_nothing(paired):
    assert paired.get(f"/api/v1/comparison?{ASKED}").json()["taxa"][0]["scaling_factor"] == pytest.approx(2)
    for _ in range(2):
        (factor,) = paired.post(f"/api/v1/comparison/adopt?{ASKED}&since=2024-01-01").json()["items"]
        assert (factor["taxon"], factor["value"]) == ("betula", pytest.approx(0.5))
        assert paired.get(f"/api/v1/comparison?{ASKED}").json()["taxa"][0]["scaling_factor"] == pytest.approx(1)


def test_by_default_a_factor_leaves_the_past_as_it_was(paired, pollenmon):
    assert "betula × 0.500" in pollenmon("compare", "--reference", "trap", "--taxon", "Birke", "--adopt").out
    assert all_items(paired, "/api/v1/concentrations?taxon=betula")[0]["concentration"] == pytest.approx(20)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("reference=trap", "name each taxon"),
        (f"{ASKED}&end=2024-04-11", "betula has 3"),
        ("reference=trap&taxon=alnus", "do not share"),
        ("reference=instrument&taxon=betula", "other than instrument"),
    ],
)
def test_no_factor_is_adopted_without_grounds(paired, query, cause):
    assert cause in paired.post(f"/api/v1/comparison/adopt?{query}").json()["detail"]
    assert paired.get("/api/v1/corrections").json()["items"] == []


def test_the_plot_is_served_to_operators_only(paired):
    assert paired.get(f"/api/v1/comparison/plot?{ASKED}").content.startswith(b"\x89PNG")
    del paired.headers["Authorization"]
    assert paired.get(f"/api/v1/comparison/plot?{ASKED}").status_code == 401


def test_the_instruments_latest_day_is_set_beside_an_imported_history(paired, pollenmon):
    paired.post("/api/v1/imports?series=past", content="date,betula\n2021-04-15,5\n2022-04-15,7\n2023-04-15,90\n")
    (day,) = paired.get("/api/v1/seasons/today?history=past&taxon=betula").json()["items"]
    assert (day["day"], day["concentration"], day["integral"]) == ("2024-04-15", pytest.approx(160), pytest.approx(720))
    assert (day["past_minimum"], day["past_median"], day["past_maximum"]) == (5, 7, 90)
    assert pollenmon("season", "--history", "past", "--taxon", "betula", "--json").json == [day | {"simulated": False}]


def test_a_season_is_the_same_over_rest_and_on_the_command_line(paired, pollenmon):
    (season,) = paired.get("/api/v1/seasons?method=clinical").json()["items"]
    assert (season["taxon"], season["start"], season["end"], season["complete"]) == (
        "betula",
        "2024-04-08",
        None,
        False,
    )
    assert pollenmon("season", "--method", "clinical", "--json").json == [season | {"simulated": False}]
    assert "--thresholds" in pollenmon("season", "--method", "clinical", "--taxon", "alnus").err
