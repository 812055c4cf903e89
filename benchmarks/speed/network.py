"""One PostgreSQL server with 50 stations of three months each and one of ten years, all of made-up counts."""

import tempfile
from pathlib import Path

from benchmarks.servers import requests_per_second, serving
from benchmarks.speed.series import AS_FAST, CURRENT, TEN_YEARS, filled_station
from benchmarks.timing import Row, print_rows
from tests.api.rest.serving import client_for
from tests.monitor.store.databases import postgres_server
from tests.monitor.store.filling import START
from tests.monitor.store.plans import recorded_queries, table_scans, use_station

STATIONS, THREE_MONTHS = 50, 92 * 24
SMALL_TABLE = 200
"""PostgreSQL rightly reads a table of a page or two whole. The tests show that those queries have an index too."""

# A sample, a field and a particle for each published hour, so that the planner meets long tables everywhere.
_FACTS = [
    """INSERT INTO samples (station_id, series_id, key, start, "end", finished_at, air_volume_m3, deposit_area_mm2,
        collection_efficiency, own_efficiency, flags, target_reached, failed_fields, image_bytes, images_dropped,
        fields, framed_area_mm2, analysed_area_mm2, analysed_volume_m3, counts, others, pollen_like,
        unknown_pollen_like, valid, tally_flags, models)
    SELECT station_id, series_id, start_us, start_us, end_us, end_us, 0.6, 16, 1, false, '[]', false, 0, 0, false,
        1, 1, 1, 0.1, '{}', '{}', 1, 0, true, '[]', '[]'
    FROM published JOIN series ON series.id = series_id WHERE grid = 'sample' ORDER BY start_us""",
    """INSERT INTO fields (sample_id, number, top_um, left_um, bottom_um, right_um, positioned, coverage)
    SELECT id, 0, 0, 0, 1000, 1000, false, 0 FROM samples""",
    """INSERT INTO particles (station_id, sample_id, field_id, z_um, y_um, x_um, diameter_um, pollen_like, label,
        confidence)
    SELECT station_id, sample_id, fields.id, 0, 0, 0, 20, true,
        (ARRAY['betula', 'alnus', 'debris'])[mod(fields.id, 3) + 1], 1
    FROM fields JOIN samples ON samples.id = sample_id ORDER BY fields.id""",
    "ANALYZE",
]


def _scans(folder: Path, url: str) -> Row:
    with client_for(folder, url, station={"timezone": "Europe/Zurich"}) as client:
        store = client.station.store
        with store.write() as db:
            for statement in _FACTS:
                db.exec_driver_sql(statement)
            long = set(db.exec_driver_sql(f"SELECT relname FROM pg_class WHERE reltuples > {SMALL_TABLE}").scalars())
        with recorded_queries(store) as queries:
            use_station(client, START)
        scanned = [table for table, _ in table_scans(store, queries) if table in long]
    work = f"Queries there that scan a table of over {SMALL_TABLE} rows, in measuring, correcting and reading"
    return Row(work, f"{len(scanned)} of {len(queries)} {' '.join(scanned)}".strip(), "none", not scanned)


def measure() -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as name,
        postgres_server() as server,
        server.database() as alone_url,
        server.database() as shared_url,
    ):
        alone = filled_station(Path(name, "alone"), THREE_MONTHS, database_url=alone_url)
        for number in range(STATIONS):
            filled_station(Path(name, str(number)), THREE_MONTHS, f"station-{number}", shared_url)
        shared = filled_station(Path(name, "shared"), TEN_YEARS, database_url=shared_url)
        scans = _scans(shared.parent, shared_url)
        with serving(alone) as one, serving(shared) as many:
            targets = [(one, CURRENT), (many, CURRENT), (many, f"{CURRENT}?station=station-25")]
            single, *rates = requests_per_second(targets)
    work = "`/current` on PostgreSQL with 50 stations of three months and one of ten years, against one station"
    ratio = min(rates) / single
    return [Row(work, f"{ratio:.2f}× ({min(rates):.0f} requests/s)", "as fast", ratio >= AS_FAST), scans]


if __name__ == "__main__":
    print_rows(measure())
