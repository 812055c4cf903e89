"""Conditions, and a daemon's report that holds them."""

from datetime import UTC, datetime, timedelta

from pollenmon.monitor.station.status import Condition, Report

LAMP = Condition("lamp_dead", "fault", "The lamp at /dev/ttyS0 is dark", "Replace it.")
SLIDES = Condition("slides_low", "warning", "3 slides are left", "Refill.")


def report(*conditions, age_s=0):
    return Report(
        datetime.now(UTC) - timedelta(seconds=age_s),
        "here",
        True,
        False,
        "running",
        None,
        list(conditions),
        {"lamp": 0.1},
    )
