"""An online pollen monitor."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pollenmon.monitor.recognition.invariants import gray_scale_invariants
    from pollenmon.monitor.recognition.landmarks.filter import BesselFilter

__all__ = ["BesselFilter", "gray_scale_invariants"]

# Loaded on first use, so that commands that need no numba do not import it.
_HOMES = {
    "BesselFilter": "pollenmon.monitor.recognition.landmarks.filter",
    "gray_scale_invariants": "pollenmon.monitor.recognition.invariants",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pollenmon' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
