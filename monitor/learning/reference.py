"""The labelled particles as a reference: for training here, or as a folder to take elsewhere."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pollenmon.errors import ConflictError
from pollenmon.monitor.learning.vocabulary import known_taxa
from pollenmon.monitor.stacks.writing import STACK_SUFFIX, with_notes
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.review import Kept, labelled_counts, labelled_images
from pollenmon.monitor.store.measurements.images import image_path
from pollenmon.monitor.training.reference import CLASSES_FILE
from pollenmon.progress import Progress, no_progress
from pollenmon.taxa import UNKNOWN


@dataclass(frozen=True)
class ReferenceClass:
    label: str
    pollen: bool
    examples: int


def slide_name(station: Station, sample_key: str) -> str:
    """A sample is a slide. A model remembers those that it learnt from, wherever it was trained."""
    return f"{station.code}/{sample_key}"


def exported_name(station: Station, kept: Kept) -> str:
    return f"{station.code}-{kept.id}{STACK_SUFFIX}"


def reference_classes(station: Station) -> list[ReferenceClass]:
    """What a person called unknown is no class."""
    taxa = known_taxa(station)
    with station.store.read() as db:
        counts = labelled_counts(db, station.id)
    return [ReferenceClass(label, label in taxa, count) for label, count in sorted(counts.items()) if label != UNKNOWN]


def reference_images(station: Station) -> list[Kept]:
    """The newest first."""
    with station.store.read() as db:
        labelled = labelled_images(db, station.id)
    folder = station.data_dir
    return [kept for kept in labelled if kept.label != UNKNOWN and image_path(folder, kept.image).is_file()]


def _exportable(station: Station) -> list[Kept]:
    if not (images := reference_images(station)):
        raise ConflictError("the reference is empty: label some particles first")
    return images


def _files(station: Station, images: list[Kept], progress: Progress) -> Iterator[tuple[str, bytes]]:
    not_pollen = sorted({kept.label for kept in images} - known_taxa(station))
    yield CLASSES_FILE, f"not_pollen = {not_pollen}\n".encode()
    for done, kept in enumerate(images, 1):
        content, slide = image_path(station.data_dir, kept.image).read_bytes(), slide_name(station, kept.sample_key)
        yield f"{kept.label}/{exported_name(station, kept)}", with_notes(content, {"slide": slide})
        progress("Exporting", done, len(images))


def export_reference(station: Station, folder: Path, progress: Progress = no_progress) -> int:
    """Gives the number of particles. An earlier export would keep relabelled ones in their old class."""
    if folder.exists() and any(folder.iterdir()):
        raise ConflictError(f"{folder} is not empty: export into a new folder")
    images = _exportable(station)
    for name, content in _files(station, images, progress):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return len(images)


class _Outbox(io.RawIOBase):
    """Cannot seek, so that `zipfile` writes an archive that can be sent as it grows."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, chunk: bytes) -> int:  # type: ignore[override]
        self.chunks.append(chunk)
        return len(chunk)

    def take(self) -> bytes:
        taken, self.chunks = b"".join(self.chunks), []
        return taken


def _zipped(files: Iterator[tuple[str, bytes]]) -> Iterator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for name, content in files:
            archive.writestr(f"reference/{name}", content)
            yield outbox.take()
    yield outbox.take()


def zipped_reference(station: Station) -> Iterator[bytes]:
    """The same folder as a ZIP archive."""
    return _zipped(_files(station, _exportable(station), no_progress))
