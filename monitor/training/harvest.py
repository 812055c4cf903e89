"""Picking the whole, single grains from the fields of a slide of one kind, and filing them in a reference."""

import hashlib
import math
import re
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.analysis.sightings import Seen, best_views, lobed, seen_in
from pollenmon.monitor.recognition.segmentation.detect import Found, detect
from pollenmon.monitor.recognition.segmentation.foreground import WIDEST_OBJECT_UM
from pollenmon.monitor.recognition.survey import flattened
from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
from pollenmon.monitor.stacks.sample_folder import fields_at
from pollenmon.monitor.stacks.writing import STACK_SUFFIX, write_stack
from pollenmon.monitor.training.reference import class_key
from pollenmon.stack import Modality, Stack
from pollenmon.taxa import taxon_id

_SMALLEST_GRAIN_UM = 8.0
_SIZE_SPREAD = 1.35
_SHOWN_REJECTS = 60


@dataclass(frozen=True, eq=False)
class Specimen:
    name: str
    """Follows from the gray values, so that adding a slide twice adds nothing."""
    crop: Stack
    found: Found
    flaw: str | None


@dataclass
class Harvest:
    """The grains of one slide, gathered field by field."""

    wanted: int
    any_shape: bool = False
    """For a class of debris, whose members need be neither compact nor alike in size."""
    lobes: bool = False
    """For grains with air sacs, and tetrads: a few objects that touch are one."""
    _sound: list[Specimen] = field(default_factory=list)
    _flawed: list[Specimen] = field(default_factory=list)
    _flaws: list[str] = field(default_factory=list)

    def add(self, taken: Field) -> bool:
        """Whether more fields are needed."""
        overview = flattened(taken.survey) if taken.survey else taken.stacks[0]
        views = best_views(seen_in(overview, detect(overview)), taken.stacks if taken.survey else ())
        for whole, parts in lobed(views, WIDEST_OBJECT_UM) if self.lobes else ():
            views = [*(seen for seen in views if seen not in parts), whole]
        for seen in views:
            if taken.survey and not seen.stack.is_volume:
                continue
            if (self.any_shape or seen.found.diameter_um >= _SMALLEST_GRAIN_UM) and not self._holds(seen):
                self._keep(seen)
        return len(self.grains) < self.wanted

    @property
    def grains(self) -> list[Specimen]:
        return self._by_size()[0][: self.wanted]

    @property
    def rejects(self) -> list[Specimen]:
        """A few of those left out, to show."""
        return [*self._by_size()[1], *self._flawed][:_SHOWN_REJECTS]

    @property
    def flaws(self) -> list[str]:
        """Why each was left out."""
        return [*self._flaws, *(odd.flaw or "" for odd in self._by_size()[1])]

    def _keep(self, seen: Seen) -> None:
        crop, flaw = seen.crop(), self._flaw(seen.found)
        specimen = Specimen(hashlib.sha256(crop.voxels.tobytes()).hexdigest()[:8], crop, seen.found, flaw)
        if flaw is None:
            if all(specimen.name != other.name for other in self._sound):
                self._sound.append(specimen)
            return
        self._flaws.append(flaw)
        if len(self._flawed) < _SHOWN_REJECTS:
            self._flawed.append(specimen)

    def _holds(self, seen: Seen) -> bool:
        """Overlapping fields show a grain twice, and a twin in another fold would flatter cross-validation."""
        found = seen.found
        return seen.stack.origin_um is not None and any(
            math.dist(found.centre_um[1:], other.found.centre_um[1:]) < found.diameter_um / 8
            and abs(found.diameter_um / other.found.diameter_um - 1) < 0.05
            for other in self._sound
        )

    def _flaw(self, found: Found) -> str | None:
        flaws = {
            "cut by the border": found.touches_border,
            "cut in depth": found.cut_in_depth,
            "touching": found.touches_another,
            "not compact": not self.any_shape and (found.solidity < 0.8 or found.length_um > 3 * found.width_um),
        }
        return next((flaw for flaw, holds in flaws.items() if holds), None)

    def _by_size(self) -> tuple[list[Specimen], list[Specimen]]:
        """On a pure slide, what is far from the usual size is dirt or a clump."""
        if self.any_shape or not self._sound:
            return self._sound, []
        usual_um = statistics.median_high(one.found.diameter_um for one in self._sound)
        fits = [1 / _SIZE_SPREAD < one.found.diameter_um / usual_um < _SIZE_SPREAD for one in self._sound]
        pairs = list(zip(self._sound, fits, strict=True))
        return [one for one, fit in pairs if fit], [replace(one, flaw="odd size") for one, fit in pairs if not fit]


def slide_fields(paths: Iterable[Path], reading: ReadOptions, modality: Modality | None) -> Iterator[Field]:
    """A blank field does no harm here, so it is not refused as in a sample."""
    for file in (file for path in paths for file in fields_at(path, reading)):
        stack = read_stack(file.path, file.options)
        simulated = stack.simulated or file.simulated
        yield Field(stacks=(replace(stack, modality=modality or stack.modality, simulated=simulated),))


def class_folder(reference: Path, taxon: str) -> Path:
    """The folder that the reference has for this taxon under any of its names, or a new one."""
    name = taxon_id(taxon)
    existing = sorted(reference.iterdir()) if reference.is_dir() else []
    keys = (class_key(taxon), name)
    return next((path for path in existing if path.is_dir() and class_key(path.name) in keys), reference / name)


def file_stem(slide: str) -> str:
    if not (stem := re.sub(r"[^\w-]+", "-", slide).strip("-")[:80]):
        raise InputError(f"{slide!r} cannot name a slide: use letters or digits")
    return stem


def file_grains(grains: list[Specimen], folder: Path, slide: str) -> list[Path]:
    """Write those that the folder does not hold yet, under whichever slide."""
    held = {path.name.removesuffix(STACK_SUFFIX).rpartition("-")[2] for path in folder.glob(f"*{STACK_SUFFIX}")}
    paths = []
    for grain in grains:
        if grain.name not in held:
            paths.append(folder / f"{file_stem(slide)}-{grain.name}{STACK_SUFFIX}")
            write_stack(paths[-1], replace(grain.crop, notes={**grain.crop.notes, "slide": slide}), compress=True)
    return paths
