"""A camera's field of 1024 × 1024 × 64 voxels: from array to verdicts, and from the spool to the database."""

import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.baselines.pipeline import features_of_objects
from benchmarks.data import CACHE_FOLDER
from benchmarks.field_models import field_model
from benchmarks.timing import ABOUT_TEN, Row, cpu_seconds, peak_bytes, print_rows
from pollenmon.drivers.mock.specimen.debris import draw_debris
from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA
from pollenmon.drivers.mock.specimen.render import Imaging, Slide, render_field
from pollenmon.monitor.analysis.analyse import analyse_field
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.spooling.field_files import read_field
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.store.measurements import images, results, samples
from pollenmon.stack import Modality, Stack

CAMERA_S = 64 / 50


def rendered(grains: int, debris: int, modality: Modality = "confocal") -> Stack:
    """Every particle has its centre in the counting frame, so every one is judged."""
    path = CACHE_FOLDER / f"speed-field-{modality}-{grains}-{debris}.ome.tif"
    if not path.exists():
        rng = np.random.default_rng(grains)
        kinds = [*rng.choice(PAPER_TAXA, grains).tolist(), *draw_debris(rng, debris)]
        imaging = Imaging(modality, (0.8, 0.4, 0.4))
        write_stack(path, render_field(kinds, "speed", (64, 1024, 1024), imaging, slide=Slide(inset_um=45)).stack)
    return read_stack(path)


def analysis_s(stack: Stack, model: Model, repeats: int = 3) -> float:
    return cpu_seconds(partial(analyse_field, Field(stacks=(stack,)), model), repeats)


def ten_grains(model: Model) -> list[Row]:
    stack = rendered(10, 0)
    judged = sum(one.verdict is not None for one in analyse_field(Field(stacks=(stack,)), model).particles)
    ours, baseline = analysis_s(stack, model), cpu_seconds(partial(features_of_objects, stack.voxels), 1)
    memory = 1 + peak_bytes(partial(analyse_field, Field(stacks=(stack,)), model)) / stack.voxels.nbytes
    rate = stack.voxels.size / ours / 1e6
    crowded = analysis_s(rendered(100, 0), model) / ours
    work = f"Simulated field with {judged} grains, array to verdicts"
    return [
        Row(work, f"{ours * 1e3:.0f} ms, {baseline / ours:.0f}× the baseline", "≥ 5×", baseline / ours >= 5),
        Row("The same, as a rate", f"{rate:.0f} million voxels/s", "≥ 100", rate >= 100),
        Row("The same, peak of allocated memory", f"{memory:.2f}× the stack, itself included", "< 3×", memory < 3),
        Row(
            "Ten times the grains, many of which then touch",
            f"{crowded:.1f}× the time",
            "about 10× at most",
            crowded <= ABOUT_TEN,
        ),
    ]


def empty_field(model: Model) -> Row:
    stack = rendered(0, 0)
    ours, floor = analysis_s(stack, model, 7), cpu_seconds(partial(stack.voxels.max, axis=0), 7)
    return Row("Empty field", f"{ours * 1e3:.0f} ms, {ours / floor:.1f}× stack.max(axis=0)", "≤ 5×", ours <= 5 * floor)


def spool_to_commit(model: Model) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        config = parse_configuration({"folder": {}}, Path(folder, "station.toml"))
        spool, start, numbers = Spool(Path(folder, "spool"), 10**10), datetime(2024, 4, 14, tzinfo=UTC), count()
        spool.sample_folder("sample").mkdir(parents=True)
        spool.add_field("sample", 0, Field(stacks=(replace(rendered(10, 90, model.modality), origin_um=None),)))
        with Station(config) as station:
            station_id = station.id
            with station.store.write() as db:
                end = start + timedelta(hours=1)
                sample = samples.start_sample(db, station_id, "sample", start, end, 0.6, 16, simulated=True)

            def work() -> None:
                number, result = next(numbers), analyse_field(read_field(spool.field_path("sample", 0)), model)
                others = config.retention.other_images_per_sample
                saved = images.save_images(station.store, station.data_dir, sample.id, number, result, others)
                with station.store.write() as db:
                    results.record_field(db, sample.id, number, result, taxa_of(model), saved)

            seconds = cpu_seconds(work)
    work_name = f"Simulated {model.modality} field with 10 grains and 90 of debris, spool to commit"
    return Row(work_name, f"{seconds:.2f} s", "< 1.3 s", seconds < CAMERA_S)


def measure() -> list[Row]:
    model = field_model()
    return [
        *ten_grains(model),
        empty_field(model),
        spool_to_commit(model),
        spool_to_commit(field_model("widefield", each=4)),
    ]


if __name__ == "__main__":
    print_rows(measure())
