import csv
import io
import logging
import math
import zipfile
from datetime import UTC

import numpy as np
import pytest

from pollenmon.monitor.exchange.exports import extract
from tests.api.rest.serving import all_items
from tests.monitor.store.filling import HOUR, START, add_sample

TAXA = ("alnus", "alnus_viridis", "betula", "fagus")


@pytest.fixture
def measured(client, monkeypatch):
    """Each field is 0.1 m³. Hours: counted, a gap, void, overloaded, and one still being scanned."""
    monkeypatch.setattr(extract, "_CELLS_AT_ONCE", 20)  # two intervals a stretch
    for hour, counts, more in (
        (0, {"betula": 8, "alnus": 1, "alnus_viridis": 2}, {}),
        (2, {"betula": 1}, {"flags": ("invalid", "flow_off_target")}),
        (3, {"betula": 24}, {"flags": ("overloaded",)}),
        (4, {"betula": 5}, {"finish": False}),
    ):
        add_sample(client.station.store, client.station.id, START + hour * HOUR, counts, taxa=TAXA, **more)
    return client


def download(client, query):
    answer = client.get(f"/api/v1/export?{query}")
    assert answer.status_code == 200, answer.text
    return answer.content


def read_ebas(client, tmp_path, caplog, query=""):
    from ebas.io.file.nasa_ames import EbasNasaAmes

    (tmp_path / "a.nas").write_bytes(download(client, f"format=ebas&{query}"))
    file = EbasNasaAmes()
    with caplog.at_level(logging.WARNING):
        file.read(str(tmp_path / "a.nas"))
    assert file.errors == 0, caplog.text
    return file, {(v.metadata.comp_name, v.metadata.statistics): v for v in file.variables}


def test_csv_has_a_row_for_each_interval_and_taxon_and_nulls_stay_empty(measured):
    rows = list(csv.DictReader(io.StringIO(download(measured, "format=csv&resolution=1h").decode())))
    birch = [row for row in rows if row["taxon"] == "betula"]
    assert (len(rows), [row["concentration"] for row in birch]) == (20, ["80", "", "", "240", "50"])
    first = birch[0]
    # Garwood's interval for a count of 8 is 3.454 to 15.763.
    assert (float(first["lower"]), float(first["upper"])) == pytest.approx((34.54, 157.63), abs=0.01)
    assert (first["start"], first["count"], first["analysed_volume_m3"]) == ("2024-04-08T00:00:00Z", "8", "0.1")
    assert (first["model"], birch[3]["flags"], birch[4]["provisional"]) == ("model-a", "overloaded", "true")


def test_the_command_line_writes_what_the_api_serves(measured, pollenmon, tmp_path):
    period = ("--start", "2024-04-08T02:00Z", "--end", "2024-04-08T04:00Z")
    assert pollenmon("export", "--format", "csv", "-o", tmp_path / "a.csv", *period).code == 0
    assert (tmp_path / "a.csv").read_bytes() == download(measured, f"start={period[1]}&end={period[3]}")
    assert (tmp_path / "a.csv").read_text().count("\n") == 1 + 2 * len(TAXA)
    assert "no values in this period" in pollenmon("export", "-o", tmp_path / "a.nc", "--end", "2020-01-01").err
    assert (tmp_path / "a.nc").read_bytes().startswith(b"\x89HDF")


def test_a_target_gets_what_its_name_promises(measured, pollenmon, tmp_path):
    assert ".xlsx names no format" in pollenmon("export", "-o", tmp_path / "a.xlsx").err
    assert pollenmon("export", "-o", f"{tmp_path / 'new'}/").code == 0
    assert [path.suffix for path in (tmp_path / "new").iterdir()] == [".csv"]


def test_netcdf_passes_the_cf_checker_and_opens_in_xarray(measured, tmp_path):
    import xarray
    from compliance_checker.runner import CheckSuite, ComplianceChecker

    path, report = tmp_path / "a.nc", tmp_path / "report.txt"
    path.write_bytes(download(measured, "format=netcdf&resolution=1h"))
    CheckSuite.load_all_available_checkers()
    passed, crashed = ComplianceChecker.run_checker(str(path), ["cf:1.11"], 0, "strict", output_filename=str(report))
    assert passed and not crashed, report.read_text()
    with xarray.open_dataset(path) as data:
        birch = data.concentration.swap_dims(taxon="biological_taxon_name").sel(biological_taxon_name="Betula")
        np.testing.assert_allclose(birch, [80, np.nan, np.nan, 240, 50])
        assert birch.standard_name == "number_concentration_of_biological_taxon_pollen_grains_in_air"
        assert np.datetime_as_string(data.time_bounds[3].values, "h").tolist() == ["2024-04-08T03", "2024-04-08T04"]
        assert (data.provisional.values.tolist(), data.attrs["simulated"]) == ([0, 0, 0, 0, 1], "false")


def test_ebas_io_reads_the_values_flags_and_times(measured, tmp_path, caplog):
    file, variables = read_ebas(measured, tmp_path, caplog)
    birch = variables["pollen_betula", "arithmetic mean"]
    assert birch.values_ == [80, None, None, 240]
    assert birch.flags == [[], [999], [999, 664], [770]]
    assert variables["pollen_betula", "uncertainty"].values_[0] == 30
    assert variables["pollen_alnus", "arithmetic mean"].values_[0] == 30
    assert [time.replace(tzinfo=UTC) for time in file.sample_times[3]] == [START + 3 * HOUR, START + 4 * HOUR]
    assert file.metadata.datalevel == "1.5"


def test_a_period_that_a_person_signed_off_is_ebas_level_2(measured, tmp_path, caplog):
    checked = {"kind": "checked", "start": "2024-04-08", "end": "2024-04-08T02:00Z", "reason": "looked"}
    assert measured.post("/api/v1/corrections", json=checked).status_code == 201
    assert read_ebas(measured, tmp_path, caplog, "end=2024-04-08T02:00Z&taxon=betula")[0].metadata.datalevel == "2"
    assert read_ebas(measured, tmp_path, caplog)[0].metadata.datalevel == "1.5"


def test_ebas_flags_a_day_that_is_covered_in_part(client, tmp_path, caplog):
    hours = "".join(f"2023-04-{1 + hour // 24:02}T{hour % 24:02}:00Z,5\n" for hour in range(4, 48))
    client.post("/api/v1/imports?series=trap", content="start,total\n" + hours)
    total = read_ebas(client, tmp_path, caplog, "series=trap&resolution=1d")[1]["pollen_total", "arithmetic mean"]
    assert (total.values_, total.flags) == ([5, 5], [[394], []])


@pytest.mark.parametrize("days", [[1], [1, 2, 5], [1, 3, 5]])
def test_ebas_io_reads_imported_days_however_they_are_spaced(client, tmp_path, caplog, days):
    client.post("/api/v1/imports?series=trap", content="date,betula\n" + "".join(f"2023-04-0{n},{n}\n" for n in days))
    assert read_ebas(client, tmp_path, caplog, "series=trap")[1]["pollen_betula", "arithmetic mean"].values_ == days


def test_ebas_is_refused_without_its_codes_and_leaves_no_file(measured, pollenmon, tmp_path):
    assert "[ebas]" in pollenmon("export", "--format", "ebas", "-o", tmp_path / "out" / "a.nas").err
    assert not list(tmp_path.glob("out/*"))


def test_silam_has_a_file_for_each_species_stamped_at_the_end_without_the_missing(measured, pollenmon, tmp_path):
    archive = zipfile.ZipFile(io.BytesIO(download(measured, "format=silam")))
    alder, birch = (archive.read(name).decode() for name in archive.namelist())
    assert birch == "station POLLEN_BIRCH 2024 4 8 1 1 80 30\nstation POLLEN_BIRCH 2024 4 8 4 1 240 50\n"
    assert [line.split()[-2:] for line in alder.splitlines()] == [["30", "20"], ["0", "10"]]
    outcome = pollenmon("export", "--format", "silam", "-o", tmp_path / "obs.txt")
    assert "no code for fagus" in outcome.err and (tmp_path / "obs_POLLEN_BIRCH.txt").read_text() == birch


def test_an_imported_value_has_a_deviation_in_silam_too(client):
    client.post("/api/v1/imports?series=trap", content="date,betula\n2023-04-01,10")
    *stamp, deviation = download(client, "format=silam&series=trap").decode().split()
    assert (stamp[2:], float(deviation)) == (["2023", "4", "2", "0", "24", "10"], pytest.approx(math.sqrt(145) / 14.4))


def test_atab_holds_the_last_120_final_hours_in_the_layout_of_a_real_one(measured, real_data):
    ours = download(measured, "format=atab").decode().splitlines()
    theirs = (real_data / "series" / "meteoswiss-birch.atab").read_text().splitlines()
    assert [line.split()[0] for line in ours[:18]] == [line.split()[0] for line in theirs[:18]]
    assert (ours[10], len(ours)) == ("Descriptor: ALNU\tBETU", 18 + 2 * 120)
    assert ours[-1].split()[:6] == ["BETU", "2024", "4", "8", "4", "0"]
    assert [float(line.split()[-1]) for line in ours[-5:]] == [-9999, 80, -9999, -9999, 240]


@pytest.mark.parametrize("kind", ["ebas", "silam", "atab"])
def test_simulated_values_are_refused_by_a_format_that_cannot_mark_them(client, kind):
    add_sample(client.station.store, client.station.id, START, {"betula": 1}, simulated=True)
    assert "simulated" in client.get(f"/api/v1/export?format={kind}").json()["detail"]
    assert b"SIMULATED" in download(client, f"format={kind}&taxon=betula&allow_simulated=true")


@pytest.mark.parametrize("query", ["format=csv", "format=atab&allow_simulated=true"])
def test_a_simulated_export_is_still_simulated_when_imported(client, query):
    add_sample(client.station.store, client.station.id, START, {"betula": 3}, simulated=True)
    assert client.post("/api/v1/imports?series=copy", content=download(client, query)).json()["simulated"]
    last = all_items(client, "/api/v1/concentrations?series=copy&taxon=betula")[-1]
    assert (last["start"], last["concentration"]) == ("2024-04-08T00:00:00Z", pytest.approx(30))
    assert b"Simulated pollen" in download(client, "format=netcdf&series=copy")


def test_days_are_never_exported_as_hours(client):
    client.post("/api/v1/imports?series=trap", content="date,betula\n2023-04-01,10")
    for query in ("format=atab", "format=csv&resolution=1h"):
        assert client.get(f"/api/v1/export?series=trap&{query}").status_code == 422


def test_ebas_io_reads_the_weeks_around_a_new_year_in_basel(client, real_data, tmp_path, caplog):
    hours = (real_data / "series" / "basel-hourly-2023.csv").read_text().splitlines()[:400]
    client.post("/api/v1/imports?series=basel", content="\n".join(hours))
    hazel = read_ebas(client, tmp_path, caplog, "series=basel")[1]["pollen_corylus", "arithmetic mean"]
    assert [value for value in hazel.values_ if value is not None] == [int(line.split(";")[5]) for line in hours[1:]]
