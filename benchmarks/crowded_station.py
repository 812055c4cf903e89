"""Made-up SQLite stations. The one with a year of hourly samples and five million particles is kept between runs."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from sqlalchemy import insert, text
from sqlalchemy.schema import CreateIndex, CreateTable

from benchmarks.data import CACHE_FOLDER
from benchmarks.stations import configure
from pollenmon.clock import ManualClock
from pollenmon.drivers.mock.specimen.morphology import TAXA
from pollenmon.drivers.mock.specimen.render import Imaging, render_field
from pollenmon.files import sync
from pollenmon.monitor.analysis.analyse import analyse_field
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.learning.audits import draw_audit
from pollenmon.monitor.learning.labelling import label_particles
from pollenmon.monitor.station.context import open_station
from pollenmon.monitor.station.control.models import activate_model, install_model
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model
from pollenmon.monitor.store.measurements import samples as sample_store
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.measurements.images import save_images
from pollenmon.monitor.store.measurements.results import record_field
from pollenmon.monitor.store.operation.health import SLOT_S, slot_of
from pollenmon.monitor.store.tables import all_tables
from pollenmon.monitor.store.tables.measurements import particles, samples
from pollenmon.monitor.store.tables.operation import readings

SAMPLES, PER_SAMPLE = 8700, 575
START, HOUR = datetime(2023, 1, 1, tzinfo=UTC), timedelta(hours=1)
NOW = START + (SAMPLES + 1) * HOUR

# Of a sample's particles a quarter are pollen, 2 % unknown and 3 % debris with an image. One in 250 is labelled.
_PARTICLES = """
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < :count),
taxon(place, name) AS MATERIALIZED (SELECT key, value FROM json_each(:taxa))
INSERT INTO particles (station_id, sample_id, field_id, z_um, y_um, x_um, diameter_um, pollen_like, label,
    best_guess, confidence, view, model_id, corrected_label, image, image_weight, embedding)
SELECT :station, f.sample_id, f.id, 10, i % 24 * 40, i / 24 * 40, 22, i % 100 < 27,
    CASE WHEN i % 100 < 25 THEN name WHEN i % 100 < 27 THEN 'unknown' ELSE 'debris' END,
    name, 1 - (i * 7919 + f.id * 104729) % 100003 / 200006.0, '3d', :model,
    CASE WHEN i % 250 = 1 AND i < 500 THEN name END, CASE WHEN i % 100 < 30 THEN :image END,
    CASE WHEN i % 100 < 27 THEN 1.0 WHEN i % 100 < 30 THEN 24.3 END,
    CASE WHEN i % 100 IN (25, 26) THEN substr(:noise, 1 + 4 * ((i * 31 + f.id * 577) % 8000), 128) END
FROM fields f CROSS JOIN n CROSS JOIN taxon ON place = i % json_array_length(:taxa) WHERE f.id > 1
"""
_FIELDS = """
INSERT INTO fields (sample_id, number, top_um, left_um, bottom_um, right_um, positioned, coverage, model_id)
SELECT id, 0, 0, 0, 1000, 1000, 0, 0.01, :model FROM samples WHERE id > 1
"""


def _newest_sample(station, model):
    """One rendered and recognised field, whose first image every other particle shares."""
    stack, _ = render_field(["betula"] * 4, 0, (None, 512, 512), Imaging())
    result = analyse_field(Field(stacks=(stack,)), model)
    with station.store.write() as db:
        sample = sample_store.start_sample(db, station.id, "newest", NOW - HOUR, NOW, 0.6, 0.1, simulated=True)
    saved = save_images(station.store, station.data_dir, sample.id, 0, result, 20)
    with station.store.write() as db:
        record_field(db, sample.id, 0, result, taxa_of(model), saved)
        sample_store.finish_sample(db, sample.id, NOW)
    return sample, next(iter(saved.values())).name


def _sample_rows(station, series_id, model, hours):
    counts = np.random.default_rng(0).poisson(5, (hours, len(TAXA))).tolist()
    place = {"station_id": station.id, "series_id": series_id, "flags": [], "models": [model.id], "image_bytes": 1}
    air = {"air_volume_m3": 0.6, "deposit_area_mm2": 6, "collection_efficiency": 1, "framed_area_mm2": 1}
    for hour, own in enumerate(counts, SAMPLES - hours):
        times = {"start": START + hour * HOUR, "end": START + (hour + 1) * HOUR, "finished_at": NOW}
        yield place | air | times | {"key": str(hour), "counts": dict(zip(TAXA, own, strict=True))}


def _fill(station, hours):
    model = load_model(DEMO_MODEL)
    activate_model(station, install_model(station, model), "benchmark")
    sample, image = _newest_sample(station, model)
    noise = np.random.default_rng(0).normal(size=8100).astype("<f4").tobytes()
    facts = {"station": station.id, "model": model.id, "image": image, "noise": noise, "count": PER_SAMPLE}
    values = dict.fromkeys(["flow_l_min", "lamp", "focus", "unknown_share", "latency_s", "queued_fields"], 1.0)
    slots = range(slot_of(NOW) - 31 * 86400 // SLOT_S, slot_of(NOW))
    with station.store.write() as db:
        db.execute(insert(samples), list(_sample_rows(station, sample.series_id, model, hours)))
        db.execute(insert(readings), [{"station_id": station.id, "slot": slot, "values": values} for slot in slots])
        db.execute(text(_FIELDS), facts)
        for index in particles.indexes:
            index.drop(db)
        db.execute(text(_PARTICLES), facts | {"taxa": str(list(taxa_of(model))).replace("'", '"')})
        for index in particles.indexes:
            index.create(db)
        republish(db, range(2, hours + 2), "volume")
    label_particles(station, draw_audit(station, 2000, 7, "benchmark", seed=0)[:1900], None, "benchmark")


def made_up_station(folder: Path, hours: int) -> Path:
    """The configuration of a station with this many hourly samples before `NOW`."""
    config = configure(folder)
    with open_station(config, ManualClock(NOW)) as station:
        _fill(station, hours)
    return config


@contextmanager
def crowded_station() -> Iterator[Path]:
    """The configuration of a copy, free to be changed. The original is made again for new tables or a new model."""
    tables = all_tables().sorted_tables
    schema = [*map(CreateTable, tables), *(CreateIndex(index) for table in tables for index in table.indexes)]
    recipe = "".join(sorted(map(str, schema))).encode() + DEMO_MODEL.read_bytes() + Path(__file__).read_bytes()
    folder = CACHE_FOLDER / "crowded-station"
    if not (made := folder / hashlib.sha256(recipe).hexdigest()).exists():
        shutil.rmtree(folder, ignore_errors=True)
        made_up_station(folder, SAMPLES)
        made.touch()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "station"))
        sync(copy / "data" / "pollenmon.sqlite")  # Or the first commit would wait for all of it.
        yield copy / "station.toml"
