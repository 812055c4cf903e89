"""A model as one file: a NumPy archive of plain arrays, one of which is a JSON header. Nothing is ever unpickled."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.classifiers.discriminant import Discriminant
from pollenmon.monitor.recognition.classifiers.svm import SupportVectorMachines
from pollenmon.monitor.recognition.features.describe import FEATURES_VERSION, Recipe
from pollenmon.monitor.recognition.model import Gallery, Model
from pollenmon.monitor.recognition.part import Part
from pollenmon.monitor.recognition.verdict import ClassInfo
from pollenmon.monitor.store.files.arrays import Arrays, read_arrays, write_arrays
from pollenmon.stack import Stack

FORMAT = "pollenmon model"
FORMAT_VERSION = 1
MAX_MODEL_BYTES = 2**30
DEMO_MODEL = Path(__file__).with_name("demo-model.npz")

_PLAIN = ("id", "method", "modality", "simulated", "smallest_diameter_um", "largest_diameter_um", "provenance")


def _under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _halved(array: NDArray[Any]) -> NDArray[Any]:
    """In half precision, where that loses nothing."""
    small = np.clip(array, -6e4, 6e4).astype(np.float16)
    return small if array.dtype == np.float32 and np.array_equal(small, array) else array


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(np.promote_types(array.dtype, np.float32), copy=False)


def _encode_part(part: Part, name: str, arrays: Arrays) -> dict[str, Any]:
    arrays |= {f"{name}.classifier.{key}": _halved(value) for key, value in vars(part.classifier).items()}
    arrays[f"{name}.gallery"] = part.gallery_embeddings
    if psf := part.recipe.psf:
        arrays[f"{name}.psf"] = psf.voxels
    return {
        "recipe": asdict(replace(part.recipe, psf=None)),
        "psf_voxel_size_um": psf and psf.voxel_size_um,
        "features_version": FEATURES_VERSION[part.recipe.view],
        "labels": part.labels,
        "voxel_size_um": part.voxel_size_um,
        "sure_above": part.sure_above,
    }


def _decode_part(header: dict[str, Any], arrays: Arrays) -> Part:
    recipe = Recipe(**header["recipe"])
    if header["features_version"] != FEATURES_VERSION[recipe.view]:
        raise InputError("the model was trained on the features of another version of pollenmon: train it again")
    if "psf" in arrays:
        recipe = replace(recipe, psf=Stack(arrays["psf"], tuple(header["psf_voxel_size_um"])))
    kind = SupportVectorMachines if recipe.method == "paper" else Discriminant
    size = header["voxel_size_um"] and tuple(header["voxel_size_um"])
    classifier = kind(**{name: _widened(array) for name, array in _under("classifier.", arrays).items()})
    return Part(recipe, tuple(header["labels"]), classifier, size, header["sure_above"], arrays["gallery"])


def _encode(model: Model) -> Arrays:
    arrays: Arrays = {"thumbnails": model.gallery.thumbnails}
    arrays |= {f"pores.{name}": np.asarray(array) for name, array in (model.pores or {}).items()}
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **{name: getattr(model, name) for name in _PLAIN},
        "classes": [asdict(info) for info in model.classes],
        "gallery": {"labels": model.gallery.labels, "names": model.gallery.names},
        "volume": model.volume and _encode_part(model.volume, "volume", arrays),
        "image": model.image and _encode_part(model.image, "image", arrays),
    }
    return {"header": np.array(json.dumps(header).encode()), **arrays}


def _decode(arrays: Arrays) -> Model:
    header = json.loads(arrays["header"].item())
    if header["format"] != FORMAT:
        raise KeyError(header["format"])
    if header["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"the model has format version {header['format_version']}; this pollenmon reads {FORMAT_VERSION}"
        )
    volume, image = (header[n] and _decode_part(header[n], _under(f"{n}.", arrays)) for n in ("volume", "image"))
    return Model(
        **{name: header[name] for name in _PLAIN},
        classes=tuple(ClassInfo(**info) for info in header["classes"]),
        volume=volume,
        image=image,
        pores=_under("pores.", arrays) or None,
        gallery=Gallery(tuple(header["gallery"]["labels"]), tuple(header["gallery"]["names"]), arrays["thumbnails"]),
    )


def identified(model: Model) -> Model:
    """With the id that its content gives, whenever and wherever it was trained."""
    digest = hashlib.sha256()
    for name, array in sorted(_encode(replace(model, id="", provenance={})).items()):
        digest.update(name.encode() + array.tobytes())
    return replace(model, id=digest.hexdigest()[:12])


def save_model(path: Path, model: Model) -> None:
    write_arrays(path, _encode(model))


def load_model(path: Path) -> Model:
    return read_arrays(path, _decode, "model", "train", MAX_MODEL_BYTES)
