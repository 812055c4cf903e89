"""The account of the slide under the nozzle."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from pollenmon.monitor.station.configuration.sampling import SamplingSettings
from pollenmon.monitor.station.source import SampleStarted
from pollenmon.monitor.store.measurements.counting import INVALID

STOPPED_SHARE = 0.1
"""Below this share of its target, the flow is that of a pump at rest."""
MIN_SOUND_SHARE = 0.75
"""A sample stands for its interval only if the flow was on target for this share of it."""
MIN_PAUSED_SHARE = 0.1
"""A pause within this share of an interval leaves too little air to stand as the current value until it ends."""
MAX_UNMEASURED_SHARE = 0.05
"""The share of a sample for which the flow may be interpolated."""
SETTLING_S = 30.0
"""A pump may take this long to reach its flow."""
VOIDING = frozenset({"flow_unknown", "too_little_air", "maintenance", "sample_change_failed"})

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def slack(interval: timedelta) -> timedelta:
    """How late a sample change may be and still count as on time."""
    return min(max(interval * 0.02, timedelta(minutes=1)), interval / 4)


def boundary_before(instant: datetime, interval: timedelta) -> datetime:
    return instant - (instant - _EPOCH) % interval


def snapped(instant: datetime, interval: timedelta) -> datetime:
    """The boundary that this instant only just missed, or else the instant itself, to the second."""
    boundary = boundary_before(instant, interval)
    return boundary if instant - boundary <= slack(interval) else instant.replace(microsecond=0)


def flow_fault(flow_l_min: float, settings: SamplingSettings) -> str | None:
    if flow_l_min < STOPPED_SHARE * settings.flow_l_min:
        return "pump_stopped"
    return "flow_off_target" if abs(flow_l_min / settings.flow_l_min - 1) > settings.flow_tolerance else None


@dataclass
class Collection:
    start: datetime
    due: datetime
    read_at: datetime
    """How far the account goes."""
    flow_l_min: float
    """The reading at that instant."""
    air_volume_m3: float = 0.0
    sound_s: float = 0.0
    unmeasured_s: float = 0.0
    fault_s: dict[str, float] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    reading_missed: bool = False
    """Whether the flow could not be read at some time since `read_at`."""
    changing: bool = False
    """Set while the changer moves: found set after a crash, nobody knows which slide is where."""

    def add_reading(self, now: datetime, flow_l_min: float, settings: SamplingSettings) -> None:
        """The trapezoid rule: each half of the time since the last reading goes to the reading at its end."""
        seconds = max((now - self.read_at).total_seconds(), 0.0)
        for flow in (self.flow_l_min, flow_l_min):
            self.air_volume_m3 += max(flow, 0.0) / 60_000 * seconds / 2
            if fault := flow_fault(flow, settings):
                self.fault_s[fault] = self.fault_s.get(fault, 0.0) + seconds / 2
            else:
                self.sound_s += seconds / 2
        if self.reading_missed:
            self.unmeasured_s += seconds
        self.read_at, self.flow_l_min, self.reading_missed = now, flow_l_min, False

    def fills_interval(self, end: datetime, interval: timedelta) -> bool:
        return self.start == boundary_before(self.start, interval) == end - interval

    def as_sample(self, end: datetime, deposit_area_mm2: float, simulated: bool, slot: int | None) -> SampleStarted:
        seconds = (end - self.start).total_seconds()
        flags = self.flags | {fault for fault, lasted_s in self.fault_s.items() if lasted_s > SETTLING_S}
        if self.unmeasured_s > MAX_UNMEASURED_SHARE * seconds:
            flags.add("flow_unknown")
        if self.sound_s < MIN_SOUND_SHARE * seconds:
            flags.add("too_little_air")
        if flags & VOIDING:
            flags.add(INVALID)
        key = f"{self.start:%Y%m%dT%H%M%SZ}"
        return SampleStarted(
            key, self.start, end, self.air_volume_m3, deposit_area_mm2, simulated, tuple(sorted(flags)), slot
        )
