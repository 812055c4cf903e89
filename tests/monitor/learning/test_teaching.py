from collections import Counter
from concurrent.futures.process import BrokenProcessPool

import pytest

from pollenmon.monitor.learning import teaching
from pollenmon.monitor.learning.candidates import Training, list_candidates
from pollenmon.monitor.learning.reference import export_reference
from tests.api.rest.serving import all_items, client_for
from tests.monitor.store.filling import START, add_sample, field_result


def test_own_labels_join_the_configured_reference_once_however_large_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(teaching, "MOST_PER_CLASS", 4)
    for name in ("Birke", "Quercus", "Soot"):
        (folder := tmp_path / "atlas" / name).mkdir(parents=True)
        for number in range(5):
            (folder / f"{number}.tif").touch()
    with client_for(tmp_path, learning={"reference": "atlas"}) as client:
        station = client.station
        field = field_result({"betula": 6, "alnus": 3, "corylus": 2, "debris": 3}, confidence=0.5)
        add_sample(station.store, station.id, START, field, data_dir=station.data_dir)
        client.post("/api/v1/labels", json={"grains": [g["id"] for g in all_items(client, "/api/v1/review/grains")]})
        export_reference(station, tmp_path / "export")
        (tmp_path / "export/alnus").rename(tmp_path / "atlas/alnus")

        reference = teaching.training_reference(station, held_back=set())
    examples = Counter(example.label for example in reference.examples)
    assert examples == {"Birke": 5 + 4, "Quercus": 5, "Soot": 5, "alnus": 3, "debris": 3}
    assert reference.not_pollen == {"debris"}


def test_a_training_whose_worker_dies_says_so(tmp_path, monkeypatch):
    def die(*_):
        raise BrokenProcessPool("a worker was ended")

    monkeypatch.setattr(teaching, "teach", die)
    with client_for(tmp_path) as client:
        with pytest.raises(BrokenProcessPool):
            Training(client.station, "operator").run()
        (candidate,) = list_candidates(client.station)
    assert (candidate.state, candidate.remark) == ("failed", "BrokenProcessPool: a worker was ended")
