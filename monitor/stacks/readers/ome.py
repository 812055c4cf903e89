"""What the XML of an OME-TIFF says of one image."""

import json
from dataclasses import replace
from xml.etree.ElementTree import Element

from pollenmon.monitor.stacks.recording import Recording, modality_from, optics_from, saturation_from, step_um
from pollenmon.stack import Optics, Vector

ANNOTATION_KEY = "pollenmon"
"""The map annotation that holds, as JSON, those fields of a `Stack` that OME has no place for."""

UNITS_UM = {
    "m": 1e6,
    "meter": 1e6,
    "cm": 1e4,
    "mm": 1e3,
    "nm": 1e-3,
    "å": 1e-4,
    "inch": 25400.0,
    **dict.fromkeys(("µm", "μm", "um", "\\u00b5m", "micron", "microns"), 1.0),
    **dict.fromkeys(("micrometer", "micrometers", "micrometre", "micrometres"), 1.0),
}
_IMMERSION_INDEX = {"Air": 1.0, "Water": 1.333, "WaterDipping": 1.333, "Glycerol": 1.47, "Oil": 1.515}


def _length_um(element: Element, name: str, default_unit: str = "µm") -> float | None:
    value, unit_um = element.get(name), UNITS_UM.get(element.get(f"{name}Unit", default_unit).lower())
    return None if value is None or unit_um is None else float(value) * unit_um


def _origin_um(pixels: Element) -> Vector | None:
    plane = pixels.find("{*}Plane")
    if plane is None:
        return None
    z, y, x = (_length_um(plane, f"Position{axis}") for axis in "ZYX")
    return None if y is None or x is None else (z or 0.0, y, x)


def _optics(root: Element, image: Element, channel: Element) -> Optics | None:
    used = next((settings.attrib for settings in image.findall("{*}ObjectiveSettings")), {})
    lenses = root.findall("{*}Instrument/{*}Objective")
    lens = next((lens.attrib for lens in lenses if used.get("ID") in (None, lens.get("ID"))), {})
    index = used.get("RefractiveIndex") or _IMMERSION_INDEX.get(lens.get("Immersion", ""))
    return optics_from(
        lens.get("LensNA"), index, round((_length_um(channel, "EmissionWavelength", "nm") or 0) * 1e3, 6)
    )


def _with_annotation(recording: Recording, root: Element) -> Recording:
    entry = root.find(f".//{{*}}M[@K='{ANNOTATION_KEY}']")
    if entry is None:
        return recording
    own = json.loads(entry.text or "")
    return replace(
        recording,
        optics=[Optics(**own["optics"])] if own["optics"] else [],
        simulated=own["simulated"],
        saturation=own["saturation"],
        notes=own["notes"],
    )


def with_ome_metadata(recording: Recording, root: Element, scene: int) -> Recording:
    image = root.findall("{*}Image")[scene]
    pixels = image.findall("{*}Pixels")[0]
    channels = pixels.findall("{*}Channel")
    z, y, x = (step_um(_length_um(pixels, f"PhysicalSize{axis}")) for axis in "ZYX")
    described = replace(
        recording,
        format="OME-TIFF",
        voxel_size_um=(z, y, x),
        origin_um=_origin_um(pixels),
        channels=[channel.get("Name", "") for channel in channels],
        modality=modality_from(channels[0].get("AcquisitionMode")) if channels else None,
        optics=[_optics(root, image, channel) for channel in channels],
        saturation=saturation_from(pixels.get("SignificantBits"), recording.dtype),
    )
    return _with_annotation(described, root)
