"""Holding the pixel size against the stage. An error in it goes squared into every concentration."""

import numpy as np
from skimage.registration import phase_cross_correlation

from pollenmon.monitor.station.doctor.findings import Finding
from pollenmon.stack import Stack

TOLERANCE = 0.03


def check_scale(first: Stack, second: Stack, moved_um: tuple[float, float]) -> Finding:
    """From two pictures of a reference spot, between which the stage moved by this much in y and x."""
    planes = [picture.voxels[0] - picture.voxels[0].mean() for picture in (first, second)]
    shift = phase_cross_correlation(*planes, upsample_factor=4, normalization=None)[0]
    pixel_um, pixels = first.spacing_um[1], float(np.hypot(*shift))
    if not pixels:
        return Finding("scale", "warning", "the picture did not move with the stage", "Check the stage.")
    measured_um = float(np.hypot(*moved_um)) / pixels
    message = f"by a move of the stage, a pixel is {measured_um:.3g} µm; the driver says {pixel_um:g}"
    if abs(measured_um / pixel_um - 1) > TOLERANCE + 0.5 / pixels:
        return Finding("scale", "warning", message, "Calibrate the objective again.")
    if np.hypot(*(shift * pixel_um - moved_um)) > 0.1 * np.hypot(*moved_um):
        advice = "Turn the camera, or mirror an axis in the driver, so that rows count along y and columns along x."
        return Finding("scale", "warning", "the picture's axes do not run along the stage's", advice)
    return Finding("scale", "ok", message)
