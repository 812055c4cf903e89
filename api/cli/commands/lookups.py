"""`taxa`, `stations`, `samples` and `grains`: the routes of the same names."""

from typing import Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.series import End, SeriesName, Start, StationName, open_series, title_of
from pollenmon.api.cli.output import print_json, print_table

app = typer.Typer()

Limit = Annotated[int, typer.Option(min=1, max=100_000, help="How many of the newest to list.")]


@app.command(rich_help_panel="Data")
def taxa(
    config: Config = DEFAULT_CONFIG, station: StationName = None, series: SeriesName = None, json: Json = False
) -> None:
    """List the taxa with their ids, groups and load thresholds."""
    from pollenmon.monitor.store.values.listings import list_taxa

    with open_series(config, station, series) as (_, _, found):
        listed = list_taxa(found)
    if json:
        print_json(listed)
        return
    rows = []
    for taxon in listed.items:
        limits = ", ".join(f"{level} {limit:g}" for level, limit in (taxon.thresholds or {}).items())
        rows.append([taxon.id, taxon.english, "yes" if taxon.reported else "no", " ".join(taxon.groups), limits])
    print_table(["id", "English", "reported", "groups", f"levels begin at ({listed.level_scheme})"], rows)


@app.command(rich_help_panel="Data")
def stations(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """List the database's stations and their series."""
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.values.listings import describe_stations

    with open_station(config) as local, local.store.read() as db:
        listed = describe_stations(db)
    if json:
        print_json({"items": listed})
        return
    rows = []
    for station in listed:
        for one in station.series:
            marks = {
                "default": one.name == station.default_series,
                "imported": one.imported,
                "simulated": one.simulated,
            }
            kind = " ".join(mark for mark in marks if marks[mark])
            rows.append([station.id, station.name, one.name, kind, one.start, one.end, len(one.taxa)])
    print_table(["station", "name", "series", "kind", "start", "end", "taxa"], rows)


@app.command(rich_help_panel="Data")
def samples(
    start: Start = None,
    end: End = None,
    limit: Limit = 100,
    config: Config = DEFAULT_CONFIG,
    station: StationName = None,
    series: SeriesName = None,
    json: Json = False,
) -> None:
    """List samples with their volumes and counts, newest first."""
    from pollenmon.monitor.store.measurements.listings import list_samples
    from pollenmon.monitor.store.values.pages import parse_period

    with open_series(config, station, series) as (_, db, found):
        listed = list_samples(db, found, *parse_period(start, end, found.day), limit)
    if json:
        print_json({"items": listed})
        return
    rows = []
    for one in listed:
        volumes = [f"{one.air_volume_m3:.3g}", f"{one.analysed_volume_m3:.3g}"]
        counts = [sum(one.counts.values()) if one.counts else None, one.unknown_pollen_like]
        state = "provisional" if one.provisional else "valid" if one.valid else "null"
        rows.append([one.id, one.start, *volumes, one.fields, *counts, state, " ".join(one.flags)])
    columns = ["id", "start", "air m³", "analysed m³", "fields", "grains", "unknown", "state", "flags"]
    print_table(columns, rows, title_of(found))


@app.command(rich_help_panel="Data")
def grains(
    sample: Annotated[int | None, typer.Option(min=1, max=2**63 - 1, help="A sample's id.")] = None,
    taxon: Annotated[str | None, typer.Option(help="A taxon, another class, or unknown.")] = None,
    limit: Limit = 100,
    config: Config = DEFAULT_CONFIG,
    station: StationName = None,
    json: Json = False,
) -> None:
    """List particles with their verdicts, newest first."""
    from pollenmon.monitor.store.measurements.listings import list_grains

    with open_series(config, station, None) as (_, db, found):
        listed = list_grains(db, found.station_id, sample_id=sample, label=taxon, limit=limit)
    if json:
        print_json({"items": listed})
        return
    rows = []
    for one in listed:
        confidence, source = one.confidence and f"{one.confidence:.2f}", "person" if one.corrected_label else one.model
        mark = "simulated" if one.simulated else ""
        rows.append([one.id, one.sample_id, one.label, source, confidence, f"{one.diameter_um:.1f}", mark])
    print_table(["id", "sample", "label", "by", "confidence", "µm", ""], rows)
