import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.errors import ConfigurationError
from pollenmon.monitor.station.configuration.founding import found_station
from pollenmon.monitor.station.configuration.root import load_configuration, parse_configuration
from pollenmon.monitor.station.configuration.template import toml_value

MOCK = '[microscope]\ndriver = "mock"\n[trap]\ndriver = "mock"\n'


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[sampling]\ninterval_minuts = 60", "sampling.interval_minuts: unknown key (did you mean interval_minutes?)"),
        ("[Station]", "Station: unknown key (did you mean station?)"),
        ("[sampling]\ninterval_minutes = 7", "sampling.interval_minutes: 7 minutes do not divide a day"),
        ("[sampling]\nflow_l_min = nan", "sampling.flow_l_min: "),
        ('[server]\nport = "http"', "server.port: "),
        ('[station]\ntimezone = "CEST"', "station.timezone: 'CEST' is not an IANA time zone"),
        ("[station]\nname = Basel", "line 2"),
        ('[microscope]\ndriver = "mock"', "[microscope] and [trap] go together"),
        (MOCK + "flow = 3", "trap.flow: unknown key"),
        (MOCK.replace("mock", "zeiss", 1), "microscope.driver: there is no 'zeiss'"),
        (MOCK + "[folder]", "a station has one source"),
        ("[clock]\nstart = 2024-04-08T10:00:00Z", "[clock] is for simulated stations"),
        (
            '[cluster]\nscheduler = "tcp://scheduler.invalid:8786"',
            "cluster: a scheduler on another machine needs tls://",
        ),
        ('[cluster]\nscheduler = "tls://localhost:8786"', "needs tls_ca_file"),
    ],
)
def test_a_bad_configuration_names_the_key_and_the_cause(tmp_path, cli, text, named):
    (tmp_path / "station.toml").write_text(text)
    outcome = cli("run", "--config", tmp_path / "station.toml")
    assert (outcome.code, len(outcome.err.splitlines())) == (1, 1)
    assert named in outcome.err


def test_a_missing_file_is_no_empty_configuration(tmp_path):
    with pytest.raises(ConfigurationError, match="pollenmon init"):
        load_configuration(tmp_path / "station.toml")


def test_paths_start_beside_the_file_and_windows_notepad_may_have_saved_it(tmp_path):
    text = '[recognition]\nmodel = "m.npz"\ncalendar = "own.csv"\n[station]\ntimezone = "europe/zurich"\n'
    (tmp_path / "station.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    config = load_configuration(tmp_path / "station.toml")
    assert (config.station.data_dir, config.recognition.model) == (tmp_path / "data", tmp_path / "m.npz")
    assert (config.recognition.calendar, config.station.timezone) == (str(tmp_path / "own.csv"), "Europe/Zurich")
    assert config.server.host == "127.0.0.1"


@pytest.mark.parametrize("driver", ["mock", "micromanager", "folder"])
def test_init_writes_a_file_whose_commented_keys_are_all_valid(tmp_path, driver):
    found_station(tmp_path, driver)
    text = (tmp_path / "station.toml").read_text()
    tables = tomllib.loads(re.sub(r"(?m)^# ", "", text))
    assert tables["retention"]["images_days"] == 365
    try:
        parse_configuration(tables, tmp_path / "station.toml")
    except ConfigurationError as error:  # Some examples exclude each other.
        assert not re.search("unknown key|Input should", str(error))


def test_no_instrument_runs_on_guessed_limits_or_a_guessed_deposit(tmp_path, cli):
    assert cli("init", tmp_path, "--driver", "micromanager").code == 0
    path = tmp_path / "station.toml"
    facts = {
        "configuration": '"site.cfg"',
        "modality": '"confocal"',
        **dict.fromkeys(["x_um", "y_um", "z_um"], "[-900, 900]"),
        "deposit_size_um": "[500, 1000]",
    }
    for command in ("doctor", "run"):
        assert re.findall(r"(\w+): this key is required", cli(command, "--config", path).err) == list(facts)
    text = path.read_text()
    for key, value in facts.items():
        text = re.sub(rf"(?m)^#+ {key} = .*", f"{key} = {value}", text)
    path.write_text(text)
    assert load_configuration(path).microscope.settings.layout.deposit_area_mm2 == 0.5


def test_init_shows_the_login_once_and_overwrites_nothing(tmp_path, cli):
    first = cli("init", tmp_path, "--driver", "folder")
    token = re.search(r"API token: (\S+)", first.out)[1]
    assert (tmp_path / "inbox").is_dir()
    assert token not in (tmp_path / "data" / "access.json").read_text()
    assert "exists already" in cli("init", tmp_path).err
    assert "holds a real station" in cli("demo", "--data-dir", tmp_path).err


_text = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x7f"), max_size=8)
_plain = st.booleans() | st.integers(-(2**60), 2**60) | st.floats(allow_nan=False, allow_infinity=False) | _text


@given(st.recursive(_plain, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_text, inner, max_size=3)))
def test_values_are_written_as_toml_reads_them(value):
    assert tomllib.loads(f"key = {toml_value(value)}")["key"] == value
