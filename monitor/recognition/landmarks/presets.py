"""The paper's four filters, set up for stacks as a microscope gives them."""

from typing import Any

from pollenmon.monitor.recognition.landmarks.filter import BesselFilter

_PAPER_ETA_UM = 2.86
# A frequency of zero turns the Bessel kernel into a Gaussian, whose derivatives are the Harmonic filter's basis.
_BASES: dict[str, dict[str, Any]] = {
    "bessel": {"sigma_um": 1.4},
    "harmonic": {"sigma_um": 1.0, "features": (0,), "voting": (0,), "order": 8},
    "bessel-features": {"sigma_um": 1.4, "voting": (0,)},
    "bessel-voting": {"sigma_um": 1.0, "features": (0,)},
}
# Stacks fade with depth, objects differ in brightness, and one labelled object does not show how sizes differ.
_TOLERANT: dict[str, Any] = {"gamma": 0.5, "size_spread": 0.15, "dimmest": 1 / 32, "centring": 3e3}


def preset(basis: str = "bessel", eta_um: float = _PAPER_ETA_UM, **changes: Any) -> BesselFilter:
    """Sigma keeps its published ratio to eta."""
    published = _BASES[basis]
    scaled: dict[str, Any] = {"eta_um": eta_um, "sigma_um": published["sigma_um"] * eta_um / _PAPER_ETA_UM}
    return BesselFilter(**(published | scaled | _TOLERANT | changes))
