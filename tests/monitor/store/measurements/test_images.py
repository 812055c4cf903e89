import numpy as np
import pytest
from sqlalchemy import select

from pollenmon.monitor.store.measurements import images
from pollenmon.monitor.store.measurements.latest_field import latest_field
from pollenmon.monitor.store.tables.measurements import particles
from tests.monitor.store.filling import CROP, HOUR, START, add_sample, add_station, field_result, read


def files(folder):
    return sorted(path for path in (folder / "images").rglob("*") if path.is_file())


def test_pollen_and_doubtful_particles_keep_images_and_a_capped_draw_stands_for_the_rest(store, tmp_path):
    fields = [{"betula": 2, "debris": 200}, field_result({"debris": 3}, confidence=0.6), {"debris": 200, "unknown": 1}]
    station = add_station(store)
    add_sample(store, station, START, *fields, data_dir=tmp_path)
    with store.read() as db:
        kept = db.execute(select(particles).where(particles.c.image.is_not(None))).all()
        assert [outline.label for outline in latest_field(db, station).outlines] == ["debris"] * 200 + ["unknown"]
    assert sorted(row.image_weight for row in kept) == pytest.approx([1] * 6 + [400 / 20] * 20)
    assert files(tmp_path) == sorted(images.image_path(tmp_path, row.image) for row in kept)
    np.testing.assert_array_equal(images.read_image(tmp_path, kept[0].image).voxels, CROP.voxels)


def test_retention_drops_the_oldest_images_but_no_labelled_one_and_no_count(store, tmp_path):
    station = add_station(store)
    for day in range(4):
        add_sample(store, station, START + 24 * day * HOUR, {"betula": 2}, data_dir=tmp_path)
    with store.write() as db:
        db.execute(particles.update().where(particles.c.id == 1).values(corrected_label="betula"))
        size = images.image_bytes(db, station)
    before = files(tmp_path)
    assert size == sum(path.stat().st_size for path in before)
    assert images.drop_images(store, tmp_path, station, START + 2 * HOUR, size) == 1
    assert images.drop_images(store, tmp_path, station, None, size * 0.3) == 2
    assert files(tmp_path) == [before[0], *before[-2:]]
    assert len(list((tmp_path / "images").iterdir())) == 2
    assert read(store).count.T.tolist() == [[2] * 4]
