"""A picture of a comparison: for each taxon, both series over time and one against the other."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.comparison import Agreement
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.exchange.comparing import Pairs
from pollenmon.taxa import display_name

MAX_TAXA = 40
FORMATS = ("png", "svg", "pdf")
_OURS, _THEIRS = "#0072b2", "#d55e00"


def _scatter(axes: Axes, measured: Floats, reference: Floats, result: Agreement) -> None:
    top = 1.05 * np.nanmax([*measured, *reference, 1.0])
    axes.plot([0, top], [0, top], color="0.6", linestyle=":", linewidth=1)
    if result.scaling_factor is not None:
        axes.plot([0, top], [0, top * result.scaling_factor], color=_OURS, linewidth=1)
    axes.plot(reference, measured, ".", color=_OURS, alpha=0.6, rasterized=True)
    figures = {"R²": result.r_squared, "τ": result.kendall_tau, "scaling": result.scaling_factor}
    title = "   ".join(f"{name} {value:.2f}" for name, value in figures.items() if value is not None)
    axes.set(xlim=(0, top), ylim=(0, top), aspect="equal", xlabel="reference, grains/m³")
    axes.set_title(f"{title}   n {result.pairs}", fontsize=9)


def comparison_picture(pairs: Pairs, file_format: str = "png") -> bytes:
    if file_format not in FORMATS or len(pairs.taxa) > MAX_TAXA:
        raise InputError(f"a plot is {', '.join(FORMATS)}, and holds at most {MAX_TAXA} taxa")
    summary, times = pairs.summary(), ((pairs.start_us + pairs.end_us) // 2).astype("datetime64[us]")
    figure = Figure(figsize=(11, 0.4 + 3.2 * len(pairs.taxa)), layout="constrained")
    rows = figure.subplots(len(pairs.taxa), 2, squeeze=False, width_ratios=(2.4, 1))
    references = " and ".join(summary.references)
    for (course, scatter), ours, theirs, result in zip(
        rows, pairs.measured.T, pairs.reference.T, summary.taxa, strict=True
    ):
        lines = course.plot(times, ours, color=_OURS, linewidth=1.2)
        lines += course.plot(times, theirs, color=_THEIRS, linewidth=1.2, linestyle="--")
        course.legend(lines, [f" {summary.series}", f" {references}"], frameon=False, loc="upper right")
        course.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))  # type: ignore[no-untyped-call]
        course.set(ylabel="grains/m³", ylim=(0, None), title=display_name(result.taxon))
        _scatter(scatter, ours, theirs, result)
    figure.suptitle(f"{summary.series} against {references}, {summary.resolution}{', simulated' * summary.simulated}")
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=100)
    return picture.getvalue()
