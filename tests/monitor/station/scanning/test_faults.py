"""Every fault through the running daemon: one long run, in which each strikes once and clears."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pytest

from benchmarks.waiting import wait_until
from pollenmon.drivers.mock.slide import MountedSlide
from pollenmon.drivers.mock.specimen.air import Replay
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.station.scanning.grid import field_positions
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model
from tests.monitor.station.harness import SMALL_STATION, at, merged, running_station

STATION = {
    "microscope": {
        "frame_pixels": 512,
        "pixel_size_um": 0.4,
        "layout": {"deposit_size_um": (330, 330)},
        "air": {"grains_m3": {"betula": 20}, "debris_m3": 2},
        "clumped_share": 0,
        "damaged_share": 0,
    },
    "scanning": {"target_count": 1000, "retries": 2},
    "trap": {"slides": 500},
}
"""Four fields, which hold about nine grains."""


@dataclass(frozen=True)
class Strike:
    """Its times are hours from the end of the sample that it touches."""

    device: str
    kind: str
    code: str
    leaves_a_value: bool
    start: float = -0.5
    end: float = 0.1
    strength: float | None = None
    severity: str = "fault"
    seen_at: float = 0.0


STRIKES = [
    Strike("microscope", "stage_jam", "stage_jam", False),
    Strike("microscope", "stage_stuck", "stage_jam", False),
    Strike("microscope", "camera_lost", "camera_lost", False),
    Strike("microscope", "link_dropped", "microscope_link", False),
    Strike("microscope", "lamp_dead", "lamp_dead", False),
    Strike("microscope", "lamp_dimming", "lamp_dimming", True, strength=0.8, severity="warning"),
    Strike("microscope", "lamp_dimming", "lamp_too_dim", False, strength=0.98),
    Strike("microscope", "focus_lost", "focus_lost", False),
    Strike("microscope", "focus_drift", "focus_drifting", True, strength=80, severity="warning"),
    Strike("microscope", "focus_drift", "focus_lost", False, strength=160),
    Strike("trap", "pump_stop", "pump_stopped", False, -0.9, -0.2, seen_at=-0.5),
    Strike("trap", "flow_off_target", "flow_off_target", False, -0.9, -0.2, seen_at=-0.5),
    Strike("trap", "link_dropped", "trap_link", False, -0.9, -0.2, seen_at=-0.5),
    Strike("trap", "no_slides", "no_slides", True),
]
HOURS = {strike: 1 + 2 * place for place, strike in enumerate(STRIKES)}
each_strike = pytest.mark.parametrize("strike", STRIKES, ids=lambda strike: f"{strike.kind}-{strike.code}")


def grains_in_the_frames(station, sample):
    """From the mock's truth, for a scan of the whole deposit."""
    settings = station.station.config.microscope.settings
    start, end = (datetime.fromisoformat(sample[edge]) for edge in ("start", "end"))
    slide = MountedSlide(settings)
    slide.mount(Deposit(start, end, sample["air_volume_m3"]))
    frame_um = settings.frame_pixels * settings.pixel_size_um - load_model(DEMO_MODEL).largest_diameter_um
    centres = np.array(field_positions(settings.layout, (frame_um, frame_um), ""))
    places = slide.scatter.places_um[slide.scatter.kinds == "betula"]
    return int(np.sum(np.abs(places[:, None] - centres).max(axis=2) < frame_um / 2))


def values_with_truth(station):
    samples = {sample["start"]: sample for sample in station.get("/api/v1/samples", limit=100)["items"]}
    return [
        value | {"truth": grains_in_the_frames(station, samples[value["start"]])} for value in station.values("total")
    ]


def is_not_low(value):
    return value["count"] >= max(0.8 * value["truth"] - 1, 1)


@dataclass
class Run:
    during: dict
    after: dict
    values: list

    def sample_from(self, hour):
        return next(value for value in self.values if datetime.fromisoformat(value["start"]) >= at(hour))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    faults = {"microscope": {"faults": []}, "trap": {"faults": []}}
    for strike, hour in HOURS.items():
        span = {"start": at(hour + strike.start), "end": at(hour + strike.end)}
        faults[strike.device]["faults"].append({"kind": strike.kind, "strength": strike.strength, **span})
    during, after = {}, {}
    with running_station(tmp_path_factory.mktemp("faults"), merged(STATION, faults)) as station:
        for strike, hour in HOURS.items():
            station.run_until(at(hour + strike.seen_at))
            during[strike] = station.health()
            station.run_until(at(hour + 1))
            after[strike] = station.health()
        return Run(during, after, values_with_truth(station))


@each_strike
def test_a_fault_is_shown_with_what_to_do(run, strike):
    shown = {condition["code"]: condition for condition in run.during[strike]["conditions"]}
    assert run.during[strike]["status"] == shown[strike.code]["severity"] == strike.severity
    assert shown[strike.code]["advice"]


@each_strike
def test_the_sample_that_a_fault_touched_is_flagged_and_null_or_right(run, strike):
    touched = run.sample_from(HOURS[strike] - 1)
    assert strike.code in touched["flags"]
    assert is_not_low(touched) if strike.leaves_a_value else touched["concentration"] is None


@each_strike
def test_the_station_recovers_by_itself(run, strike):
    assert (run.after[strike]["status"], run.after[strike]["conditions"]) == ("ok", [])
    following = run.sample_from(HOURS[strike])
    assert following["flags"] == []
    assert is_not_low(following)


def test_sampling_has_no_gap_through_all_of_them(run):
    assert [value["start"] for value in run.values[1:]] == [value["end"] for value in run.values[:-1]]
    assert datetime.fromisoformat(run.values[-1]["end"]) == at(2 * len(STRIKES))


def test_a_driver_that_crashes_or_hangs_costs_neither_the_api_nor_the_sample(tmp_path):
    faults = [{"kind": kind, "start": at(hour), "end": at(hour + 0.005)} for kind, hour in (("crash", 1), ("hang", 2))]
    changes = {"microscope": {"faults": faults}, "scanning": {"timeout_s": 8}}
    with running_station(tmp_path, merged(STATION, changes)) as station:
        station.run_until(at(2) - timedelta(minutes=1))
        station.clock.sleep(60)
        wait_until(lambda: len(station.get("/api/v1/samples")["items"]) == 2)
        assert station.values()[0]["concentration"] > 0  # Answered while the driver hangs.
        station.settle()
        values = values_with_truth(station)
        assert station.codes() == set()
    assert [value["flags"] for value in values] == [["driver_crashed"], ["driver_hung"]]
    assert all(map(is_not_low, values))


def test_clean_air_is_a_valid_zero_but_not_under_a_dead_lamp(tmp_path):
    changes = {"air": {"grains_m3": {}, "debris_m3": 0}, "faults": [{"kind": "lamp_dead", "start": at(1.5)}]}
    with running_station(tmp_path, merged(STATION, {"microscope": changes})) as station:
        station.run_until(at(2))
        lit, blind = station.values()
    assert (lit["concentration"], lit["flags"]) == (0, [])
    assert 0 < lit["upper"] < 15
    assert (blind["concentration"], blind["upper"]) == (None, None)


def test_a_crowded_slide_is_a_lower_bound_and_a_buried_one_is_no_zero(tmp_path):
    starts_s = np.array([at(0).timestamp(), at(1).timestamp()], dtype=np.int64)
    Replay(starts_s, starts_s + 3600, {"betula": np.array([160.0, 1000.0])}).save(tmp_path / "air.npz")
    air = {"grains_m3": None, "replay": "air.npz"}
    changes = {"microscope": {"air": air}, "scanning": {"target_count": 5, "time_budget_minutes": 1}}
    with running_station(tmp_path, changes, base=merged(SMALL_STATION, STATION)) as station:
        station.run_until(at(2))
        crowded, buried = station.values()
    assert "overloaded" in set(crowded["flags"]) & set(buried["flags"])
    assert 0 < crowded["lower"] < 160
    assert buried["concentration"] != 0
