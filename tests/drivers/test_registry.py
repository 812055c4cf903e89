import re
import subprocess
import sys
from pathlib import Path

import pytest

from pollenmon.clock import SystemClock
from pollenmon.drivers.contract import TrapContract
from pollenmon.drivers.registry import driver_names, driver_settings, open_trap
from pollenmon.errors import ConfigurationError

GUIDE = Path(__file__).parents[2] / "docs" / "drivers.md"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The guide's example, as an installed package."""
    (tmp_path / "acme_trap.py").write_text(
        re.search(r"```python\n(# acme_trap.py\n.*?)```", GUIDE.read_text(), re.S)[1]
    )
    metadata = tmp_path / "acme_trap-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-trap\nVersion: 1.0\n")
    points = "acme = acme_trap:DRIVER\nbroken = acme_absent:DRIVER\nclass = acme_trap:AcmeTrap\nmock = acme_trap:DRIVER"
    (metadata / "entry_points.txt").write_text(f"[pollenmon.traps]\n{points}\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("acme_trap", None)


class AcmeAtTheWire:
    """Stands in for the serial port of the guide's trap."""

    def __init__(self, *arguments, **options):
        self.flow, self.answer = b"0", b""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def write(self, line):
        self.flow = {b"PUMP 1\n": b"9.9", b"PUMP 0\n": b"0"}.get(line, self.flow)
        self.answer = self.flow if line == b"FLOW?\n" else b"OK"

    def readline(self):
        return self.answer + b"\n"


class TestTheGuidesDriver(TrapContract):
    @pytest.fixture
    def trap(self, installed, monkeypatch):
        wire = AcmeAtTheWire()
        monkeypatch.setattr("serial.Serial", lambda *arguments, **options: wire)
        return open_trap("acme", {"port": "its own"}, SystemClock())


def test_another_package_adds_a_driver_but_replaces_none(installed):
    assert {"acme", "modbus"} <= set(driver_names("trap"))
    assert open_trap("mock", {}, SystemClock()).simulated


@pytest.mark.parametrize(
    ("role", "name", "table", "message"),
    [
        ("trap", "hirst", {}, "no 'hirst'; choose from acme"),
        ("trap", "broken", {}, "acme_absent:DRIVER cannot be loaded"),
        ("trap", "class", {}, "is not a .*Driver"),
        ("trap", "acme", {}, "trap.port: this key is required"),
        ("microscope", "mock", {"air": {"scael": 2}}, "microscope.air.scael: unknown key"),
        ("microscope", "mock", {"air": {"grains_m3": {"baobab": 2}}}, "no taxon 'baobab'"),
        ("trap", "mock", {"faults": [{"kind": "pump_stop", "start": "2026-04-15T10:00"}]}, "faults.0.start.*timezone"),
    ],
)
def test_a_wrong_table_names_the_key_and_the_cause(installed, role, name, table, message):
    with pytest.raises(ConfigurationError, match=message):
        driver_settings(role, name, table)


def test_paths_start_beside_the_configuration(tmp_path):
    assert driver_settings("microscope", "mock", {"air": {"replay": "air.npz"}}, tmp_path).air.replay.parent == tmp_path


def test_reading_settings_loads_no_hardware_library():
    program = (
        "import sys; from pollenmon.drivers.registry import *\n"
        "[find_driver(role, name) for role in ('microscope', 'trap') for name in driver_names(role)]\n"
        "print(sorted({'numba', 'scipy', 'pymmcore', 'pymodbus'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
