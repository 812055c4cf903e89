"""Samples and series with known contents. One field of a default sample stands for 0.1 m³ of air."""

from datetime import UTC, datetime, timedelta

import numpy as np

from pollenmon.monitor.aerobiology.intervals import HOUR_US, to_us
from pollenmon.monitor.aerobiology.values import Values, counted_cells
from pollenmon.monitor.analysis.field import FieldResult, Particle
from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.recognition.verdict import Verdict
from pollenmon.monitor.store.measurements import results, samples
from pollenmon.monitor.store.measurements.images import save_images
from pollenmon.monitor.store.settings import MeasurementSettings
from pollenmon.monitor.store.values.publishing import publish
from pollenmon.monitor.store.values.reading import Selection, read_page
from pollenmon.monitor.store.values.series import find_series, series_to_show
from pollenmon.monitor.store.values.stations import StationFacts, register_station
from pollenmon.stack import Stack
from pollenmon.taxa import UNCLASSIFIED, UNKNOWN, sums_of

START = datetime(2024, 4, 8, tzinfo=UTC)
HOUR = timedelta(hours=1)
TAXA = ("alnus", "betula", "poaceae")
MODEL = "model-a"
CROP = Stack(np.arange(4 * 8 * 8, dtype=np.uint16).reshape(4, 8, 8), (1.0, 0.5, 0.5))


def add_station(store, code="station", timezone="UTC", simulated=False, **measurement):
    facts = StationFacts(code, timezone=timezone, simulated=simulated, measurement=MeasurementSettings(**measurement))
    with store.write() as db:
        return register_station(db, facts)


def particle(label, place=0, confidence=0.99):
    """Anything but "debris" is like pollen."""
    y, x, is_pollen = 10.0 + place // 40 * 20, 10.0 + place % 40 * 20, label not in ("debris", UNKNOWN)
    guess, embedding = "betula" if label == UNKNOWN else label, np.ones(4, np.float32)
    verdict = Verdict(label, guess, confidence, label, {guess: confidence}, is_pollen, None, 0.5, "3d", True, embedding)
    verdict = None if label == UNCLASSIFIED else verdict
    bounds = Rectangle(y - 9, x - 9, y + 9, x + 9)
    return Particle((10.0, y, x), 18.0, bounds, label, label != "debris", CROP, verdict, embedding)


def field_result(counts, model=MODEL, confidence=0.99, coverage=0.01):
    """A field of 1 mm² with this many particles of each label."""
    labels = [label for label, count in counts.items() for _ in range(count)]
    found = tuple(particle(label, place, confidence) for place, label in enumerate(labels))
    frame = Rectangle(0.0, 0.0, 1000.0, 1000.0)
    return FieldResult(frame.grown(30), frame, False, coverage, found, np.zeros((16, 16), np.uint8), False, model)


def add_sample(
    store, station_id, start, *fields, length=HOUR, taxa=TAXA, finish=True, flags=(), simulated=False, data_dir=None
):
    """Each field is a FieldResult, or counts by label. With `data_dir`, images are saved. Gives the sample's id."""
    with store.write() as db:
        facts = (start.isoformat(), start, start + length, 0.6, 6.0)
        sample = samples.start_sample(db, station_id, *facts, simulated=simulated, flags=flags)
    for number, field in enumerate(fields):
        result = field if isinstance(field, FieldResult) else field_result(field)
        saved = data_dir and save_images(store, data_dir, sample.id, number, result, 20)
        with store.write() as db:
            results.record_field(db, sample.id, number, result, taxa, saved)
    if finish:
        with store.write() as db:
            samples.finish_sample(db, sample.id, start + length + HOUR / 4)
    return sample.id


def fill_hours(store, station, start, hours, taxa=TAXA, seed=0):
    """Publish random hourly counts quickly, without samples or particles behind them."""
    random = np.random.default_rng(seed)
    for first in range(0, hours, 2400):
        size = min(2400, hours - first)
        start_us = to_us(start) + (first + np.arange(size)) * HOUR_US
        volume = random.uniform(0.05, 0.4, size)
        counts = random.poisson(random.lognormal(2, 1.5, (size, len(taxa))) * volume[:, None]).astype(float)
        cells = counted_cells(counts, volume, np.ones_like(counts))
        facts = (volume, np.zeros(size, bool), [()] * size, [(MODEL,)] * size)
        values = Values(start_us, start_us + HOUR_US, list(taxa), cells, *facts)
        with store.write() as db:
            publish(db, find_series(db, station).id, values.with_sums(sums_of(taxa)))


def read(store, resolution="sample", taxa=("betula",), station="station", series=None, **selection):
    with store.read() as db:
        return read_page(db, series_to_show(db, station, series), Selection(resolution, taxa, **selection), 100_000)[0]
