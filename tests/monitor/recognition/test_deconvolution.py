import numpy as np
import psf as diffraction
import pytest
from scipy import signal

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.deconvolution import deconvolve, defocused_transfer
from pollenmon.stack import Optics, Stack
from tests.monitor.recognition.phantoms import Shell, light_of, recorded

OPTICS = Optics(0.75, 1.33, 520)
VOXEL = (0.8, 0.4, 0.4)


@pytest.fixture(scope="module")
def bead():
    """From another program's diffraction integral, at 0.8 × 0.2 × 0.2 µm."""
    optics = {"em_wavelen": 520, "ex_wavelen": 480, "num_aperture": 0.75, "refr_index": 1.33}
    return diffraction.PSF(diffraction.ISOTROPIC | diffraction.EMISSION, (21, 81), (16.0, 16.0), **optics).volume()


@pytest.fixture(scope="module")
def scene(bead):
    truth = light_of([Shell(16, 16, 18, inside=0, height=14)], (28, 32, 32), (0.8, 0.2, 0.2))
    hazy = signal.fftconvolve(truth, bead / bead[20].sum(), "same")[:, ::2, ::2].clip(0)
    return truth[:, ::2, ::2], recorded(hazy, VOXEL, optics=OPTICS, modality="widefield")


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


@pytest.mark.parametrize("plane", [0, 2, 6])
def test_transfer_function_agrees_with_the_diffraction_integral(bead, plane):
    spectrum = np.fft.fft2(np.fft.ifftshift(bead[20 + plane])).real[0, :40] / bead[20 + plane].sum()
    frequencies = np.fft.fftfreq(161, 0.2)[:40]
    assert defocused_transfer(frequencies, np.array(0.8 * plane), OPTICS) == pytest.approx(spectrum, abs=0.12)


def test_deconvolution_brings_a_hazy_shell_back(scene):
    truth, stack = scene
    assert likeness(deconvolve(stack).voxels, truth) > likeness(stack.voxels, truth) + 0.2


def test_a_measured_bead_on_another_grid_serves_in_place_of_wrong_optics(scene, bead):
    truth, stack = scene
    stack = Stack(stack.voxels, VOXEL, optics=Optics(0.15, 1.33, 520))
    measured = Stack((bead[2:, 5:, :-9] * 3e4 + 100).astype(np.float32), (0.8, 0.2, 0.2))
    assert likeness(deconvolve(stack, measured).voxels, truth) > 0.8 > likeness(deconvolve(stack).voxels, truth)


@pytest.mark.parametrize(
    ("optics", "bead_shape", "cause"),
    [(Optics(1.4, 1.0, 520), None, "numerical aperture"), (None, (1, 9, 9), "one plane"), (None, (9, 9, 9), "no bead")],
)
def test_an_impossible_point_spread_function_is_refused(optics, bead_shape, cause):
    with pytest.raises(InputError, match=cause):
        deconvolve(Stack(np.ones((8, 8, 8)), VOXEL, optics=optics), bead_shape and Stack(np.ones(bead_shape), VOXEL))
