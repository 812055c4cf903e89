from dataclasses import replace

import numpy as np

from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.learning.inspection import grain_detail
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.models import install_model
from pollenmon.monitor.store.files.models import DEMO_MODEL, identified, load_model
from tests.monitor.store.filling import START, add_sample, field_result


def test_an_opened_grain_has_its_pores_where_the_model_that_judged_it_has_a_filter(tmp_path):
    stack, truth = render_particle("betula", 1, Imaging(voxel_size_um=(0.8, 0.4, 0.4)), Variety(damaged_share=0))
    flat = replace(stack, voxels=stack.voxels[:1], voxel_size_um=(None, 0.4, 0.4))
    model = load_model(DEMO_MODEL)
    with Station(parse_configuration({"folder": {}}, tmp_path / "station.toml")) as station:
        with_filter, without = (install_model(station, one) for one in (model, identified(replace(model, pores=None))))

        def field(label, model_id, crop):
            result = field_result({label: 1}, model_id)
            return replace(result, particles=(replace(result.particles[0], crop=crop, pollen_like=True),))

        fields = [
            field("betula", with_filter, stack),
            field("betula", without, stack),
            field("betula", with_filter, flat),
            field("debris", with_filter, stack),
        ]
        add_sample(station.store, station.id, START, *fields, data_dir=station.data_dir)
        found, *others = (grain_detail(station, grain_id).pores_um for grain_id in (1, 2, 3, 4))
    distances_um = np.linalg.norm(np.array(found)[:, None] - truth.pores_um, axis=2)
    assert len(found) == 3
    assert distances_um.min(axis=0).max() < 1.6
    assert others == [None] * 3
