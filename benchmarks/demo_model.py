"""Rebuild the model that the demo ships: `python -m benchmarks.demo_model`."""

from benchmarks.simulated import simulated_reference
from pollenmon.api.cli.output import progress_bars
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.morphology import TAXA
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.recognition.landmarks.filter import BesselFilter
from pollenmon.monitor.recognition.landmarks.presets import preset
from pollenmon.monitor.store.files.models import DEMO_MODEL, save_model
from pollenmon.monitor.training.train import TrainOptions, train
from pollenmon.pool import process_pool

SEED = 1000
"""Far from the seeds that people try the model on."""


def pore_filter() -> BesselFilter:
    imaging, variety = Imaging(voxel_size_um=(0.8, 0.4, 0.4)), Variety(damaged_share=0)
    grains = [render_particle(taxon, SEED, imaging, variety) for taxon in ("betula", "alnus", "corylus", "carpinus")]
    marked = [(stack.voxels, truth.pores_um / stack.spacing_um, stack.spacing_um) for stack, truth in grains]
    return preset(size_spread=0).fit_many(marked)


if __name__ == "__main__":
    reference = simulated_reference("station", SEED, dict.fromkeys(TAXA, 24) | {"debris": 330})
    with process_pool() as pool, progress_bars() as progress:
        model = train(reference, TrainOptions(pores=pore_filter().to_arrays()), pool, progress)
    save_model(DEMO_MODEL, model)
    print(f"Model {model.id} is in {DEMO_MODEL}")
