"""A camera or confocal scanner whose pictures are turned to lie as the stage does."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from pollenmon.drivers.errors import CameraError
from pollenmon.drivers.micromanager.core import failing_as
from pollenmon.drivers.micromanager.settings import MicroManagerSettings
from pollenmon.drivers.microscope import Window
from pollenmon.drivers.pictures import holds
from pollenmon.errors import ConfigurationError

if TYPE_CHECKING:
    from pymmcore_plus import CMMCorePlus


class Camera:
    def __init__(self, core: "CMMCorePlus", settings: MicroManagerSettings) -> None:
        self._core, self._settings = core, settings
        if core.getNumberOfComponents() != 1:
            raise ConfigurationError("microscope.presets: the camera gives colour; choose one of its gray pixel types")
        core.clearROI()
        self._sensor = self._wanted = self._region = self._read_region()
        sides = self._sensor.height, self._sensor.width
        self.frame_shape = (sides[1], sides[0]) if settings.swap_xy else sides
        self.saturation = settings.saturation or 2.0 ** core.getImageBitDepth() - 1

    def take(self, window: Window) -> NDArray[Any]:
        wanted = self._on_sensor(window)
        with failing_as(CameraError, "take a picture"):
            if wanted != self._wanted:
                self._narrow_to(wanted)
            self._core.snapImage()
            picture = self._core.getImage()
        region = self._region
        if picture.shape != (region.height, region.width):
            raise CameraError(f"the camera gave {picture.shape} pixels in place of {(region.height, region.width)}")
        picture = picture[wanted.top - region.top :, wanted.left - region.left :][: wanted.height, : wanted.width]
        picture = picture.T if self._settings.swap_xy else picture
        return picture[:: -1 if self._settings.flip_y else 1, :: -1 if self._settings.flip_x else 1]

    def _on_sensor(self, window: Window) -> Window:
        (rows, columns), height, width = self.frame_shape, window.height, window.width
        top = rows - window.top - height if self._settings.flip_y else window.top
        left = columns - window.left - width if self._settings.flip_x else window.left
        if self._settings.swap_xy:
            top, left, height, width = left, top, width, height
        return Window(self._sensor.top + top, self._sensor.left + left, height, width)

    def _narrow_to(self, wanted: Window) -> None:
        """Cameras round a region to their own steps, or refuse it. Unless it then holds the window, take everything."""
        self._core.clearROI()
        if wanted != self._sensor:
            try:
                self._core.setROI(wanted.left, wanted.top, wanted.width, wanted.height)
                narrowed = holds(self._read_region(), wanted)
            except RuntimeError:
                narrowed = False
            if not narrowed:
                self._core.clearROI()
        self._wanted, self._region = wanted, self._read_region()

    def _read_region(self) -> Window:
        left, top, width, height = self._core.getROI()
        return Window(top, left, height, width)
