"""The conditions and readings that follow from a station's disk, clock and recent samples."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from pollenmon.clock import Clock
from pollenmon.monitor.analysis.tally import MOSTLY_UNKNOWN
from pollenmon.monitor.station.clock_watch import JumpDetector
from pollenmon.monitor.station.dispatch.closing import FIELD_SET_ASIDE, FIELDS_DARK
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.status import Condition, Status
from pollenmon.monitor.store.operation.health import SampleOutcome

JUMP_SHOWN_S = 3600
BACKLOG_SHARE = 0.5
LOW_DISK_FACTOR = 3
_DAY, _GRACE = timedelta(days=1), timedelta(minutes=15)


def disk_status(spool: Spool) -> Status:
    disk, spooled = shutil.disk_usage(spool.folder), spool.used_bytes()
    conditions = []
    message = f"{disk.free / 1e9:.1f} GB of the disk are free"
    advice = "Free some space, or lower the budgets in [retention]."
    # A little above the reserve, a field is already refused.
    if disk.free <= spool.min_free_bytes * 1.2 + 1e6:
        conditions.append(Condition("disk_full", "fault", f"Only {message}, so scanning stops", advice, "disk"))
    elif disk.free < spool.min_free_bytes * LOW_DISK_FACTOR:
        conditions.append(Condition("disk_low", "warning", message, advice, "disk"))
    if spooled > spool.cap_bytes * BACKLOG_SHARE:
        message = f"The spool is {spooled / spool.cap_bytes:.0%} full; when it is full, scans end early"
        advice = "Add workers or a cluster, or lower scanning.target_count."
        conditions.append(Condition("backlog", "warning", message, advice, "recognition"))
    return Status(conditions, {"spool_bytes": spooled, "disk_free_bytes": disk.free, "disk_total_bytes": disk.total})


def _outcome_conditions(latest: SampleOutcome) -> Iterator[Condition]:
    flags = {*latest.flags, *latest.tally_flags}
    if MOSTLY_UNKNOWN in flags:
        message = f"{latest.unknown_pollen_like} of the last sample's {latest.pollen_like} grains are unknown"
        advice = "Look at them under Review. Clean the optics, or add them to the reference and train again."
        yield Condition("mostly_unknown", "fault", message, advice, "recognition")
    elif FIELDS_DARK in flags:
        message = "The last sample's fields are empty, and lack the glow that earlier ones had"
        advice = "Check the microscope's lamp, shutter and filter set. It clears with the next good sample."
        yield Condition(FIELDS_DARK, "fault", message, advice, "lamp")
    elif not latest.valid:
        causes = ", ".join(sorted(flags - {"invalid"})).replace("_", " ")
        message = f"The last sample has no value ({causes or 'invalid'})"
        advice = "See the other conditions and the event log. It clears with the next good sample."
        yield Condition("no_value", "warning", message, advice)
    if FIELD_SET_ASIDE in flags:
        advice = "The event log gives the cause, and the data folder has the fields under set-aside/."
        yield Condition(
            FIELD_SET_ASIDE, "warning", "Fields of the last sample could not be judged", advice, "recognition"
        )


def outcome_status(outcomes: Sequence[SampleOutcome]) -> Status:
    """From the newest final samples. Shares are over the day that the newest ends, or as much of it as there is."""
    if not outcomes:
        return Status()
    latest = outcomes[0]
    since = max(latest.end - _DAY, outcomes[-1].start)
    day = [outcome for outcome in outcomes if outcome.end > since]
    measured = sum((past.end - max(past.start, since) for past in day if past.valid and past.models), timedelta())
    readings = {
        "latency_s": (latest.finished_at - latest.end).total_seconds(),
        "availability": measured / (latest.end - since),
    }
    if grains := sum(outcome.pollen_like for outcome in day):
        readings["unknown_share"] = sum(outcome.unknown_pollen_like for outcome in day) / grains
    return Status(list(_outcome_conditions(latest)), readings)


class SilenceWatch:
    """Notices a station at which nothing fails, and yet no sample comes."""

    def __init__(self, clock: Clock, interval: timedelta) -> None:
        self._clock, self._length = clock, interval
        self._newest: datetime | None = None
        self.reset()

    def reset(self) -> None:
        self._since_s = self._clock.elapsed_s()

    def note_samples(self, newest_first: Sequence[SampleOutcome]) -> None:
        if newest_first and (newest := newest_first[0]).start != self._newest:
            self._newest, self._length = newest.start, newest.end - newest.start
            self.reset()

    def status(self) -> Status:
        silent = timedelta(seconds=self._clock.elapsed_s() - self._since_s)
        if silent <= 2 * self._length + _GRACE:
            return Status()
        message = f"No sample has been finished for {silent / timedelta(hours=1):.1f} hours"
        advice = "See the other conditions. With a watched folder, check the program that fills it."
        return Status([Condition("no_samples", "warning", message, advice)])


class ClockWatch:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._detector = clock, JumpDetector(clock)
        self._jump_s, self._shown_until_s = 0.0, -float("inf")

    def status(self) -> Status:
        if jump_s := self._detector.jumped_s():
            self._jump_s, self._shown_until_s = jump_s, self._clock.elapsed_s() + JUMP_SHOWN_S
        if self._clock.elapsed_s() >= self._shown_until_s:
            return Status()
        way = "forward" if self._jump_s > 0 else "back"
        message = f"The clock was set {way} by {timedelta(seconds=round(abs(self._jump_s)))}"
        advice = "Check the computer's time and its time server. Void any period that was dated wrongly."
        return Status([Condition("clock_jump", "warning", message, advice)])
