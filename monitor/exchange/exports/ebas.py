"""EBAS NASA Ames 1001, the way into AutoPollen and SYLVA: the rows. `ebas_header` writes what stands above them."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pollenmon.errors import ConfigurationError, InputError
from pollenmon.monitor.aerobiology.intervals import DAY_US, from_us, to_us
from pollenmon.monitor.aerobiology.values import CHECKED, VOIDED, Values
from pollenmon.monitor.exchange.exports.ebas_header import MISSING_VALUE, Outline, header
from pollenmon.monitor.exchange.exports.extract import ExportFile, Extract, Members, counting_deviation
from pollenmon.monitor.exchange.exports.settings import EbasSettings

_ABOVE_RANGE, _MISSING = 770, 999
_COVERAGE_LIMITS, _COVERAGE_FLAGS = (0.5, 0.75, 0.9), (390, 392, 394, 0)
_WHY_MISSING = {
    VOIDED: 456,
    "too_little_air": 658,
    "low_volume": 658,
    "flow_off_target": 664,
    **dict.fromkeys(("pump_stopped", "no_slides", "sample_change_failed", "trap_link"), 699),
    **dict.fromkeys(("stage_jam", "camera_lost", "lamp_dead", "focus_lost", "microscope_link"), 699),
}


@lru_cache(maxsize=4096)
def _numflag(flags: tuple[str, ...], coverage_flag: int, missing: bool) -> str:
    """Up to three flags, as the decimals of one number."""
    if missing:
        codes = [_MISSING, *sorted({_WHY_MISSING[flag] for flag in flags if flag in _WHY_MISSING}, reverse=True)]
    else:
        codes = [code for code in (_ABOVE_RANGE * ("overloaded" in flags), coverage_flag) if code]
    return "0." + "".join(map(str, codes[:3])).ljust(9, "0")


def _outline(extract: Extract, members: Members) -> Outline:
    """A first pass over the period, for what the header must say of all of it."""
    stretches, checked = [np.empty((0, 3), np.int64)], set()
    for values in extract.final_sums(members):
        stretches.append(np.stack([values.start_us, values.end_us, values.provisional], axis=1))
        measured = np.flatnonzero(~np.isnan(values.concentration).all(axis=1)).tolist()
        checked |= {CHECKED in values.flags[row] for row in measured}
    intervals = np.concatenate(stretches)
    final = np.flatnonzero(intervals[:, 2] == 0)
    if not len(final):
        raise InputError("an EBAS file cannot be empty, and this period has no final value")
    start, end, _ = intervals[final[0] : final[-1] + 1].T
    steps = np.diff(start) if len(start) > 1 else end - start
    medians = (int(np.median(end - start)), int(np.median(steps)))
    return Outline(from_us(start[0]), from_us(end[-1]), *medians, len(set(steps)) == 1, checked == {True})


def _rows(values: Values, reference_us: int, with_uncertainty: bool) -> bytes:
    missing = np.isnan(values.concentration)
    terms = [values.concentration] + [counting_deviation(values)] * with_uncertainty
    numbers = np.nan_to_num(np.stack(terms, axis=-1), nan=MISSING_VALUE).tolist()
    coverage = np.take(_COVERAGE_FLAGS, np.searchsorted(_COVERAGE_LIMITS, values.coverage, "right")).tolist()
    days = ((np.stack([values.start_us, values.end_us], axis=1) - reference_us) / DAY_US).tolist()
    cell = " %12.3f" * len(terms) + " %s"
    lines = [
        f"{start:12.6f} {end:12.6f}"
        + "".join([cell % (*each, _numflag(flags, flag, null)) for each, flag, null in zip(*row, strict=True)])
        + "\n"
        for (start, end), flags, *row in zip(days, values.flags, numbers, coverage, missing.tolist(), strict=True)
    ]
    return "".join(lines).encode()


def _lines(extract: Extract, settings: EbasSettings, members: Members) -> Iterator[bytes]:
    outline = _outline(extract, members)
    yield header(extract, settings, list(members), outline).encode()
    for values in extract.final_sums(members):
        within = (values.start_us >= to_us(outline.start)) & (values.end_us <= to_us(outline.end))
        yield _rows(values.rows(np.flatnonzero(within)), to_us(outline.reference), not extract.series.imported)


def files(extract: Extract) -> list[ExportFile]:
    if extract.ebas is None:
        required = (name for name, key in EbasSettings.model_fields.items() if key.is_required())
        raise ConfigurationError(f"EBAS needs the table [ebas] in the configuration, with {', '.join(required)}")
    members = extract.members(lambda taxon: taxon.ebas_component, "EBAS", total="pollen_total")
    return [ExportFile(".nas", "text/plain; charset=utf-8", _lines(extract, extract.ebas, members))]
