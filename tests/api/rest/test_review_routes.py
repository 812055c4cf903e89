import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.store.measurements.images import drop_images
from pollenmon.monitor.training.reference import read_reference
from tests.api.rest.serving import all_items, client_for
from tests.monitor.store.filling import CROP, HOUR, START, add_sample, field_result


@pytest.fixture
def client(tmp_path, database_url):
    """Each grain is 10 grains/m³. The alders are the most doubtful, then the second sample's birches."""
    with client_for(tmp_path, database_url) as client:
        station = client.station
        first = field_result({"betula": 5, "debris": 40, "unknown": 1})
        second = field_result({"betula": 3}, confidence=0.7)
        for hour, field in enumerate([first, second, field_result({"alnus": 2}, confidence=0.4)]):
            add_sample(station.store, station.id, START + hour * HOUR, field, data_dir=station.data_dir)
        yield client


def ids(client, query=""):
    return [grain["id"] for grain in all_items(client, f"/api/v1/review/grains?limit=4&{query}")]


def published(client, taxon):
    return [item["concentration"] for item in all_items(client, f"/api/v1/concentrations?taxon={taxon}")]


def label(client, grains, name=None):
    return client.post("/api/v1/labels", json={"grains": grains, "label": name})


def test_gallery_pages_from_the_most_doubtful_and_filters(client):
    grains = all_items(client, "/api/v1/review/grains?limit=4")
    assert [grain["confidence"] for grain in grains[:6]] == [0.4, 0.4, 0.7, 0.7, 0.7, 0.99]
    assert len({grain["id"] for grain in grains}) == len(grains)
    assert [len(ids(client, query)) for query in ("label=Birke", "below=0.5", "label=betula&below=0.8")] == [8, 2, 3]
    assert len(ids(client, f"sample={grains[0]['sample_id']}")) == 2


def test_particles_that_no_model_judged_come_last_and_cannot_be_confirmed(client):
    station, judged = client.station, ids(client)
    field = field_result({"unclassified": 6}, model=None)
    add_sample(station.store, station.id, START + 3 * HOUR, field, data_dir=station.data_dir)
    unjudged = ids(client, "label=unclassified")
    assert (len(unjudged), ids(client)) == (6, judged + sorted(unjudged, reverse=True))
    assert label(client, unjudged).status_code == 422


def test_relabelling_revises_the_value_and_edits_undo_in_any_order(client):
    alders = ids(client, "label=alnus")
    first = label(client, alders, "Birch").json()
    second = label(client, alders[:1], "grass").json()
    assert [published(client, taxon)[2] for taxon in ("alnus", "betula", "poaceae")] == pytest.approx([0, 10, 10])
    assert ids(client, "state=labelled") == alders

    client.post(f"/api/v1/labels/{first['id']}/undo")
    assert [published(client, taxon)[2] for taxon in ("alnus", "betula", "poaceae")] == pytest.approx([10, 0, 10])
    client.post(f"/api/v1/labels/{second['id']}/undo")
    assert published(client, "alnus")[2] == pytest.approx(20)
    assert ids(client, "label=alnus") == alders

    assert client.post(f"/api/v1/labels/{second['id']}/undo").status_code == 409
    trail = all_items(client, "/api/v1/labels?limit=1")
    assert [(e["label"], e["particles"], e["undone_by"]) for e in trail] == [
        ("poaceae", 1, "token:test"),
        ("betula", 2, "token:test"),
    ]
    assert client.get(f"/api/v1/grains/{alders[0]}").json()["edits"] == trail


def test_refused_edit_changes_nothing(client):
    alders = ids(client, "label=alnus")
    assert "did you mean betula" in label(client, alders, "betla").json()["detail"]
    assert label(client, alders, "total").status_code == 422
    assert label(client, [*alders, 99_999], "betula").status_code == 404
    assert (ids(client, "state=labelled"), client.get("/api/v1/labels").json()["items"]) == ([], [])


def test_sheet_holds_every_plane_in_order(client):
    path = f"/api/v1/grains/{ids(client)[0]}"
    assert client.get(path).json()["image"] == {"shape": [4, 8, 8], "voxel_size_um": [1, 0.5, 0.5], "columns": 2}
    sheet = np.asarray(Image.open(io.BytesIO(client.get(f"{path}/picture?view=planes").content)))
    brightness = [sheet[y : y + 8, x : x + 8].mean() for y in (0, 8) for x in (0, 8)]
    assert np.all(np.diff(brightness) > 30)
    assert Image.open(io.BytesIO(client.get(f"{path}/picture?view=xz").content)).size == (8, 4)


def test_audit_weighs_a_missed_grain_by_the_images_that_were_not_kept(client):
    debris = ids(client, "label=debris")
    queue = client.post("/api/v1/audits", json={}).json()["grains"]
    assert sorted(queue) == sorted(ids(client))
    assert client.get("/api/v1/audits/scores").json()["scores"] == []

    label(client, queue)
    label(client, debris[:1], "betula")

    assert client.get("/api/v1/audits/queue").json()["grains"] == []
    birch = next(s for s in client.get("/api/v1/audits/scores").json()["scores"] if s["label"] == "betula")
    assert birch["precision"]["value"] == 1
    assert birch["recall"]["value"] == pytest.approx(8 / (8 + 40 / len(debris)))


def test_labelled_grains_outlive_retention_and_export_as_a_reference(client, tmp_path):
    assert client.get("/api/v1/learning/reference.zip").status_code == 409
    label(client, ids(client, "label=alnus"))
    label(client, ids(client, "label=debris")[:1], "spore")
    label(client, ids(client, "label=betula")[:1], "unknown")
    drop_images(client.station.store, client.station.data_dir, client.station.id, None, 0)

    zipfile.ZipFile(io.BytesIO(client.get("/api/v1/learning/reference.zip").content)).extractall(tmp_path)

    reference = read_reference(tmp_path / "reference")
    assert [example.label for example in reference.examples] == ["alnus", "alnus", "spore"]
    assert reference.not_pollen == {"spore"}
    stack = read_stack(reference.examples[0].source)
    assert np.array_equal(stack.voxels, CROP.voxels)
    assert stack.notes["slide"].endswith((START + 2 * HOUR).isoformat())
