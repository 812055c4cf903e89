"""What a reference holds: which examples can be used, and by which recipes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.features.describe import Recipe, locate
from pollenmon.monitor.recognition.verdict import ClassInfo, View
from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
from pollenmon.monitor.training.classes import class_infos
from pollenmon.monitor.training.copies import fingerprint
from pollenmon.monitor.training.loading import map_examples, stack_of
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example, Reference
from pollenmon.stack import Modality, Stack, Vector
from pollenmon.work import Workers

LEAST_EXAMPLES = 3
_STEPS_ACROSS = 64
"""Working voxels across the typical object, where the reference's resolution allows."""


@dataclass(frozen=True, eq=False)
class Entry:
    example: Example
    is_volume: bool
    voxel_size_um: tuple[float | None, float | None, float | None]
    modality: Modality | None
    simulated: bool
    colour: bool
    slide: str | None
    fingerprint: bytes


@dataclass(frozen=True)
class Census:
    entries: tuple[Entry, ...]
    classes: tuple[ClassInfo, ...]
    recipes: dict[View, Recipe]
    """The main view comes first."""
    skipped: tuple[str, ...]

    @property
    def simulated(self) -> bool:
        return any(entry.simulated for entry in self.entries)

    def entries_in(self, view: View) -> list[Entry]:
        """Every example has a picture, but a class with too few volumes is left out of the 3D view."""
        entries = [entry for entry in self.entries if entry.is_volume or view == "2d"]
        labels = _learnable(entries)
        return [entry for entry in entries if entry.example.label in labels]

    def coarsest_voxel_um(self, view: View) -> Vector | None:
        if self.recipes[view].step_um is None:
            return None
        sizes = [entry.voxel_size_um for entry in self.entries_in(view)]
        z, y, x = (max(size[axis] or size[2] or 0.0 for size in sizes) for axis in range(3))
        return (z, y, x)


def _entry(reading: ReadOptions, example: Example) -> Entry | str:
    """Or why the file cannot be read."""
    source = example.source
    try:
        stack = source if isinstance(source, Stack) else read_stack(source, reading, need_voxel_size=False)
    except InputError as error:
        return str(error)
    facts = stack.is_volume, stack.voxel_size_um, stack.modality, stack.simulated, stack.colour is not None
    return Entry(example, *facts, example.slide or stack.notes.get("slide"), fingerprint(stack))


def _without_copies(entries: Iterable[Entry]) -> tuple[list[Entry], list[str]]:
    originals: dict[tuple[str, bytes], Entry] = {}
    copies = []
    for entry in entries:
        if (original := originals.setdefault((entry.example.label, entry.fingerprint), entry)) is not entry:
            copies.append(f"{entry.example.place}: it is a copy of {original.example.title}")
    return list(originals.values()), copies


def usable_entries(reference: Reference, reading: ReadOptions, workers: Workers) -> tuple[list[Entry], list[str]]:
    """The readable, distinct examples, and what was skipped. Among volumes, a picture without a scale is a stray."""
    workers = workers if workers.share_files else Workers(None, workers.progress)
    found = list(map_examples(workers, "Checking files", partial(_entry, reading), reference.examples, reading))
    problems = [one for one in found if isinstance(one, str)]
    if len(problems) > max(len(found) // 4, 2) or 0 < len(problems) == len(found):
        raise InputError(f"{len(problems)} of the reference's {len(found)} files cannot be read: {problems[0]}")
    entries, copies = _without_copies(one for one in found if isinstance(one, Entry))
    volumes = [entry for entry in entries if entry.is_volume]
    in_3d = 2 * len(volumes) > len(entries) or len(_learnable(volumes)) >= 2
    kept = []
    for entry in entries:
        if entry.is_volume and in_3d and None in entry.voxel_size_um:
            raise InputError(f"{entry.example.place} has no voxel size: give it with --voxel-size Z,Y,X in µm")
        if in_3d and not entry.is_volume and (entry.colour or entry.voxel_size_um[2] is None):
            problems.append(f"{entry.example.place}: it is a picture among 3D stacks")
        elif entry.is_volume and not in_3d and None in entry.voxel_size_um:
            problems.append(f"{entry.example.place}: it is a 3D stack among pictures")
        else:
            kept.append(entry)
    return kept, [*reference.skipped, *problems, *copies]


def _learnable(entries: Iterable[Entry]) -> set[str]:
    counts = Counter(entry.example.label for entry in entries)
    return {label for label, count in counts.items() if count >= LEAST_EXAMPLES}


def _check_classes(classes: Sequence[ClassInfo], skipped: Sequence[str]) -> None:
    why = f" ({len(skipped)} skipped, such as {skipped[-1]})" if skipped else ""
    if len(classes) < 2:
        raise InputError(f"a reference needs at least two classes, but this one has {len(classes)}{why}")
    if few := [f"{info.label} has {info.examples}" for info in classes if info.examples < LEAST_EXAMPLES]:
        raise InputError(f"each class needs at least {LEAST_EXAMPLES} examples, better 15, but {', '.join(few)}{why}")


def _modality(entries: Sequence[Entry], options: TrainOptions) -> Modality:
    named = {entry.modality for entry in entries if entry.is_volume and entry.modality}
    if len(named) > 1:
        raise InputError("the reference mixes confocal and widefield stacks: train a model for each")
    if options.modality and named - {options.modality}:
        raise InputError(f"the reference's files say that they are {named.pop()}, not {options.modality}")
    modality = options.modality or next(iter(named), "confocal")
    if options.psf and modality != "widefield":
        raise InputError("a point spread function is for widefield stacks: add --modality widefield")
    return modality


def _diameter_um(recipe: Recipe, reading: ReadOptions, example: Example) -> float:
    return locate(stack_of(example, reading), recipe)[1].diameter_um


def _step_um(volumes: Sequence[Entry], recipe: Recipe, reading: ReadOptions, workers: Workers) -> float:
    """The paper's method works at the reference's own resolution, the default at one that suits its objects."""
    voxel_um = float(np.median([entry.voxel_size_um[2] or 0 for entry in volumes]))
    if recipe.method == "paper":
        return voxel_um
    by_class = defaultdict(list)
    for entry in volumes:
        by_class[entry.example.label].append(entry.example)
    few = [example for examples in by_class.values() for example in examples[: max(12 // len(by_class), 1)]]
    diameters = list(map_examples(workers, "Sizing objects", partial(_diameter_um, recipe, reading), few, reading))
    return float(f"{max(np.median(diameters) / _STEPS_ACROSS, 0.6 * voxel_um):.2g}")


def take_census(reference: Reference, options: TrainOptions, workers: Workers) -> Census:
    entries, skipped = usable_entries(reference, options.reading, workers)
    classes = class_infos((entry.example.label for entry in entries), reference, options)
    _check_classes(classes, skipped)
    modality = _modality(entries, options)
    recipes: dict[View, Recipe] = {}
    volumes = [entry for entry in entries if entry.is_volume]
    if len(_learnable(volumes)) >= 2:
        pollen = {info.label for info in classes if info.pollen}
        typical = [entry for entry in volumes if entry.example.label in pollen] or volumes
        unscaled = Recipe("3d", options.method, None, modality, psf=options.psf)
        step_um = _step_um(typical, unscaled, options.reading, workers)
        recipes["3d"] = Recipe("3d", options.method, step_um, modality, psf=options.psf)
    if options.method == "default" or not recipes:
        pixels = [entry.voxel_size_um[2] or 0.0 for entry in entries]
        colour = options.method == "default" and all(entry.colour and not entry.is_volume for entry in entries)
        recipes["2d"] = Recipe(
            "2d", options.method, float(np.median(pixels)) if all(pixels) else None, modality, colour
        )
    # Each slide's examples lie together, so that folds of consecutive examples tend to keep slides apart.
    entries.sort(key=lambda entry: entry.slide or "")
    return Census(tuple(entries), classes, recipes, tuple(skipped))
