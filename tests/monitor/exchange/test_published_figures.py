"""Other people's results, from their data, through the command line."""

import csv
from collections import Counter

import pytest


def rows(path, delimiter=","):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def test_season_gives_aerobiologys_dates_for_basel(real_data, pollenmon):
    assert pollenmon("import", real_data / "series" / "basel-daily-1971-2022.csv", "--series", "basel").code == 0
    columns = {"start": "st.dt", "peak": "pk.dt", "end": "en.dt", "high_start": "st.dt.hs", "high_end": "en.dt.hs"}
    for method, count in (("percentage", 140), ("clinical", 40)):
        seasons = pollenmon("season", "--series", "basel", "--method", method, "--json").json
        ours = {(season["taxon"], season["year"]): season for season in seasons}
        theirs = rows(real_data / "series" / f"basel-seasons-{method}.csv")
        assert len(theirs) == count
        for row in theirs:
            season = ours[row["type"].lower(), int(row["seasons"])]
            assert {key: season[key] for key in columns} == {
                key: row.get(name) or None for key, name in columns.items()
            }
            assert not row["sm.ps"] or season["integral"] == float(row["sm.ps"])


def test_daily_means_of_basels_hours_match_its_published_days(real_data, pollenmon, tmp_path):
    folder = real_data / "series"
    pollenmon("import", folder / "basel-hourly-2023.csv", "--series", "hours")
    pollenmon("import", folder / "basel-daily-2023.csv", "--series", "days", "--daily", "d1")
    for series in ("hours", "days"):
        pollenmon("export", "--series", series, "--resolution", "1d", "--zone", "UTC", "-o", tmp_path / series)
    whole = {
        (r["start"], r["taxon"]): float(r["concentration"]) for r in rows(tmp_path / "hours") if r["coverage"] == "1"
    }
    published = [r for r in rows(tmp_path / "days") if r["concentration"] and (r["start"], r["taxon"]) in whole]
    agrees = Counter(abs(whole[r["start"], r["taxon"]] - float(r["concentration"])) <= 0.5 for r in published)
    assert (agrees[True], agrees.total()) == (1109, 1175)


def test_compare_gives_the_payerne_figures(real_data, pollenmon, tmp_path):
    for name in ("baa500", "hirst-1", "hirst-2"):
        path = real_data / "series" / f"payerne-{name}.csv"
        assert pollenmon("import", path, "--series", name, "--timezone", "UTC", "--stamp", "start").code == 0

    def total(*arguments):
        (found,) = pollenmon("compare", "--reference", "hirst-2", *arguments, "--json").json["taxa"]
        return found

    assert total("--series", "hirst-1")["r_squared"] == pytest.approx(0.96, abs=0.005)
    assert total("--series", "hirst-1", "--resolution", "1h")["r_squared"] == pytest.approx(0.52, abs=0.005)
    automatic = total("--series", "baa500", "--reference", "hirst-1", "--plot", tmp_path / "plot.png")
    assert (automatic["r_squared"], automatic["scaling_factor"]) == pytest.approx((0.82, 1.49), abs=0.005)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert (
        "no interval of 1h"
        in pollenmon("compare", "--series", "baa500", "--reference", "hirst-1", "--resolution", "1h").err
    )
