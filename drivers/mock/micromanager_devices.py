"""The mock as Micro-Manager devices, so that the real driver can be tried on pollen with no hardware.

A configuration loads them with `#py pyDevice,Camera,pollenmon.drivers.mock.micromanager_devices,Camera` and so on.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pymmcore_plus.experimental import unicore

from pollenmon.clock import ManualClock
from pollenmon.drivers.microscope import Window, ZRange
from pollenmon.drivers.mock.microscope import EXPOSURE_MS, MockMicroscope
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.trap import Deposit


def _mock(table: Mapping[str, Any], folder: Path = Path()) -> MockMicroscope:
    settings = MockMicroscopeSettings.model_validate(table, context={"folder": folder})
    return MockMicroscope(settings, ManualClock(datetime(2026, 1, 1, tzinfo=UTC)))


@dataclass
class _Bench:
    mock: MockMicroscope


# The core builds each device on its own, with no arguments, so this is how they come to share one specimen.
_bench = _Bench(_mock({}))


class Camera(unicore.CameraDevice):
    """`Settings` names a TOML file with the mock's table. `Slide` takes `{start} {end} {air_volume_m3}`."""

    def __init__(self) -> None:
        super().__init__()
        _bench.mock = _mock({})
        self._exposure_ms = EXPOSURE_MS
        self._window: Window | None = None
        self.register_property("Simulated", default_value="1", is_read_only=True)
        self.register_property("Settings", default_value="", setter=Camera._configure)
        self.register_property("Slide", default_value="", setter=Camera._load)

    def _configure(self, path: str) -> None:
        _bench.mock = _mock(tomllib.loads(Path(path).read_text("utf-8")), Path(path).parent)

    def _load(self, slide: str) -> None:
        start, end, air_volume_m3 = slide.split()
        _bench.mock.load(Deposit(datetime.fromisoformat(start), datetime.fromisoformat(end), float(air_volume_m3)))

    def get_exposure(self) -> float:
        return self._exposure_ms

    def set_exposure(self, exposure: float) -> None:
        _bench.mock.set_exposure(exposure)
        self._exposure_ms = exposure

    def get_roi(self) -> tuple[int, int, int, int]:
        window = self._window or _bench.mock.info.frame
        return window.left, window.top, window.width, window.height

    def set_roi(self, x: int, y: int, width: int, height: int) -> None:
        self._window = Window(y, x, height, width)

    def clear_roi(self) -> None:
        self._window = None

    def shape(self) -> tuple[int, int]:
        _, _, width, height = self.get_roi()
        return height, width

    def dtype(self) -> DTypeLike:
        return np.uint16

    def start_sequence(
        self, n: int | None, get_buffer: Callable[[Sequence[int], DTypeLike], NDArray[Any]]
    ) -> Iterator[Mapping[str, Any]]:
        for _ in range(n or 1):
            section = _bench.mock.stack(ZRange(_bench.mock.position_um()[0], 1.0, 1), self._window)
            get_buffer(self.shape(), self.dtype())[:] = section.voxels[0]
            yield {}


class _FixedOrigin:
    def home(self) -> None:
        """The mock's coordinates are absolute."""

    stop = set_origin = set_origin_x = set_origin_y = home


class XYStage(_FixedOrigin, unicore.XYStageDevice):
    def set_position_um(self, x: float, y: float) -> None:
        _bench.mock.move_to(y, x)

    def get_position_um(self) -> tuple[float, float]:
        _, y_um, x_um = _bench.mock.position_um()
        return x_um, y_um


class Focus(_FixedOrigin, unicore.StageDevice):
    def set_position_um(self, val: float) -> None:
        _bench.mock.focus_to(val)

    def get_position_um(self) -> float:
        return _bench.mock.position_um()[0]


class Shutter(unicore.ShutterDevice):
    def get_open(self) -> bool:
        return _bench.mock.shutter_is_open()

    def set_open(self, open: bool) -> None:
        _bench.mock.set_shutter(open)
