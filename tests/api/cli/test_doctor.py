import json
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image

from pollenmon.monitor.station.configuration.root import load_configuration
from pollenmon.monitor.station.doctor.computer import check_clock
from pollenmon.monitor.station.lock import station_lock
from pollenmon.monitor.store.files.models import DEMO_MODEL

SINCE = "start = 2000-01-01T00:00:00Z"


def configure(folder, microscope="", trap="", more=""):
    path = folder / "station.toml"
    path.write_text(
        f"[microscope]\ndriver = 'mock'\nframe_pixels = 512\n{microscope}\n[trap]\ndriver = 'mock'\n{trap}\n"
        f"[recognition]\nmodel = '{DEMO_MODEL}'\n[clock]\nstart = 2024-04-14T10:00:00Z\n"
        f"[retention]\nimages_gb = 0.01\n{more or 'min_free_gb = 0.01'}\n"
    )
    return path


def findings(outcome):
    return {found["check"]: found for found in json.loads(outcome.out)}


def verdicts(outcome):
    return {check: found["verdict"] for check, found in findings(outcome).items() if found["verdict"] != "ok"}


def test_a_sound_station_passes_and_gets_a_picture(cli, tmp_path):
    outcome = cli("doctor", "--config", configure(tmp_path), "--json")
    found = findings(outcome)
    assert (outcome.code, verdicts(outcome)) == (0, {})
    assert set(found) >= {"configuration", "database", "trap", "microscope", "calibration", "model", "disk", "clock"}
    assert "GB a day" in found["disk"]["message"]
    assert Image.open(found["picture"]["message"]).format == "PNG"
    assert "2024-04-14 10:00:00" in findings(cli("doctor", "--config", tmp_path, "--json"))["clock"]["message"]


def test_every_fault_is_named_in_one_go(cli, tmp_path):
    microscope = f"modality = 'widefield'\nfaults = [{{kind = 'lamp_dead', {SINCE}}}]"
    path = configure(tmp_path, microscope, f"faults = [{{kind = 'pump_stop', {SINCE}}}]", "min_free_gb = 1e9")
    outcome = cli("doctor", "--config", path, "--json", "--picture", tmp_path / "dark.png")
    assert outcome.code == 1
    assert verdicts(outcome) == dict.fromkeys(["trap", "calibration", "model", "disk"], "fault")
    assert "widefield" in findings(outcome)["model"]["message"]
    assert (tmp_path / "dark.png").exists()


def test_devices_that_do_not_answer_are_faults(cli, tmp_path):
    dropped = f"faults = [{{kind = 'link_dropped', {SINCE}}}]"
    outcome = cli("doctor", "--config", configure(tmp_path, dropped, dropped))
    assert outcome.code == 1
    assert "Check the cables" in outcome.out
    assert outcome.err.endswith("see trap, microscope\n")


def test_the_hardware_of_a_running_station_is_left_alone(cli, tmp_path):
    path = configure(tmp_path)
    with station_lock(load_configuration(path)):
        outcome = cli("doctor", "--config", path, "--json")
    assert (outcome.code, verdicts(outcome)) == (0, {"devices": "warning"})
    assert "microscope" not in findings(outcome)


def test_a_watched_folder_that_is_not_there_is_a_fault(cli, tmp_path):
    (tmp_path / "station.toml").write_text("[folder]\npath = 'unmounted'\n")
    assert verdicts(cli("doctor", "--config", tmp_path, "--json"))["folder"] == "fault"


@pytest.mark.parametrize(("behind_days", "sampled"), [(20_000, False), (0, True)])
def test_a_clock_that_is_behind_what_has_happened_is_a_fault(tmp_path, behind_days, sampled):
    (tmp_path / "station.toml").write_text("")
    now = datetime.now(UTC) - timedelta(days=behind_days)
    last_end = now + timedelta(hours=1) if sampled else None
    assert check_clock(load_configuration(tmp_path), now, last_end).verdict == "fault"
