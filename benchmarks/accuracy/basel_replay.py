"""Basel's birch peak of 2023, through the mock, the daemon and the API. Its figures are simulated.

python -m benchmarks.accuracy.basel_replay widefield
"""

import argparse
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from benchmarks.data import DATA_FOLDER
from benchmarks.field_models import field_model
from pollenmon.drivers.mock.specimen.air import Replay
from pollenmon.monitor.exchange.imports.readings import read_concentrations
from pollenmon.monitor.store.files.models import save_model
from tests.monitor.station.harness import running_station

PEAK = datetime(2023, 4, 9, 15, tzinfo=UTC)
"""The start of the 72 hours with the most birch that begin with a 3-hour interval."""
STATIONS = {"small": {"side_um": 1100, "bank": 128}, "reference": {"side_um": 4000, "bank": None}}
"""The small one has the reference station's microscope and density of deposit, with less of both area and air."""


def basel_air():
    (values,) = read_concentrations(DATA_FOLDER / "series" / "basel-hourly-2023.csv").sites.values()
    by_taxon = dict(zip(values.taxa, values.concentration.T, strict=True))
    return Replay(values.start_us // 10**6, values.end_us // 10**6, by_taxon)


def tables(options, folder):
    side_um, bank = STATIONS[options.station].values()
    flow_l_min = 10 * (side_um / 4000) ** 2
    z_step_um = {"widefield": 0.8, "confocal": 0.4}[options.modality]
    save_model(folder / "model.npz", field_model(options.modality))
    microscope = {
        "driver": "mock",
        "seed": options.seed,
        "modality": options.modality,
        "z_step_um": z_step_um,
        "bank": bank,
        "layout": {"deposit_size_um": (side_um, side_um)},
        "air": {"replay": "air.npz"},
    }
    return {
        "microscope": microscope,
        "trap": {"driver": "mock", "flow_l_min": flow_l_min},
        "sampling": {"flow_l_min": flow_l_min},
        "recognition": {"model": "model.npz"},
        "clock": {"start": options.start},
    }


def interval(item):
    return datetime.fromisoformat(item["start"]), datetime.fromisoformat(item["end"])


def report_taxon(station, air, taxon):
    items = station.get("/api/v1/concentrations", taxon=taxon, resolution="3h")["items"]
    found = np.array([item["concentration"] for item in items], dtype=float)
    true = np.array([air.grains_m3(*interval(item))[taxon] for item in items])
    # Against the line of identity, so that a bias counts too.
    r_squared = 1 - np.sum((found - true) ** 2) / np.sum((true - true.mean()) ** 2) if len(true) > 1 else np.nan
    hours = [hour for hour in station.values(taxon) if hour["count"]]
    error = np.sqrt(sum(hour["concentration"] ** 2 / hour["count"] for hour in hours)) / 3 / true.sum()
    print(
        f"{taxon}: R² {r_squared:.3f} over {len(items)} intervals of 3 h; total {found.sum() / true.sum() - 1:+.1%} "
        f"(counting error ±{error:.1%}); {sum(hour['count'] for hour in hours)} grains"
    )


def replay(options, folder):
    air = basel_air()
    air.save(folder / "air.npz")
    latencies_s, real_s = [], []
    with running_station(folder, base=tables(options, folder)) as station:
        for hour in track(range(1, options.hours + 1), "Hours", console=Console(stderr=True)):
            end, began = options.start + timedelta(hours=hour), time.monotonic()
            station.run_until(end)
            real_s.append(time.monotonic() - began)
            latencies_s.append((station.clock.now() - end).total_seconds())
        samples = station.values("betula")
        print(f"Simulated, {options.modality}, {options.station} station, seed {options.seed}")
        for taxon in ("betula", "fraxinus"):
            report_taxon(station, air, taxon)
    gaps = sum(one["end"] != other["start"] for one, other in pairwise(samples))
    final = sum(not sample["provisional"] and sample["concentration"] is not None for sample in samples)
    flags = Counter(flag for sample in samples for flag in sample["flags"])
    print(f"{final} of {options.hours} hours final with a value; {gaps} gaps; flags {dict(flags)}")
    print(f"The latest was final {max(latencies_s) / 60:.1f} simulated minutes after its end")
    print(f"Rendering and recognition, during which the clock stands, took up to {max(real_s):.0f} s for an hour")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modality", choices=("widefield", "confocal"))
    parser.add_argument("--station", choices=STATIONS, default="small")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=datetime.fromisoformat, default=PEAK)
    parser.add_argument("--hours", type=int, default=72)
    with tempfile.TemporaryDirectory() as scratch:
        replay(parser.parse_args(), Path(scratch))
