"""Micro-Manager configurations for tests: its own demonstration devices, and the mock's."""

from pathlib import Path

from mm_test_adapters import device_adapter_path

from pollenmon.monitor.station.configuration.template import toml_value

DEMO_CONFIGURATION = Path(device_adapter_path()) / "MMConfig_demo.cfg"
LIMITS = {"x_um": (-3000, 3000), "y_um": (-3000, 3000), "z_um": (-100, 200)}
MOCK_CONFIGURATION = """\
Property,Core,Initialize,0
Device,Objective,DemoCamera,DObjective
#py pyDevice,Camera,pollenmon.drivers.mock.micromanager_devices,Camera
#py pyDevice,XY,pollenmon.drivers.mock.micromanager_devices,XYStage
#py pyDevice,Z,pollenmon.drivers.mock.micromanager_devices,Focus
#py pyDevice,Shutter,pollenmon.drivers.mock.micromanager_devices,Shutter
Property,Core,Initialize,1
#py Property,Camera,Settings,{settings}
#py Property,Core,Camera,Camera
#py Property,Core,XYStage,XY
#py Property,Core,Focus,Z
#py Property,Core,Shutter,Shutter
Property,Objective,State,0
ConfigPixelSize,Mock,Objective,State,0
PixelSize_um,Mock,{pixel_size_um}
"""


def table_for_the_mock(folder, mock):
    """The driver's table for a microscope made of Python devices, which look at this mock's specimen."""
    (folder / "mock.toml").write_text("".join(f"{key} = {toml_value(value)}\n" for key, value in mock.items()))
    text = MOCK_CONFIGURATION.format(settings=folder / "mock.toml", pixel_size_um=mock["pixel_size_um"])
    (folder / "mock.cfg").write_text(text)
    modality = mock.get("modality", "confocal")
    return {
        "configuration": str(folder / "mock.cfg"),
        "adapters": device_adapter_path(),
        "python_devices": True,
        "simulated": True,
        "modality": modality,
        "z_step_um": mock.get("z_step_um") or mock["pixel_size_um"],
        "saturation": 4095,
        "reference_level": {"confocal": 0.264, "widefield": 0.198}[modality],
        "limits": LIMITS,
        "layout": {"deposit_size_um": (4000, 4000), **mock.get("layout", {})},
        "optics": {"numerical_aperture": 1.0, "refractive_index": 1.515},
        "loader": {"device": "Camera", "property": "Slide", "value": "{start} {end} {air_volume_m3}"},
    }
