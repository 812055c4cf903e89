"""From a reference to a model."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version

import numpy as np

from pollenmon.monitor.recognition.model import Gallery, Model
from pollenmon.monitor.recognition.part import Part
from pollenmon.monitor.recognition.verdict import View
from pollenmon.monitor.store.files.models import identified
from pollenmon.monitor.training.census import Census, take_census
from pollenmon.monitor.training.extraction import Extract, ViewData, extract_all, view_data
from pollenmon.monitor.training.fitting import Settings, tune
from pollenmon.monitor.training.gallery import chosen_for_gallery
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example, Reference
from pollenmon.progress import Progress, no_progress
from pollenmon.work import Workers

__all__ = ["TrainOptions", "train"]


def _part(view: View, census: Census, found: ViewData, settings: Settings, shown: Sequence[Extract]) -> Part:
    classifier = settings.fit(found.data)
    absent = np.full(found.data.features.shape[1], np.nan, np.float32)
    features = np.stack([one.rows[view][0] if view in one.rows else absent for one in shown])
    embeddings = classifier.assess(features).embedding.astype(np.float32)
    recipe, voxel_size_um = census.recipes[view], census.coarsest_voxel_um(view)
    return Part(recipe, found.labels, classifier, voxel_size_um, settings.sure_above, embeddings)


def _gallery(examples: Sequence[Example], shown: Sequence[Extract]) -> Gallery:
    labels, titles = tuple(one.label for one in examples), tuple(one.title for one in examples)
    return Gallery(labels, titles, np.stack([one.thumbnail for one in shown]))


def _size_range_um(census: Census, extracts: Sequence[Extract]) -> tuple[float | None, float | None]:
    """Of the pollen classes. Quantiles within each class, so that one clump or fragment does not set the range."""
    labels = np.array([entry.example.label for entry in census.entries])
    sizes = np.array([one.size_um or (np.nan, np.nan) for one in extracts])
    measured = np.isfinite(sizes[:, 0])
    own = [sizes[measured & (labels == info.label)] for info in census.classes if info.pollen]
    if not (own := [part for part in own if len(part)]):
        return None, None
    smallest, largest = min(np.quantile(p[:, 0], 0.1) for p in own), max(np.quantile(p[:, 1], 0.9) for p in own)
    return round(float(smallest), 2), round(float(largest), 2)


def train(
    reference: Reference | Iterable[Example],
    options: TrainOptions | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Model:
    """A 3D reference gives a 3D and a 2D part, a 2D one a 2D part. The provenance names what was skipped."""
    reference = reference if isinstance(reference, Reference) else Reference(tuple(reference))
    options, workers = options or TrainOptions(), Workers(executor, progress)
    census = take_census(reference, options, workers)
    views = list(census.recipes)
    extracts = extract_all(census, views, options.reading, workers)
    found = {view: view_data(view, census, extracts) for view in views}
    tuned = workers.map("Choosing settings", partial(tune, options.method), [found[v].data.thinned() for v in views])
    settings = dict(zip(views, tuned, strict=True))
    chosen = chosen_for_gallery(census.entries)
    shown = [extracts[index] for index in chosen]
    parts = {view: _part(view, census, found[view], settings[view], shown) for view in views}
    smallest_um, largest_um = _size_range_um(census, extracts)
    model = Model(
        id="",
        classes=census.classes,
        method=options.method,
        modality=census.recipes[views[0]].modality,
        simulated=census.simulated,
        smallest_diameter_um=smallest_um,
        largest_diameter_um=largest_um,
        volume=parts.get("3d"),
        image=parts.get("2d"),
        pores=options.pores,
        gallery=_gallery([census.entries[index].example for index in chosen], shown),
        provenance={
            "trained": datetime.now(UTC).isoformat(timespec="seconds"),
            "pollenmon": version("pollenmon"),
            "reference": reference.folder and reference.folder.resolve().name,
            "examples": len(census.entries),
            "slides": sorted({entry.slide for entry in census.entries if entry.slide}),
            "skipped": list(census.skipped),
            "settings": {view: own.summary() for view, own in settings.items()},
        },
    )
    return identified(model)
