"""Particles' images: which are kept, where, and for how long. A station has one folder of them."""

import io
import random
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, func, select, update

from pollenmon.errors import NotFoundError
from pollenmon.files import sync
from pollenmon.monitor.analysis.field import FieldResult, Particle
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.writing import STACK_SUFFIX, encode_stack
from pollenmon.monitor.store.database import Store
from pollenmon.monitor.store.tables.measurements import particles, samples
from pollenmon.monitor.store.tables.values import series
from pollenmon.stack import Stack
from pollenmon.taxa import UNCLASSIFIED, UNKNOWN

FOLDER_NAME = "images"
DOUBTFUL_BELOW = 0.9
RANDOM_SHARE = 0.1
"""Of the particles that are clearly not pollen, until a sample has its fill of them."""

_p, _s = particles.c, samples.c


@dataclass(frozen=True)
class SavedImage:
    name: str
    size: int
    weight: float


def _sample_folder(db: Connection, sample_id: int) -> str:
    """Named without ids, which change when a station moves into a shared database."""
    start, name = db.execute(select(_s.start, series.c.name).join(series).where(_s.id == sample_id)).one()
    return f"{start:%Y-%m-%d}/{name}-{start:%H%M%S%f}"


def _is_always_kept(particle: Particle) -> bool:
    if particle.pollen_like or particle.label == UNCLASSIFIED:
        return True
    return particle.label != UNKNOWN and particle.verdict is not None and particle.verdict.confidence < DOUBTFUL_BELOW


def _random_images(db: Connection, sample_id: int) -> int:
    return db.execute(select(func.count()).where(_p.sample_id == sample_id, _p.image_weight > 1)).scalar_one()


def _encode(particle: Particle) -> bytes:
    file = io.BytesIO()
    encode_stack(file, particle.crop, compress=True)
    return file.getvalue()


def encode_images(result: FieldResult) -> dict[int, bytes]:
    """The files of the images that are certain to be kept, by particle. A worker can do this, and spare the daemon."""
    return {place: _encode(particle) for place, particle in enumerate(result.particles) if _is_always_kept(particle)}


def save_images(
    store: Store,
    data_dir: Path,
    sample_id: int,
    number: int,
    result: FieldResult,
    others_per_sample: int,
    encoded: Mapping[int, bytes] | None = None,
) -> dict[int, SavedImage]:
    """Write a field's images to the disk before it is recorded, outside any transaction. Gives them by particle.

    After a crash the same field is saved again under the same names, so none is left over.
    """
    with store.connect() as db:
        room = others_per_sample - _random_images(db, sample_id)
        folder_name = _sample_folder(db, sample_id)
    dice, folder = random.Random(f"{folder_name} {number}"), image_path(data_dir, folder_name)
    weights = {place: 1.0 for place, particle in enumerate(result.particles) if _is_always_kept(particle)}
    drawn = [place for place in range(len(result.particles)) if place not in weights and dice.random() < RANDOM_SHARE]
    weights |= dict.fromkeys(dice.sample(drawn, max(min(room, len(drawn)), 0)), 1 / RANDOM_SHARE)
    paths = {place: folder / f"{number}-{place}{STACK_SUFFIX}" for place in weights}
    if not paths:
        return {}
    folder.mkdir(parents=True, exist_ok=True)
    for place, path in paths.items():
        path.write_bytes((encoded or {}).get(place) or _encode(result.particles[place]))
    for path in (*paths.values(), folder, *folder.parents[:3]):
        sync(path)
    names = {place: f"{folder_name}/{path.name}" for place, path in paths.items()}
    return {place: SavedImage(names[place], path.stat().st_size, weights[place]) for place, path in paths.items()}


def reweigh_random_images(db: Connection, sample_id: int) -> None:
    """Once a sample is whole, its random images stand for exactly the particles that they were drawn from."""
    drawn = _random_images(db, sample_id)
    left = db.execute(select(func.count()).where(_p.sample_id == sample_id, _p.image_weight.is_(None))).scalar_one()
    if drawn:
        weight = (drawn + left) / drawn
        db.execute(update(particles).where(_p.sample_id == sample_id, _p.image_weight > 1).values(image_weight=weight))


def image_path(data_dir: Path, name: str) -> Path:
    return data_dir / FOLDER_NAME / name


def read_image(data_dir: Path, name: str | None) -> Stack:
    """`name` is a particle's `image`."""
    if name is None or not image_path(data_dir, name).is_file():
        raise NotFoundError("this particle's image was not kept, has been dropped, or lies at another station")
    return read_stack(image_path(data_dir, name))


def sample_images(db: Connection, sample_id: int) -> dict[int, str]:
    """The names of a sample's images, by particle id."""
    query = select(_p.id, _p.image).where(_p.sample_id == sample_id, _p.image.is_not(None)).order_by(_p.id)
    return {id_: name for id_, name in db.execute(query)}  # noqa: C416


def image_bytes(db: Connection, station_id: int) -> int:
    """The size of the images that retention may still drop."""
    return int(db.scalar(select(func.sum(_s.image_bytes)).where(_s.station_id == station_id, _s.image_bytes > 0)) or 0)


def drop_images(store: Store, data_dir: Path, station_id: int, before: datetime | None, max_bytes: float) -> int:
    """Drop the images of samples that were final before then, and of the oldest past the budget. Labelled ones stay.

    Age counts from then because a slide may be scanned years after it was exposed.
    Gives the number of samples that lost theirs.
    """
    held = select(_s.id, _s.finished_at, _s.image_bytes).where(_s.station_id == station_id, _s.image_bytes > 0)
    with store.read() as db:
        excess = image_bytes(db, station_id) - max_bytes
        oldest_first = db.execute(held.where(_s.finished_at.is_not(None)).order_by(_s.finished_at, _s.start)).all()
    dropped = 0
    for sample_id, finished_at, size in oldest_first:
        if excess <= 0 and (before is None or finished_at >= before):
            break
        _drop_sample(store, data_dir, sample_id)
        excess, dropped = excess - size, dropped + 1
    return dropped


def _drop_sample(store: Store, data_dir: Path, sample_id: int) -> None:
    """Rows first, then files, then the size: after a crash at any step, the next round finishes the work."""
    sample = update(samples).where(_s.id == sample_id)
    with store.write() as db:
        unlabelled = update(particles).where(_p.sample_id == sample_id, _p.corrected_label.is_(None))
        db.execute(unlabelled.values(image=None, embedding=None))
        db.execute(sample.values(images_dropped=True))
        kept = {image_path(data_dir, name) for name in sample_images(db, sample_id).values()}
        folder = image_path(data_dir, _sample_folder(db, sample_id))
    for path in set(folder.glob("*")) - kept:
        path.unlink()
    for emptied in (folder, folder.parent):
        if emptied.is_dir() and not any(emptied.iterdir()):
            emptied.rmdir()
    with store.write() as db:
        db.execute(sample.values(image_bytes=0))
