"""What an object's outline alone says about it, before any model looks."""

from dataclasses import dataclass

from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.segmentation.detect import Found


@dataclass(frozen=True)
class SizeRange:
    """Of the objects that are counted."""

    smallest_um: float = 10.0
    largest_um: float = 100.0

    @classmethod
    def of(cls, model: Model | None) -> "SizeRange":
        if model is None or model.smallest_diameter_um is None or model.largest_diameter_um is None:
            return cls()
        return cls(model.smallest_diameter_um, model.largest_diameter_um)

    def could_hold(self, found: Found) -> bool:
        """Generous: it spares only the work on specks and threads."""
        return found.diameter_um >= 0.6 * self.smallest_um and found.width_um >= 0.45 * self.smallest_um

    def is_typical(self, found: Found) -> bool:
        """Within the range, and compact."""
        fits = 0.8 * self.smallest_um <= found.diameter_um and found.length_um <= 1.15 * self.largest_um
        return fits and found.length_um < 1.7 * found.width_um and found.solidity > 0.92
