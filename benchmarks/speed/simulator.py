"""What the simulator costs, against the time that the hardware it stands for would take."""

from datetime import UTC, datetime, timedelta

from benchmarks.timing import Row, cpu_seconds, print_rows
from pollenmon.clock import ManualClock
from pollenmon.drivers.microscope import Window, ZRange
from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.drivers.registry import open_microscope
from pollenmon.drivers.trap import Deposit
from pollenmon.stack import Modality

_START = datetime(2026, 4, 15, 12, tzinfo=UTC)


def _grain_row(modality: Modality) -> Row:
    imaging, clock = Imaging(modality), ManualClock(_START)
    open_microscope("mock", {"modality": modality}, clock).stack(ZRange(0, 0.4, 85), Window(0, 0, 85, 85))
    render_particle("salix", 0, imaging)
    seconds = cpu_seconds(lambda: [render_particle(taxon, 1, imaging) for taxon in PAPER_TAXA], 2) / len(PAPER_TAXA)
    faster = (clock.now() - _START).total_seconds() / seconds
    measured = f"{seconds * 1000:.0f} ms, {faster:.0f}× as fast as the microscope"
    return Row(f"Simulating a {modality} grain at 0.4 µm, mean of 26 taxa", measured, "")


def _survey_row() -> Row:
    microscope = open_microscope("mock", {}, ManualClock(_START))
    microscope.load(Deposit(_START, _START + timedelta(hours=1), 0.6))
    new, again = cpu_seconds(microscope.snap, 1), cpu_seconds(microscope.snap)
    measured = f"{new * 1000:.0f} ms; {new / again:.0f}× as fast once its particles are in the bank"
    return Row("Simulating a survey of 1024×1024 pixels in the birch season", measured, "")


def measure() -> list[Row]:
    return [_grain_row("confocal"), _grain_row("widefield"), _survey_row()]


if __name__ == "__main__":
    print_rows(measure())
