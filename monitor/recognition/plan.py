"""From a field's survey to the regions that need a stack: empty fields and clear objects need none."""

from dataclasses import dataclass

from pollenmon.monitor.recognition.frames import Rectangle, counting_frame, extent_of
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.segmentation.crops import cut_out
from pollenmon.monitor.recognition.segmentation.detect import detect
from pollenmon.monitor.recognition.sizes import SizeRange
from pollenmon.monitor.recognition.survey import flattened
from pollenmon.stack import Stack

# A survey that is focused below a large object's equator shows it smaller than it is.
_MARGIN_UM = 4.0
_MARGIN_SHARE = 0.12


@dataclass(frozen=True)
class Region:
    bounds: Rectangle
    diameter_um: float
    """The height to expect of its tallest object."""


@dataclass(frozen=True)
class Plan:
    frame: Rectangle
    regions: tuple[Region, ...]
    grain_like: int
    """The particles in the frame that are, or may well be, of a counted class."""
    particles: int
    coverage: float


def plan_field(survey: Stack, model: Model | None, pre_recognition: bool = True) -> Plan:
    """Without `pre_recognition`, or without a model's 2D part, every particle of a fitting size gets a stack."""
    survey = flattened(survey)
    extent = extent_of(survey)
    frame = counting_frame(extent, model.largest_diameter_um if model else None)
    segmentation, sizes = detect(survey), SizeRange.of(model)
    regions, grain_like, particles = [], 0, 0
    for found in segmentation.objects:
        margin_um = _MARGIN_UM + _MARGIN_SHARE * found.width_um
        inside = frame.contains(*found.centre_um[1:])
        particles += inside
        # A stack can move a centre across the frame's edge, the more so if it shows that one object is two.
        reach_um = 2.0 if sizes.is_typical(found) else found.length_um / 3
        if not sizes.could_hold(found) or not frame.grown(reach_um).contains(*found.centre_um[1:]):
            continue
        if model and model.image and (pre_recognition or model.volume is None):
            verdict = model.judge(cut_out(survey, segmentation, found))
            if model.volume is None or (verdict.settled and not found.touches_another):
                grain_like += inside and verdict.pollen
                continue
        grain_like += inside and sizes.is_typical(found)
        height_um = min(found.length_um, 1.5 * found.width_um, sizes.largest_um)
        regions.append(Region(found.bounds.grown(margin_um).intersection(extent), height_um))
    return Plan(frame, _merged(regions), grain_like, particles, segmentation.coverage)


def _merged(regions: list[Region]) -> tuple[Region, ...]:
    """Two regions become one where that is no more to scan."""
    done: list[Region] = []
    for region in regions:
        while partner := next((other for other in done if _cheaper_together(region.bounds, other.bounds)), None):
            done.remove(partner)
            region = Region(region.bounds.hull(partner.bounds), max(region.diameter_um, partner.diameter_um))
        done.append(region)
    return tuple(done)


def _cheaper_together(one: Rectangle, other: Rectangle) -> bool:
    return one.hull(other).area_um2 <= one.area_um2 + other.area_um2
