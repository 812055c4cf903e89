"""Which image shows each of a field's objects best, so that one seen in the survey and in two stacks is one object."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from pollenmon.monitor.recognition.frames import Rectangle, extent_of
from pollenmon.monitor.recognition.segmentation.crops import cut_out
from pollenmon.monitor.recognition.segmentation.detect import Found, Segmentation, detect, joined
from pollenmon.stack import Stack

_MOST_LOBES = 4


@dataclass(frozen=True, eq=False)
class Seen:
    found: Found
    stack: Stack
    segmentation: Segmentation

    def crop(self) -> Stack:
        return cut_out(self.stack, self.segmentation, self.found)

    @property
    def clearance_um(self) -> float:
        return _clearance_um(self.found.bounds, extent_of(self.stack))


def seen_in(stack: Stack, segmentation: Segmentation) -> list[Seen]:
    return [Seen(found, stack, segmentation) for found in segmentation.objects]


def best_views(surveyed: list[Seen], stacks: tuple[Stack, ...]) -> list[Seen]:
    """Stacks have the say. The survey adds the objects that no stack holds."""
    in_stacks = [seen for stack in stacks for seen in seen_in(stack, detect(stack))]
    chosen: list[Seen] = []
    for seen in sorted(in_stacks, key=lambda seen: -seen.clearance_um):
        if seen.found.touches_border and not _was_aimed_at(seen, surveyed):
            continue
        if not any(other.stack is not seen.stack and _is_same(seen.found, other.found) for other in chosen):
            chosen.append(seen)
    return chosen + [seen for seen in surveyed if not _is_covered(seen.found, chosen)]


def _clearance_um(inner: Rectangle, outer: Rectangle) -> float:
    return min(
        inner.top_um - outer.top_um,
        inner.left_um - outer.left_um,
        outer.bottom_um - inner.bottom_um,
        outer.right_um - inner.right_um,
    )


def _was_aimed_at(seen: Seen, surveyed: list[Seen]) -> bool:
    """Otherwise an object at a stack's border is just a slice of a neighbour."""
    extent = extent_of(seen.stack)
    return any(_is_same(seen.found, one.found) and _clearance_um(one.found.bounds, extent) > 0 for one in surveyed)


def _is_same(one: Found, other: Found) -> bool:
    apart_um = math.dist(one.centre_um[1:], other.centre_um[1:])
    return apart_um < 0.35 * (one.width_um + other.width_um) / 2 + 1


def _is_covered(found: Found, chosen: list[Seen]) -> bool:
    shared_um2 = sum(found.bounds.intersection(seen.found.bounds).area_um2 for seen in chosen)
    return shared_um2 > 0.5 * found.bounds.area_um2 or any(_is_same(found, seen.found) for seen in chosen)


def lobed(views: list[Seen], longest_um: float) -> Iterator[tuple[Seen, list[Seen]]]:
    """Groups of touching objects that could be one grain with lobes, as a pine's is: the whole, and its parts."""
    groups: list[list[Seen]] = []
    for seen in (seen for seen in views if seen.found.touches_another):
        bounds = seen.found.bounds.grown(seen.segmentation.coarse.bin_um[2])
        met = [
            group
            for group in groups
            if any(one.stack is seen.stack and bounds.intersection(one.found.bounds).area_um2 for one in group)
        ]
        groups = [group for group in groups if group not in met] + [[seen, *chain.from_iterable(met)]]
    for group in groups:
        sizes_um = sorted(seen.found.diameter_um for seen in group)
        if not 2 <= len(group) <= _MOST_LOBES or sizes_um[-2] < sizes_um[-1] / 3:
            continue
        stack, segmentation = group[0].stack, group[0].segmentation
        whole = joined(stack, segmentation, [seen.found for seen in group])
        if whole and whole.length_um <= longest_um and whole.solidity > 0.8:
            yield Seen(whole, stack, segmentation), group
