"""Checks on the computer: its disk and its clock."""

import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pollenmon.drivers.microscope import MicroscopeInfo
from pollenmon.monitor.station.configuration.root import Configuration
from pollenmon.monitor.station.configuration.sampling import MINUTES_PER_DAY
from pollenmon.monitor.station.doctor.findings import Finding

_CROP_UM = 34.0
"""A common grain with its margin."""
_BYTES_PER_VOXEL = 2
_COMPRESSED_SHARE = 0.6
_CLOCK_SLACK = timedelta(minutes=5)


def daily_gb(config: Configuration, info: MicroscopeInfo) -> tuple[float, float]:
    """Of images and of raw fields, on a day on which each scan reaches its target count and covers the deposit."""
    samples = MINUTES_PER_DAY / config.sampling.interval_minutes
    crop_bytes = _BYTES_PER_VOXEL * _CROP_UM**3 / (info.pixel_size_um**2 * info.z_step_um)
    crops = config.scanning.target_count + config.retention.other_images_per_sample
    survey_bytes = _BYTES_PER_VOXEL * info.layout.deposit_area_mm2 * 1e6 / info.pixel_size_um**2
    return samples * crops * crop_bytes * _COMPRESSED_SHARE / 1e9, samples * (crops * crop_bytes + survey_bytes) / 1e9


def check_disk(config: Configuration, info: MicroscopeInfo | None) -> Finding:
    retention, free_gb = config.retention, shutil.disk_usage(config.station.data_dir).free / 1e9
    images_gb, stacks_gb = retention.images_gb, retention.stacks_gb if retention.stacks_days else 0.0
    message, advice = f"{free_gb:.1f} GB are free", "Free some space, or lower the budgets in [retention]."
    if info:
        images, raw = daily_gb(config, info)
        images_gb = min(images_gb, images * retention.images_days)
        stacks_gb = min(stacks_gb, raw * retention.stacks_days)
        kept = "kept" if retention.stacks_days else "deleted once counted"
        message += f"; at a peak expect {images:.2g} GB a day of images, and {raw:.2g} GB a day of raw fields ({kept})"
    if free_gb <= retention.min_free_gb:
        return Finding("disk", "fault", f"{message}; no field is spooled under retention.min_free_gb", advice)
    needed_gb = images_gb + stacks_gb + retention.min_free_gb
    message += f"; [retention] keeps up to {images_gb + stacks_gb:.3g} GB"
    return Finding("disk", "ok", message) if needed_gb < free_gb else Finding("disk", "warning", message, advice)


def _is_synchronised() -> bool | None:
    """None where the computer cannot tell."""
    try:
        command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
        answer = subprocess.run(command, capture_output=True, text=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    return {"yes": True, "no": False}.get(answer.strip())


def check_clock(config: Configuration, now: datetime, last_sample_end: datetime | None) -> Finding:
    reads, advice = f"it reads {now:%Y-%m-%d %H:%M:%S} UTC", "Set the computer's time, and give it a time server."
    if config.clock:
        return Finding("clock", "ok", f"simulated; {reads}")
    installed = datetime.fromtimestamp(Path(__file__).stat().st_mtime, UTC)
    for event, instant in (("the last sample ended", last_sample_end), ("pollenmon was installed", installed)):
        if instant and now < instant - _CLOCK_SLACK:
            return Finding("clock", "fault", f"{reads}, but {event} at {instant:%Y-%m-%d %H:%M}", advice)
    synchronised = _is_synchronised()
    if synchronised is False:
        return Finding("clock", "warning", f"{reads}, and no time server keeps it", advice)
    return Finding("clock", "ok", f"{reads}; {'a time server keeps it' if synchronised else 'compare it with a watch'}")
