"""From the particles of a sample's fields to its counts: the one place where the measurement rules decide them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from pollenmon.monitor.aerobiology.concentration import analysed_volume_m3
from pollenmon.monitor.aerobiology.values import OVERLOADED
from pollenmon.monitor.analysis.field import UNCLASSIFIED, UNKNOWN
from pollenmon.monitor.recognition.frames import Rectangle, union_area_um2
from pollenmon.stack import Vector

NO_AREA = "no_area_analysed"
LOW_VOLUME = "low_volume"
MOSTLY_UNKNOWN = "mostly_unknown"
AREA_EXCEEDS_DEPOSIT = "area_exceeds_deposit"
UNREADABLE = "unreadable"
_VOIDING = frozenset({NO_AREA, LOW_VOLUME, MOSTLY_UNKNOWN, UNREADABLE, AREA_EXCEEDS_DEPOSIT})


class Labelled(Protocol):
    """A `Particle`, or a `Sighting` read back from storage."""

    @property
    def centre_um(self) -> Vector: ...
    @property
    def diameter_um(self) -> float: ...
    @property
    def label(self) -> str: ...
    @property
    def pollen_like(self) -> bool: ...


class Analysed(Protocol):
    """A `FieldResult`, or a `CountedField` read back from storage."""

    @property
    def frame(self) -> Rectangle: ...
    @property
    def positioned(self) -> bool: ...
    @property
    def coverage(self) -> float: ...
    @property
    def particles(self) -> Sequence[Labelled]: ...


class Sighting(NamedTuple):
    """A particle without its images. Its label is a person's where there is one."""

    centre_um: Vector
    diameter_um: float
    label: str
    pollen_like: bool


@dataclass(frozen=True)
class CountedField:
    frame: Rectangle
    positioned: bool
    coverage: float
    particles: Sequence[Sighting]


@dataclass(frozen=True)
class TallyFacts:
    air_volume_m3: float
    deposit_area_mm2: float
    collection_efficiency: float = 1.0
    target_reached: bool = False
    overloaded: bool = False
    """As the scan judged it. The fields' coverage can say so too."""


@dataclass(frozen=True)
class TallyRules:
    min_analysed_volume_m3: float = 0.0
    max_coverage: float = 0.25
    """Past this share of the area, particles hide one another."""
    max_area_share: float = 1.5
    """Frames may reach over the deposit's edge. Past this share of it, its area or the voxel size is wrong."""
    min_unknown_for_drift: int = 10
    look_alike_share: float = 0.04
    """A few odd particles in clean air, and this share of all debris, look like pollen and say nothing of drift."""


@dataclass(frozen=True)
class Count:
    """What a sample's fields hold, whatever air they stand for."""

    counts: Mapping[str, int]
    """Of each taxon that was asked for, zeros included."""
    others: Mapping[str, int]
    """Of every other label found: classes that are not pollen, `unknown` and `unclassified`."""
    pollen_like: int
    unknown_pollen_like: int
    framed_area_mm2: float
    """It may reach over the deposit's edge."""
    flags: frozenset[str]


@dataclass(frozen=True)
class Tally(Count):
    analysed_area_mm2: float
    analysed_volume_m3: float
    """The air that the analysed area stands for, collection efficiency included."""

    @property
    def valid(self) -> bool:
        """If not, every concentration of the sample is null."""
        return not self.flags & _VOIDING

    @property
    def lower_bound(self) -> bool:
        return OVERLOADED in self.flags

    @property
    def unknown(self) -> int:
        return self.others.get(UNKNOWN, 0)


def tally(fields: Sequence[Analysed], taxa: Iterable[str], facts: TallyFacts, rules: TallyRules | None = None) -> Tally:
    """Count each particle once. `fields` are those analysed whole, in scan order; `taxa` those the model knows."""
    rules = rules or TallyRules()
    return with_volume(count_fields(fields, taxa, facts.overloaded, rules), facts, rules)


def count_fields(fields: Sequence[Analysed], taxa: Iterable[str], overloaded: bool, rules: TallyRules) -> Count:
    particles = list(_distinct_particles(fields))
    labels = Counter([particle.label for particle in particles])
    grain_like = Counter([particle.label for particle in particles if particle.pollen_like])
    counts = {taxon: labels.pop(taxon, 0) for taxon in dict.fromkeys(taxa)}
    unknown = grain_like[UNKNOWN]
    pollen_like = sum(counts.values()) + unknown + grain_like[UNCLASSIFIED]
    unexplained = unknown - rules.look_alike_share * (len(particles) - pollen_like)
    overloaded = overloaded or sum(field.coverage for field in fields) / max(len(fields), 1) > rules.max_coverage
    raised = {
        MOSTLY_UNKNOWN: unexplained >= rules.min_unknown_for_drift and unexplained > pollen_like - unknown,
        OVERLOADED: overloaded,
        # A lower bound of zero says nothing, and would read as clean air.
        UNREADABLE: overloaded and pollen_like == unknown,
    }
    flags = frozenset(flag for flag, holds in raised.items() if holds)
    return Count(counts, dict(labels), pollen_like, unknown, analysed_area_mm2(fields), flags)


def with_volume(count: Count, facts: TallyFacts, rules: TallyRules) -> Tally:
    """Flags from an earlier volume give way, so a correction of flow, area or efficiency needs no new count."""
    area_mm2 = min(count.framed_area_mm2, facts.deposit_area_mm2)
    volume_m3 = analysed_volume_m3(facts.air_volume_m3, area_mm2, facts.deposit_area_mm2, facts.collection_efficiency)
    raised = {
        NO_AREA: area_mm2 == 0,
        AREA_EXCEEDS_DEPOSIT: count.framed_area_mm2 > rules.max_area_share * facts.deposit_area_mm2,
        LOW_VOLUME: area_mm2 > 0
        and (volume_m3 <= 0 or (volume_m3 < rules.min_analysed_volume_m3 and not facts.target_reached)),
    }
    flags = count.flags.difference(raised).union(flag for flag, holds in raised.items() if holds)
    found = (count.counts, count.others, count.pollen_like, count.unknown_pollen_like, count.framed_area_mm2)
    return Tally(*found, flags, area_mm2, volume_m3)


def analysed_area_mm2(fields: Sequence[Analysed]) -> float:
    """Fields are separate unless their stage positions say that they overlap."""
    separate = sum(field.frame.area_um2 for field in fields if not field.positioned)
    return (separate + union_area_um2([field.frame for field in fields if field.positioned])) / 1e6


def _distinct_particles(fields: Sequence[Analysed]) -> Iterator[Labelled]:
    """Where frames meet or overlap, the earlier field has the say."""
    yield from (particle for field in fields if not field.positioned for particle in field.particles)
    placed = [field for field in fields if field.positioned]
    centres = np.array([field.frame.centre_um for field in placed])
    sides = np.array([(field.frame.height_um, field.frame.width_um) for field in placed])
    for index, field in enumerate(placed):
        if not field.particles:
            continue
        reach_um = max(particle.diameter_um for particle in field.particles)
        near = np.abs(centres[:index] - centres[index]) < (sides[:index] + sides[index]) / 2 + reach_um
        earlier = [placed[other] for other in np.flatnonzero(near.all(axis=1))]
        yield from (p for p in field.particles if not any(_settled_by(other, p) for other in earlier))


def _settled_by(field: Analysed, particle: Labelled) -> bool:
    """Near a frame's edge two views can disagree on the side that a centre is on, so there they are matched."""
    _, y_um, x_um = particle.centre_um
    if field.frame.grown(-particle.diameter_um / 4).contains(y_um, x_um):
        return True
    return any(
        math.dist(other.centre_um[1:], (y_um, x_um)) < min(other.diameter_um, particle.diameter_um) / 3
        for other in field.particles
    )
