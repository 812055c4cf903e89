"""`pollenmon compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.selection import Resolution, Taxa, Zone
from pollenmon.api.cli.options.series import End, SeriesName, Start, StationName, open_series
from pollenmon.api.cli.output import print_json, print_table
from pollenmon.api.cli.user import user_name

if TYPE_CHECKING:
    from pollenmon.monitor.exchange.comparing import Comparison

app = typer.Typer()


def _print(comparison: "Comparison") -> None:
    rows = []
    for each in comparison.taxa:
        figures = (each.r_squared, each.kendall_tau, each.scaling_factor, each.off_season_noise)
        rows.append([each.taxon, each.pairs, *(None if figure is None else f"{figure:.2f}" for figure in figures)])
    title = f"{comparison.series} against {' and '.join(comparison.references)}, {comparison.resolution}"
    columns = ["Taxon", "Pairs", "R²", "Kendall's tau", "Scaling factor", "Off-season /m³"]
    print_table(columns, rows, title + " (simulated)" * comparison.simulated)


@app.command(rich_help_panel="Data")
def compare(
    reference: Annotated[list[str], typer.Option(help="An imported series. Repeat it for the mean of several.")],
    taxon: Taxa = None,
    resolution: Resolution = "1d",
    start: Start = None,
    end: End = None,
    zone: Zone = None,
    plot: Annotated[Path | None, typer.Option(help="Draw it, as .png, .svg or .pdf.")] = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Correct each --taxon to the reference's total.")] = False,
    since: Annotated[str | None, typer.Option(help="When the adopted factors begin. By default, now.")] = None,
    series: SeriesName = None,
    station: StationName = None,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Compare the instrument with a reference series: R², Kendall's tau, scaling factor and off-season noise."""
    from pollenmon.files import atomic_path
    from pollenmon.monitor.exchange import comparing

    request, adopted = comparing.ComparisonRequest(reference, taxon, resolution, start, end, zone), []
    with open_series(config, station, series) as (_, db, found):
        pairs = comparing.pair(db, found, request)
    if plot:
        from pollenmon.monitor.exchange.comparison_plot import comparison_picture

        with atomic_path(plot) as partial:
            partial.write_bytes(comparison_picture(pairs, plot.suffix[1:].lower()))
    if adopt:
        with open_series(config, station, series, write=True) as (local, db, found):
            adopted = comparing.adopt(db, found, request, since, by=user_name(), now=local.clock.now())
    if json:
        print_json(asdict(pairs.summary()) | {"adopted": adopted})
        return
    _print(pairs.summary())
    for factor in adopted:
        typer.echo(
            f"Correction {factor.id}: {factor.taxon} × {factor.value:.3f} from {factor.start:%Y-%m-%d %H:%M} UTC"
        )
