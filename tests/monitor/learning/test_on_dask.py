from dataclasses import replace

import pytest
from distributed import LocalCluster

from pollenmon.monitor.learning.candidates import Training, list_candidates
from pollenmon.monitor.learning.labelling import label_particles
from pollenmon.monitor.station.control.models import activate_model, install_model, model_path, read_model
from tests.api.rest.serving import client_for
from tests.monitor.store.filling import START, add_sample, field_result
from tests.monitor.training.shape_models import examples, shape_model

pytestmark = pytest.mark.filterwarnings("ignore:Sending large graph")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}


def test_a_cluster_trains_and_compares_a_candidate_although_an_image_is_damaged(tmp_path):
    crops, current = [example.source for example in examples() if example.label in ("betula", "alnus")], shape_model()
    field = field_result({"betula": 8, "alnus": 8}, current.id)
    grains = tuple(replace(one, crop=crop) for one, crop in zip(field.particles, crops, strict=True))
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **LOOPBACK) as cluster,
        client_for(tmp_path, cluster={"scheduler": cluster.scheduler_address}) as client,
    ):
        station = client.station
        activate_model(station, install_model(station, current), "operator")
        add_sample(station.store, station.id, START, replace(field, particles=grains), data_dir=station.data_dir)
        label_particles(station, range(1, 17), None, "operator")
        next(station.data_dir.glob("images/*/*/0-0.*")).write_bytes(b"damaged")

        Training(station, "operator").run()

        (candidate,) = list_candidates(station)
        model = read_model(model_path(station, candidate.model_id))
        assert cluster.workers[0].state.executed_count > 30
    assert [model.judge(crop).best_guess for crop in (crops[0], crops[-1])] == ["betula", "alnus"]
    assert (candidate.comparison.examples, candidate.comparison.lost) == (15, ["populus"])
    assert [row.step.factor for row in candidate.comparison.taxa] == [1, 1]
