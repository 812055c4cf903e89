"""How well one series agrees with a reference, on the intervals in which both have a value."""

from dataclasses import dataclass

import numpy as np

from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import DAY_US, Instants

OFF_SEASON_MEAN = 1.0
"""An interval is off season where the reference's mean over the week around it is below this, in grains/m³."""
MIN_PAIRS = 3


@dataclass(frozen=True)
class Agreement:
    """A figure is None where the pairs cannot give it, as when the reference is zero throughout."""

    taxon: str
    pairs: int
    r_squared: float | None
    kendall_tau: float | None
    scaling_factor: float | None
    """The series' total over the reference's."""
    off_season_noise: float | None
    """The series' mean concentration while the reference is off season."""
    off_season_pairs: int


def _week_means(start_us: Instants, values: Floats) -> Floats:
    known = ~np.isnan(values)
    sums, counts = (np.append(0, np.cumsum(terms)) for terms in (np.where(known, values, 0), known))
    first, stop = np.searchsorted(start_us, [start_us - 3.5 * DAY_US, start_us + 3.5 * DAY_US])
    return np.asarray((sums[stop] - sums[first]) / (counts[stop] - counts[first]).clip(min=1))


def agreement(taxon: str, start_us: Instants, measured: Floats, reference: Floats) -> Agreement:
    """Both series are on the intervals that begin at `start_us`, with NaN where they have no value."""
    from scipy.stats import kendalltau

    paired = ~np.isnan(measured + reference)
    ours, theirs = measured[paired], reference[paired]
    varies = len(ours) >= MIN_PAIRS and np.ptp(ours) > 0 and np.ptp(theirs) > 0
    quiet = measured[paired & (_week_means(start_us, reference) < OFF_SEASON_MEAN)]
    return Agreement(
        taxon,
        pairs=len(ours),
        r_squared=float(np.corrcoef(ours, theirs)[0, 1] ** 2) if varies else None,
        kendall_tau=float(kendalltau(ours, theirs).statistic) if varies else None,
        scaling_factor=float(ours.sum() / theirs.sum()) if theirs.sum() > 0 else None,
        off_season_noise=float(quiet.mean()) if len(quiet) else None,
        off_season_pairs=len(quiet),
    )
