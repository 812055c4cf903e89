"""Local derivatives across and along an object's surface, averaged in zones of depth.

They need no centre from which the whole surface can be seen, so they also describe folded and lobed objects, and
they tolerate deformation (after Ronneberger, Wang and Burkhardt 2007).
"""

import numba
import numpy as np

from pollenmon.monitor.recognition.features.volume.grid import Volume

MEASURES = 13
ZONES = 4


@numba.njit(cache=True, fastmath=True, nogil=True)
def _pool(gray: Volume, stride: int, span: int, depth: Volume, sums: Volume) -> None:
    """Visit every other voxel of `depth`, which is voxel `stride` times its index in `gray`."""
    zero, half, quarter, two = np.float32(0), np.float32(0.5), np.float32(0.25), np.float32(2)
    measures = np.zeros(sums.shape[1], np.float32)
    for i in range(2, depth.shape[0] - 2):
        for j in range(2, depth.shape[1] - 2):
            for k in range(2 + (i + j) % 2, depth.shape[2] - 2, 2):
                inside = depth[i, j, k]
                if inside < 0.15:
                    continue
                # The outward normal. Deep inside, where depth is flat, the direction from the middle takes over.
                nz = depth[i - 1, j, k] - depth[i + 1, j, k] + np.float32(1e-4 * (2 * i + 1.01 - depth.shape[0]))
                ny = depth[i, j - 1, k] - depth[i, j + 1, k] + np.float32(1e-4 * (2 * j + 1 - depth.shape[1]))
                nx = depth[i, j, k - 1] - depth[i, j, k + 1] + np.float32(1e-4 * (2 * k + 1 - depth.shape[2]))
                unit = np.float32(1) / np.sqrt(nz * nz + ny * ny + nx * nx + np.float32(1e-20))
                nz, ny, nx = nz * unit, ny * unit, nx * unit
                z, y, x = np.uint32(i * stride), np.uint32(j * stride), np.uint32(k * stride)
                z0, y0, x0 = np.uint32(z - span), np.uint32(y - span), np.uint32(x - span)
                z1, y1, x1 = np.uint32(z + span), np.uint32(y + span), np.uint32(x + span)
                value = gray[z, y, x]
                gz, zz = half * (gray[z1, y, x] - gray[z0, y, x]), gray[z1, y, x] + gray[z0, y, x] - two * value
                gy, yy = half * (gray[z, y1, x] - gray[z, y0, x]), gray[z, y1, x] + gray[z, y0, x] - two * value
                gx, xx = half * (gray[z, y, x1] - gray[z, y, x0]), gray[z, y, x1] + gray[z, y, x0] - two * value
                zy = quarter * (gray[z1, y1, x] - gray[z1, y0, x] - gray[z0, y1, x] + gray[z0, y0, x])
                zx = quarter * (gray[z1, y, x1] - gray[z1, y, x0] - gray[z0, y, x1] + gray[z0, y, x0])
                yx = quarter * (gray[z, y1, x1] - gray[z, y1, x0] - gray[z, y0, x1] + gray[z, y0, x0])
                slope = gz * nz + gy * ny + gx * nx
                hz, hy, hx = zz * nz + zy * ny + zx * nx, zy * nz + yy * ny + yx * nx, zx * nz + yx * ny + xx * nx
                across = hz * nz + hy * ny + hx * nx
                twist = hz * hz + hy * hy + hx * hx - across * across
                whole = zz * zz + yy * yy + xx * xx + two * (zy * zy + zx * zx + yx * yx)
                along = half * (zz + yy + xx - across)
                spread = np.sqrt(max(half * (whole - across * across) - twist - along * along, zero))
                measures[0], measures[1], measures[2] = 1, max(value, zero), value * value
                measures[3], measures[4] = max(slope, zero), max(-slope, zero)
                measures[5] = np.sqrt(max(gz * gz + gy * gy + gx * gx - slope * slope, zero))
                measures[6], measures[7], measures[8] = max(across, zero), max(-across, zero), np.sqrt(max(twist, zero))
                measures[9], measures[10] = max(along + spread, zero), max(-along - spread, zero)
                measures[11], measures[12] = max(along - spread, zero), max(spread - along, zero)
                place = min(max((inside - 0.3) / 0.69, 0.0), 0.9999) * (ZONES - 1)
                zone = int(place)
                share = np.float32(place - zone)
                for measure in range(MEASURES):
                    sums[zone, measure] += measures[measure] - share * measures[measure]
                    sums[zone + 1, measure] += share * measures[measure]


def texture_features(gray: Volume, stride: int, span: int, depth: Volume, unit: float) -> Volume:
    """(zones, measures). `depth` rises from zero outside to one deep inside; differences reach over `span` voxels."""
    sums = np.zeros((ZONES, MEASURES), np.float32)
    _pool(gray, stride, span, depth, sums)
    sums[:, 2] /= unit  # The mean square has the unit twice.
    return np.asarray(np.log(sums[:, 1:] / (unit * (sums[:, :1] + 1)) + 1e-3))
