"""Means over longer intervals, weighted by time.

Pooling counts over analysed volumes would pull every peak down, since a crowded sample is scanned only in part.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.aerobiology.intervals import HOUR_US, Instants
from pollenmon.monitor.aerobiology.values import CHECKED, LOW_COVERAGE, Cells, Values, null_cells

MIN_COVERAGE = 0.75
_SLACK = 1.1
"""A source may be this much longer than its window, as when a sample is changed a little late."""
_LONGEST_SHARED_US = 12 * HOUR_US
"""A longer source is a day of its own, and is not shared out between two days that begin at another hour."""


def _overlaps(sources: Values, edges: Instants) -> tuple[Instants, Instants, Instants]:
    """Each source and window that overlap, in order of time, and for how long."""
    first = (np.searchsorted(edges, sources.start_us, "right") - 1).clip(min=0)
    spans = (np.searchsorted(edges, sources.end_us).clip(max=len(edges) - 1) - first).clip(min=0)
    source = np.repeat(np.arange(len(sources)), spans)
    window = np.repeat(first - (np.cumsum(spans) - spans), spans) + np.arange(len(source))
    start, end = sources.start_us[source], sources.end_us[source]
    overlap = np.minimum(end, edges[window + 1]) - np.maximum(start, edges[window])
    fine = end - start <= _SLACK * np.diff(edges)[window]
    usable = fine & ((end - start <= _LONGEST_SHARED_US) | (overlap * _SLACK >= end - start))
    return source[usable], window[usable], overlap[usable]


def _mean_cells(parts: Cells, overlap: Instants, firsts: Instants, length_us: Instants, min_coverage: float) -> Cells:
    valid = ~np.isnan(parts["concentration"])
    time = overlap[:, None] * valid
    covered = np.add.reduceat(time, firsts)
    share = time / np.repeat(covered.clip(min=1), np.diff(firsts, append=len(parts)), axis=0)
    coverage = covered / length_us[:, None]
    enough = (coverage >= min_coverage) & (covered > 0)
    terms = {"concentration": share, "raw": share, "variance": share**2, "count": valid, "weight": share}
    cells = null_cells(*covered.shape)
    for term, weight in terms.items():
        combine = np.maximum if term == "weight" else np.add
        cells[term] = np.where(enough, combine.reduceat(np.where(valid, parts[term] * weight, 0), firsts), np.nan)
    cells["coverage"] = coverage
    return cells


def _mean_flags(flags: list[tuple[str, ...]], used: list[bool], is_null: bool) -> tuple[str, ...]:
    """A mean has the flags of the sources that it holds; a null one has all, for they say why it is null."""
    held = [words for words, is_used in zip(flags, used, strict=True) if is_used or is_null]
    union = set().union(*held)
    if not all(CHECKED in words for words in held):
        union.discard(CHECKED)
    return tuple(sorted(union | {LOW_COVERAGE} if is_null else union))


def _is_null(cells: Cells) -> NDArray[np.bool_]:
    return np.asarray(np.isnan(cells["concentration"]).all(axis=1))


def time_weighted_means(sources: Values, edges: Instants, min_coverage: float = MIN_COVERAGE) -> Values:
    """The mean in each window between `edges` that has a source fine enough for it. Other windows are left out."""
    source, window, overlap = _overlaps(sources, edges)
    windows, firsts = np.unique(window, return_index=True)
    start, end = edges[windows], edges[windows + 1]
    if not len(windows):
        return Values.null(start, end, sources.taxa)
    parts = sources.rows(source)
    cells = _mean_cells(parts.cells, overlap, firsts, end - start, min_coverage)
    used = ~_is_null(parts.cells)
    volume = np.where(used, parts.analysed_volume_m3 * (overlap / (parts.end_us - parts.start_us)), 0)
    groups = [slice(*span) for span in pairwise([*firsts.tolist(), len(parts)])]
    flags, is_used, is_null = list(parts.flags), used.tolist(), _is_null(cells)
    return Values(
        start,
        end,
        sources.taxa,
        cells,
        np.where(is_null, np.nan, np.add.reduceat(volume, firsts)),
        np.logical_or.reduceat(parts.provisional, firsts),
        [_mean_flags(flags[group], is_used[group], null) for group, null in zip(groups, is_null.tolist(), strict=True)],
        [tuple(sorted(set().union(*parts.models[group]))) for group in groups],
    )
