"""The one function that analyses a field, for the daemon, `count` and reprocessing alike."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.field import Field, FieldResult, Particle
from pollenmon.monitor.analysis.judgement import Judgement, judge
from pollenmon.monitor.analysis.sightings import Seen, best_views, lobed, seen_in
from pollenmon.monitor.recognition.frames import Rectangle, counting_frame, extent_of
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.segmentation.detect import central_object, detect
from pollenmon.monitor.recognition.sizes import SizeRange
from pollenmon.monitor.recognition.survey import flattened
from pollenmon.stack import Stack

_PREVIEW_PIXELS = 512


def analyse_field(field: Field, model: Model | None, prior: Mapping[str, float] | None = None) -> FieldResult:
    """Find and judge the particles in a field's counting frame. `prior` weighs taxa by their ids.

    Data that the model cannot judge is refused whether or not it holds anything, so that it never reads as clean air.
    """
    overview = _prepared(flattened(field.survey) if field.survey else field.stacks[0], model)
    stacks = tuple(_prepared(stack, model) for stack in field.stacks) if field.survey else ()
    if any(stack.origin_um is None for stack in stacks):
        raise InputError("the stacks of a surveyed field need their stage positions")
    if model:
        model.check_origin(overview.simulated)
        for stack in stacks if field.survey else (overview,):
            model.check(stack)

    extent = extent_of(overview)
    frame = counting_frame(extent, model.largest_diameter_um if model else None)
    segmentation = detect(overview)
    views = best_views(seen_in(overview, segmentation), stacks)
    return FieldResult(
        extent=extent,
        frame=frame,
        positioned=overview.origin_um is not None,
        coverage=segmentation.coverage,
        particles=_particles(views, frame, model, prior),
        preview=_preview(segmentation.view),
        simulated=overview.simulated,
        model_id=model.id if model else None,
    )


def rejudge(crop: Stack, model: Model, prior: Mapping[str, float] | None = None) -> Judgement:
    """Another model's view of a particle whose crop was kept."""
    model.check_origin(crop.simulated)
    return judge(crop, central_object(crop), model, prior)


def _prepared(stack: Stack, model: Model | None) -> Stack:
    """A file that does not name its modality is taken to have the model's."""
    return replace(stack, modality=model.modality) if model and stack.modality is None else stack


def _particles(
    views: list[Seen], frame: Rectangle, model: Model | None, prior: Mapping[str, float] | None
) -> tuple[Particle, ...]:
    """Lobes that are not all grains give way to their whole, if that is more like a grain than any of them."""
    particle = cache(partial(_particle, model=model, prior=prior))

    def counts(seen: Seen) -> bool:
        return frame.contains(*seen.found.centre_um[1:])

    def misfit(seen: Seen) -> float:
        verdict = particle(seen).verdict
        return verdict.novelty if verdict and verdict.pollen else np.inf

    for whole, parts in lobed(views, 1.15 * SizeRange.of(model).largest_um) if model else ():
        if (
            any(map(counts, [whole, *parts]))
            and np.inf in map(misfit, parts)
            and misfit(whole) < min(map(misfit, parts))
        ):
            views = [*(seen for seen in views if seen not in parts), whole]
    return tuple(particle(seen) for seen in views if counts(seen))


def _particle(seen: Seen, model: Model | None, prior: Mapping[str, float] | None) -> Particle:
    found, crop = seen.found, seen.crop()
    said = judge(crop, found, model, prior)
    return Particle(
        centre_um=found.centre_um,
        diameter_um=found.diameter_um,
        bounds=found.bounds,
        label=said.label,
        pollen_like=said.pollen_like,
        crop=crop,
        verdict=said.verdict,
        embedding=said.embedding,
    )


def _preview(view: NDArray[np.float32]) -> NDArray[np.uint8]:
    """On a square-root scale, so that dim particles show beside bright ones, and an empty field stays dark."""
    step = -(-max(view.shape) // _PREVIEW_PIXELS)
    view = view[::step, ::step]
    dark, black = np.percentile(view[::3, ::3], [5, 30])
    white = max(float(view.max()) - black, 100 * (black - dark), 1e-12)
    return np.asarray(255 * np.sqrt(np.clip((view - black) / white, 0, 1)), np.uint8)
