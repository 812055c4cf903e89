"""The watched folder, through the running daemon."""

import os
import shutil
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import tifffile

from benchmarks.waiting import wait_until
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, Slide, render_field
from pollenmon.monitor.stacks.sample_facts import read_facts, write_facts
from pollenmon.monitor.stacks.sample_folder import SampleFacts, write_sample_folder
from pollenmon.monitor.station.configuration.folder import FolderSettings
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import open_station
from pollenmon.monitor.station.spooling.field_files import read_field
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.watching.folder import WatchedFolder
from pollenmon.monitor.store.files.models import DEMO_MODEL
from tests.monitor.station.harness import at, running_station

STATION = {
    "folder": {"poll_s": 0, "settle_s": 0, "patience_s": 0},
    "recognition": {"model": str(DEMO_MODEL), "workers": 1},
    "retention": {"min_free_gb": 0.01},
}


@cache
def one_birch_grain():
    imaging, variety = Imaging(voxel_size_um=(0.8, 0.4, 0.4)), Variety(damaged_share=0)
    stack, _ = render_field(["betula"], 1, (None, 448, 448), imaging, variety, Slide(inset_um=70))
    return replace(stack, origin_um=None)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def deliver(folder, hour, fields=1, **more):
    """Written elsewhere and moved in, so that it arrives whole."""
    facts = {"start": at(hour), "end": at(hour + 1), "air_volume_m3": 0.6, "deposit_area_mm2": 0.1} | more
    staged = folder.with_name(f".{folder.name}")
    write_sample_folder(staged, SampleFacts(**facts), [one_birch_grain()] * fields, compress=False)
    return staged.rename(folder)


def cut_short(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])
    return content


def listing(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def final_values(station, how_many):
    def found():
        values = [value for value in station.values() if not value["provisional"]]
        return len(values) >= how_many and values

    return wait_until(found, station.health)


def set_aside(station, cause):
    def said():
        station.daemon.record_health()
        return any(c["code"] == "files_set_aside" and cause in c["message"] for c in station.health()["conditions"])

    wait_until(said, station.health)


def test_each_sample_counts_once_in_any_order_across_restarts_renames_and_copies(tmp_path, inbox):
    deliver(inbox / "later", 2, fields=2)
    with running_station(tmp_path, base=STATION) as station:
        final_values(station, 1)
        deliver(inbox / "2024" / "earlier", 0, collection_efficiency=0.5)
        early, late = final_values(station, 2)
        station.daemon.record_health()
        assert station.get("/api/v1/current")["simulated"]
        assert station.health()["simulated"]
    assert (early["count"], late["count"], late["start"][11:13]) == (1, 2, "12")
    assert early["concentration"] == pytest.approx(2 * late["concentration"])
    shutil.copytree((inbox / "later").rename(inbox / "renamed"), inbox / "renamed copy")
    deliver(inbox / "between", 1)
    before = listing(inbox)
    with running_station(tmp_path, base=STATION) as station:
        assert final_values(station, 3)[::2] == [early, late]
        set_aside(station, "overlaps that of renamed")
    assert listing(inbox) == before


def test_a_file_that_is_still_being_copied_holds_its_sample_back_until_it_is_whole(tmp_path, inbox):
    field = deliver(inbox / "slow", 0, fields=2) / "field-0001.ome.tif"
    content = cut_short(field)
    (deliver(inbox / "unfinished", 1) / "sample.toml").unlink()
    with running_station(tmp_path, {"folder": {"patience_s": 3600}}, base=STATION) as station:
        set_aside(station, "field-0001.ome.tif: the file is truncated")
        assert station.get("/api/v1/samples")["items"] == []
        field.write_bytes(content)
        assert [value["count"] for value in final_values(station, 1)] == [2]
        wait_until(lambda: not list((tmp_path / "data" / "set-aside-reasons").glob("slow*")))


def test_bad_files_are_set_aside_with_the_reason_and_the_rest_is_counted(tmp_path, inbox):
    deliver(inbox / "whole", 0)
    cut_short(deliver(inbox / "damaged", 1, fields=2) / "field-0000.ome.tif")
    (deliver(inbox / "mistyped", 2) / "sample.toml").write_text("start = 2024-04-14T12:00:00")
    before = listing(inbox)
    with running_station(tmp_path, base=STATION) as station:
        whole, damaged = final_values(station, 2)
        set_aside(station, "in 2 of")
    # The lost field leaves the analysed area, so the concentration is not lowered.
    assert (damaged["concentration"], damaged["flags"]) == (pytest.approx(whole["concentration"]), ["files_set_aside"])
    reasons = [path.read_text() for path in sorted((tmp_path / "data" / "set-aside-reasons").glob("*.txt"))]
    assert "truncated" in reasons[0] and "no UTC offset" in reasons[1]
    assert listing(inbox) == before


def rewrite(folder, **changes):
    write_facts(folder, read_facts(folder).model_copy(update=changes))


def test_a_sample_toml_that_is_put_right_revises_its_sample(tmp_path, inbox):
    def published(*expected):
        wait_until(
            lambda: [one["concentration"] for one in station.values()] == pytest.approx(expected), station.values
        )

    folder = deliver(inbox / "sample", 0)
    with running_station(tmp_path, base=STATION) as station:
        first = final_values(station, 1)[0]["concentration"]
        sound = (folder / "sample.toml").read_text()
        (folder / "sample.toml").write_text("a slip")
        set_aside(station, "sample.toml")
        (folder / "sample.toml").write_text(sound.replace("0.6", "1.2"))
        published(first / 2)
        assert "air_volume_m3 is 1.2, and was 0.6" in [
            event["message"].partition(": ")[2] for event in station.events()
        ]
        for channel, expected in ((1, None), (None, first / 2)):
            rewrite(folder, channel=channel)
            published(expected)
        rewrite(folder, end=at(2))
        set_aside(station, "overlaps sample 20240414T100000Z-20240414T110000Z")
    rewrite(folder, start=at(1))
    with running_station(tmp_path, base=STATION) as station:
        published(None, first / 2)
        assert station.values()[0]["flags"] == ["superseded"]
        shutil.rmtree(folder)
        deliver(folder, 2)
        published(None, first / 2, first)


def test_only_the_counted_slide_revises_its_sample(tmp_path, inbox, source):
    folder = deliver(inbox / "sample", 0, collection_efficiency=0.5)
    source()[0].poll()  # It is taken by one run, and made final by the next.
    with running_station(tmp_path, {"station": {"data_dir": "."}}, base=STATION) as station:
        first = final_values(station, 1)[0]["concentration"]
        folder = folder.rename(inbox / "renamed")
        shutil.copy(folder / "field-0000.ome.tif", folder / "late.ome.tif")
        rewrite(folder, collection_efficiency=1.0)  # The default, so its line is gone.
        wait_until(lambda: station.values()[0]["concentration"] == pytest.approx(first / 2), station.values)
        shutil.rmtree(folder)
        deliver(inbox / "misdated", 0, air_volume_m3=6)
        set_aside(station, "counted before, from other files")
        assert station.values()[0]["concentration"] == pytest.approx(first / 2)


def test_a_dead_lamp_is_null_and_a_fault_while_clean_air_is_zero(tmp_path, inbox):
    imagings = (Imaging(voxel_size_um=(0.8, 0.4, 0.4), brightness=brightness) for brightness in (1, 0))
    clean, dark = (render_field([], 2, (20, 448, 448), imaging).stack for imaging in imagings)
    deliver(inbox / "lit", 0)
    for hour, field in ((1, clean), (2, dark)):
        facts = read_facts(inbox / "lit").model_copy(update={"start": at(hour), "end": at(hour + 1)})
        write_sample_folder(inbox / f"then-{hour}", facts, [field], compress=False)
    with running_station(tmp_path, base=STATION) as station:
        _, clean_air, unlit = final_values(station, 3)
        wait_until(lambda: station.daemon.record_health() or "fields_dark" in station.codes())
    assert (clean_air["concentration"], unlit["concentration"]) == (0, None)


def test_a_folder_that_is_not_mounted_is_a_fault_that_clears_by_itself(tmp_path):
    with running_station(tmp_path, base=STATION) as station:
        wait_until(lambda: station.daemon.record_health() or "folder_unreadable" in station.codes())
        deliver(tmp_path / "inbox" / "first", 0)
        assert final_values(station, 1)[0]["count"] == 1


@pytest.fixture
def source(tmp_path):
    """Makes the watcher alone, with no daemon to empty its spool."""
    with open_station(parse_configuration({"station": {"data_dir": "."}}, tmp_path / "station.toml")) as station:

        def made(cap_bytes=1e9, **settings):
            spool = Spool(tmp_path / "spool", cap_bytes)
            spool.tidy()
            settings = FolderSettings(path=tmp_path / "inbox", **STATION["folder"] | settings)
            return WatchedFolder(settings, station, spool), spool

        yield made


def test_a_sample_that_a_full_spool_cut_off_is_resumed_after_a_restart(tmp_path, inbox, source):
    deliver(inbox / "sample", 0, fields=3)
    folder, spool = source(cap_bytes=1.5 * one_birch_grain().voxels.nbytes)
    folder.poll()
    assert [condition.code for condition in folder.status().conditions] == ["folder_spool_full"]
    assert [(list(sample.fields), sample.finished) for sample in spool.samples()] == [([0], None)]
    with running_station(tmp_path, {"station": {"data_dir": "."}}, base=STATION) as station:
        (value,) = final_values(station, 1)
    assert (value["count"], value["flags"]) == (3, [])


def test_nothing_is_taken_while_a_file_keeps_changing(inbox, source, monkeypatch):
    field, now_s = deliver(inbox / "sample", 0) / "field-0000.ome.tif", time.monotonic()
    folder, spool = source(settle_s=1000)
    for step in range(6):
        monkeypatch.setattr("pollenmon.monitor.station.watching.folder.monotonic", lambda step=step: now_s + 600 * step)
        os.utime(field, (0, min(step, 3)))
        folder.poll()
        assert len(spool.samples()) == (step == 5)


def from_imagej(folder, fields=3):
    """Noise alone, with each field's number in its first voxel."""
    folder.mkdir()
    for number in range(fields):
        voxels = np.random.default_rng(number).poisson(100, (8, 64, 64)).astype("u2")
        voxels[0, 0, 0] = number + 1
        as_imagej(folder / f"tile{number}.tif", voxels)
    facts = "start = 2024-04-14T10:00:00Z\nend = 2024-04-14T11:00:00Z\nair_volume_m3 = 0.6\ndeposit_area_mm2 = 1"
    (folder / "sample.toml").write_text(facts)
    return folder


def as_imagej(path, voxels):
    metadata = {"axes": "ZYX", "spacing": 1.0, "unit": "um"}
    tifffile.imwrite(path, voxels, imagej=True, resolution=(2, 2), metadata=metadata)


def spooled_numbers(spool):
    (sample,) = spool.samples()
    return [read_field(path).overview.voxels[0, 0, 0] - 1 for path in sample.fields.values()]


@pytest.mark.parametrize(("first_blank", "cause"), [(0, "every voxel is 0"), (3, "not written to its end")])
def test_a_blank_or_half_filled_field_is_not_taken_for_clean_air(inbox, source, first_blank, cause):
    path = from_imagej(inbox / "sample") / "tile1.tif"
    voxels = tifffile.imread(path)
    voxels[first_blank:] = 0
    as_imagej(path, voxels)
    folder, spool = source()
    folder.poll()
    assert spooled_numbers(spool) == [0, 2]
    assert cause in folder.status().conditions[0].message


def test_a_file_that_is_mended_while_its_sample_is_half_taken_makes_no_field_count_twice(inbox, source):
    path = from_imagej(inbox / "sample") / "tile0.tif"
    content = cut_short(path)
    folder, spool = source(cap_bytes=100_000)
    folder.poll()
    assert spooled_numbers(spool) == [1]
    path.write_bytes(content)
    source()[0].poll()
    assert spooled_numbers(spool) == [0, 1, 2]


def test_a_sample_whose_folder_goes_away_half_taken_is_finished(inbox, source):
    from_imagej(inbox / "sample")
    folder, spool = source(cap_bytes=100_000)
    folder.poll()
    (inbox / "sample").rename(inbox / "renamed")
    folder.poll()
    assert spool.samples()[0].finished is None
    shutil.rmtree(inbox / "renamed")
    folder.poll()
    assert spool.samples()[0].finished.flags == ("interrupted",)


def test_a_folder_that_cannot_be_looked_into_is_reported_and_holds_no_other_back(inbox, source):
    (inbox / "loop").symlink_to("loop")
    from_imagej(inbox / "sample")
    folder, spool = source()
    folder.poll()
    assert spooled_numbers(spool) == [0, 1, 2]
    assert "loop was not counted" in folder.status().conditions[0].message
