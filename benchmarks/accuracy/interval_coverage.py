"""How often the 95 % intervals hold the truth, given true verdicts on the mock's unclumped deposits. Simulated.

The order of fields, the end of a scan, the tally, the intervals and the daily means are the station's own. Nothing is
rendered: a field takes 2 s, and on the confocal 40 s more for each grain.

python -m benchmarks.accuracy.interval_coverage
"""

import argparse
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from pollenmon.clock import ManualClock
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.slide import MountedSlide
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.aerobiology.intervals import HOUR_US, to_us
from pollenmon.monitor.aerobiology.means import time_weighted_means
from pollenmon.monitor.aerobiology.values import Values, counted_cells
from pollenmon.monitor.analysis.tally import CountedField, Sighting, TallyFacts, tally
from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.grid import field_positions
from pollenmon.monitor.station.scanning.loop import ScanJob

TAXA = ("betula", "fraxinus", "quercus", "fagus", "corylus", "poaceae")
FRAME_UM = 345.0
STACK_S = {"widefield": 0.0, "confocal": 40.0}
HOUR = timedelta(hours=1)
FIRST_DAY = datetime(2026, 3, 25, tzinfo=UTC)
MANY = 20


def scanned(slide, layout, deposit, modality, key):
    """The tally of one sample."""
    slide.mount(deposit)
    is_grain = np.isin(slide.scatter.kinds, TAXA)
    kinds, places = slide.scatter.kinds[is_grain], slide.scatter.places_um[is_grain]
    clock = ManualClock(deposit.end)
    job = ScanJob(key, deposit, ScanSettings(), None, clock, HOUR.total_seconds(), clock.elapsed_s())
    fields, seen = [], 0
    for y, x in field_positions(layout, (FRAME_UM, FRAME_UM), key):
        if job.is_over(seen, modality):
            break
        inside = np.flatnonzero(np.abs(places - (y, x)).max(axis=1) < FRAME_UM / 2)
        grains = [Sighting((0.0, *places[index]), 22.0, str(kinds[index]), True) for index in inside]
        fields.append(CountedField(Rectangle(y, x, y, x).grown(FRAME_UM / 2), True, 0.0, grains))
        seen += len(grains)
        clock.sleep(2 + STACK_S[modality] * len(grains))
    return tally(fields, TAXA, TallyFacts(deposit.air_volume_m3, layout.deposit_area_mm2))


def one_day(seed, modality):
    """The samples of a spring day, and their true concentrations. The seed also picks the date and thickens the air."""
    air = {"scale": (1, 3, 10)[seed % 3], "debris_m3": 0, "dust_m3": 0}
    settings = MockMicroscopeSettings(seed=seed, clumped_share=0, air=air)
    slide, midnight = MountedSlide(settings), FIRST_DAY + timedelta(days=seed % 40)
    deposits = [Deposit(midnight + hour * HOUR, midnight + (hour + 1) * HOUR, 0.6) for hour in range(24)]
    tallies = [scanned(slide, settings.layout, deposit, modality, f"{seed} {deposit.start}") for deposit in deposits]
    truths = [slide.grains_m3(deposit.start, deposit.end) for deposit in deposits]
    starts = to_us(midnight) + HOUR_US * np.arange(24)
    volumes = np.array([counted.analysed_volume_m3 for counted in tallies])
    counts = np.array([[counted.counts[taxon] for taxon in TAXA] for counted in tallies])
    cells = counted_cells(counts, volumes, np.ones(counts.shape))
    samples = replace(Values.null(starts, starts + HOUR_US, TAXA), cells=cells, analysed_volume_m3=volumes)
    return samples, np.array([[truth[taxon] for taxon in TAXA] for truth in truths])


@dataclass(frozen=True)
class Coverage:
    intervals: int
    share: float
    share_of_many: float
    """Where 20 or more grains are expected."""
    many: int
    bias: float


def _coverage(rows):
    true, expected, value, lower, upper = (np.concatenate(column).ravel() for column in zip(*rows, strict=True))
    present = expected > 0  # An absent taxon is always covered.
    covered, many = (lower <= true) & (true <= upper), expected >= MANY
    return Coverage(
        present.sum(), covered[present].mean(), covered[many].mean(), many.sum(), value.sum() / true.sum() - 1
    )


def coverages(modality, days):
    """Of samples, and of daily means."""
    hourly, daily = [], []
    for seed in range(days):
        samples, true = one_day(seed, modality)
        expected = true * samples.analysed_volume_m3[:, None]
        hourly.append((true, expected, samples.concentration, *samples.bounds))
        mean = time_weighted_means(samples, np.array([samples.start_us[0], samples.end_us[-1]]))
        daily.append((true.mean(axis=0)[None], expected.sum(axis=0)[None], mean.concentration, *mean.bounds))
    return _coverage(hourly), _coverage(daily)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=200)
    days = parser.parse_args().days
    for modality in STACK_S:
        for name, found in zip(("samples", "daily means"), coverages(modality, days), strict=True):
            print(
                f"| Simulated {modality}, {name} | {found.share:.1%} of {found.intervals:,} "
                f"| {found.share_of_many:.1%} of {found.many:,} | {found.bias:+.1%} |",
                flush=True,
            )
