"""One verdict, the start of `classify`, and how a classifier's fit grows with its examples."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, cpu_seconds, print_rows, wall_seconds
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.recognition.classifiers.common import Labelled
from pollenmon.monitor.recognition.classifiers.discriminant_fit import tune
from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model

LIBRARIES = (
    "import numpy, scipy.ndimage, scipy.special, scipy.fft, tifffile, typer, orjson, numba;"
    "from numba.core.registry import cpu_target; cpu_target.target_context.refresh()"
)
"""numba imports most of itself only when a first kernel is loaded."""


def verdict_rows() -> list[Row]:
    model, rows = load_model(DEMO_MODEL), []
    for kind, name, limit_ms in (
        ("betula", "a 25 µm grain", 40),
        ("secale", "a 55 µm grain", 0),
        ("speck", "a speck", 0),
    ):
        work = partial(model.judge, render_particle(kind, 1, Imaging()).stack)
        work()
        ms = 1e3 * cpu_seconds(work, 10)
        target, met = (f"≤ {limit_ms} ms", ms <= limit_ms) if limit_ms else ("", None)
        rows.append(Row(f"From crop to verdict, {name} at 0.4 µm (simulated)", f"{ms:.1f} ms", target, met))
    return rows


def start_row() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        grain = Path(folder, "grain.ome.tif")
        write_stack(grain, render_particle("betula", 1).stack)
        ours = wall_seconds("-m", "pollenmon", "classify", grain, "--model", DEMO_MODEL, "--json")
    ratio = ours / wall_seconds("-c", LIBRARIES)
    return Row("`classify` of one grain", f"{ours:.2f} s, {ratio:.2f}× importing its libraries", "≤ 1.5×", ratio <= 1.5)


def fit_seconds(each: int) -> float:
    """Three classes of 800 random features that differ in spread."""
    classes = np.repeat(np.arange(3), each)
    features = np.random.default_rng(each).standard_normal((len(classes), 800), np.float32)
    features *= (1 + classes[:, None] / 4).astype(np.float32)
    data = Labelled(features, classes, np.arange(len(classes)))
    return cpu_seconds(lambda: tune(data).fit(data), 1)


def measure() -> list[Row]:
    small, large = fit_seconds(5_000), fit_seconds(50_000)
    growth = f"{large:.0f} s, {large / small:.1f}× a tenth of them"
    scaling = Row("Fitting 3 classes of 50,000 random examples", growth, "≤ 10×", large <= 10 * small)
    return [*verdict_rows(), start_row(), scaling]


if __name__ == "__main__":
    print_rows(measure())
