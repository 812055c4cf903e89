"""One particle in full: its facts, its image, and the reference grains that it is most like."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pollenmon.errors import NotFoundError
from pollenmon.monitor.learning.pictures import data_url, jpeg, sheet_columns
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.models import active_model_id, model_path, read_model
from pollenmon.monitor.store.labels.edits import Edit, edits_of
from pollenmon.monitor.store.labels.review import Grain, StoredGrain, get_grain
from pollenmon.monitor.store.measurements.images import read_image
from pollenmon.stack import Stack, Vector

if TYPE_CHECKING:
    from pollenmon.monitor.recognition.model import Model


@dataclass(frozen=True)
class ImageFacts:
    shape: tuple[int, ...]
    voxel_size_um: Vector
    columns: int
    """Of the picture that holds every plane."""


@dataclass(frozen=True)
class GrainDetail(Grain):
    start: datetime
    end: datetime
    pores_um: list[list[float]] | None
    """z, y, x from the image's first voxel. None where they were not looked for."""
    image: ImageFacts | None
    edits: list[Edit]


@dataclass(frozen=True)
class ReferenceGrain:
    label: str
    name: str
    distance: float
    picture: str
    """A data URL."""


def active_model(station: Station) -> "Model | None":
    with station.store.connect() as db:
        model_id = active_model_id(db, station.id)
    return read_model(model_path(station, model_id)) if model_id else None


def _stored(station: Station, grain_id: int) -> StoredGrain:
    with station.store.connect() as db:
        return get_grain(db, station.id, grain_id)


def grain_image(station: Station, grain_id: int) -> Stack:
    return read_image(station.data_dir, _stored(station, grain_id).image)


@lru_cache(maxsize=1024)
def _pores_um(model_file: Path, data_dir: Path, image: str, label: str) -> list[list[float]] | None:
    """Finding them takes far longer than judging and changes no count, so it waits until somebody looks."""
    from pollenmon.monitor.analysis.labels import taxa_of
    from pollenmon.monitor.recognition.landmarks.filter import BesselFilter
    from pollenmon.monitor.recognition.landmarks.search import find_on_wall

    model = read_model(model_file)
    if model.pores is None or label not in taxa_of(model):
        return None
    crop = read_image(data_dir, image)
    points = find_on_wall(BesselFilter.from_arrays(model.pores), crop)
    return [(point[:3] * crop.spacing_um).tolist() for point in points]


def grain_detail(station: Station, grain_id: int) -> GrainDetail:
    with station.store.read() as db:
        grain, edits = get_grain(db, station.id, grain_id), edits_of(db, grain_id)
    image = pores_um = None
    with suppress(NotFoundError):
        stack = read_image(station.data_dir, grain.image)
        image = ImageFacts(stack.voxels.shape, stack.spacing_um, sheet_columns(len(stack.voxels)))
        if stack.is_volume and grain.image and grain.model_id:
            pores_um = _pores_um(model_path(station, grain.model_id), station.data_dir, grain.image, grain.label)
    facts: dict[str, Any] = vars(grain) | {"pores_um": pores_um, "image": image, "edits": edits}
    return GrainDetail(**{name: facts[name] for name in GrainDetail.__dataclass_fields__})


def nearest_references(station: Station, grain_id: int) -> list[ReferenceGrain]:
    """Among the active model's examples. A particle that this model has not judged is judged now."""
    grain, model = _stored(station, grain_id), active_model(station)
    if model is None:
        return []
    if grain.model_id == model.id and grain.embedding:
        nearest = model.nearest(np.frombuffer(grain.embedding, "<f4"), "3d" if grain.view == "3d" else "2d")
    else:
        verdict = model.judge(read_image(station.data_dir, grain.image))
        nearest = model.nearest(verdict.embedding, verdict.view)
    return [ReferenceGrain(one.label, one.name, one.distance, data_url(jpeg(one.thumbnail))) for one in nearest]
