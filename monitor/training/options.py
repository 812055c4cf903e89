"""What a user can say about training."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.describe import Method
from pollenmon.monitor.stacks.reading import AS_RECORDED, ReadOptions
from pollenmon.stack import Modality, Stack


@dataclass(frozen=True)
class TrainOptions:
    method: Method = "default"
    modality: Modality | None = None
    """By default what the files say, or else confocal."""
    not_pollen: Collection[str] = ()
    groups: Mapping[str, Collection[str]] = field(default_factory=dict)
    psf: Stack | None = None
    """A measured point spread function, for widefield stacks."""
    pores: Mapping[str, NDArray[Any]] | None = None
    """The arrays of a landmark filter, which the model carries along."""
    reading: ReadOptions = AS_RECORDED
