"""The source made of a trap and a scanner: sample N+1 collects while sample N is scanned."""

from datetime import datetime, timedelta
from pathlib import Path

from pollenmon.clock import Clock
from pollenmon.drivers.errors import HardwareError, NoSlidesError
from pollenmon.drivers.limits import SlideLayout
from pollenmon.monitor.station.clock_watch import JumpDetector
from pollenmon.monitor.station.configuration.sampling import SamplingSettings
from pollenmon.monitor.station.sampling.collection import MIN_PAUSED_SHARE, Collection, boundary_before, slack, snapped
from pollenmon.monitor.station.sampling.handover import Handover
from pollenmon.monitor.station.sampling.journal import read_journal, write_journal
from pollenmon.monitor.station.sampling.tended_trap import TendedTrap
from pollenmon.monitor.station.source import Scanner
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.status import Condition, Mode, Status

READ_EVERY_S = 1.0
JOURNAL_EVERY_S = 15.0


class Sampler:
    def __init__(
        self,
        trap: TendedTrap,
        scanner: Scanner,
        spool: Spool,
        settings: SamplingSettings,
        clock: Clock,
        journal_path: Path,
        simulated: bool,
    ) -> None:
        self._trap, self._scanner, self._settings, self._clock = trap, scanner, settings, clock
        self._journal_path, self._simulated = journal_path, simulated
        self._journal = read_journal(journal_path)
        self._handover = Handover(spool, scanner)
        self._jumps = JumpDetector(clock)
        self._read_s = self._written_s = -float("inf")
        self._ended_at: datetime | None = None
        """Set once the present collection takes no more air, and only awaits its change."""
        self._behind_until: datetime | None = None
        self._awaits_scanner = False
        self._meter_failed = False
        self._resume()

    @property
    def mode(self) -> Mode:
        return self._journal.mode

    @mode.setter
    def mode(self, mode: Mode) -> None:
        if mode != self._journal.mode:
            self._journal.mode = mode
            self._write()

    @property
    def idle(self) -> bool:
        return not (self._scanner.busy or self._awaits_scanner)

    def poll(self) -> None:
        was_busy = self._scanner.busy
        if self._jumps.jumped_s() and self._journal.collection:
            self._end_early(self._journal.collection, "clock_jump")
        if self.mode == "maintenance":
            self._stand_aside()
        elif self._journal.collection:
            self._collect(self._journal.collection)
        else:
            self._begin()
        self._handover.flush()
        if self.mode != "maintenance":
            self._scanner.poll()
        self._awaits_scanner = was_busy or self._scanner.busy
        if self._clock.elapsed_s() - self._written_s >= JOURNAL_EVERY_S:
            if self.mode != "maintenance":
                self._trap.count_slides()
            self._write()

    def status(self) -> Status:
        trap, scanner = self._trap.status(), self._scanner.status()
        conditions = [*trap.conditions, *scanner.conditions]
        if until := self._behind_until:
            message = f"The clock reads a time before {until:%Y-%m-%d %H:%M} UTC, which has been sampled already"
            advice = f"Set the clock. If it is right, wait, or stop the station and delete {self._journal_path.name}."
            conditions.append(Condition("clock_behind", "fault", message, advice))
        return Status(conditions, {**trap.readings, **scanner.readings, "microscope_busy": self._scanner.busy})

    def close(self) -> None:
        try:
            if self._journal.collection and not self._ended_at:
                self._read_flow(self._journal.collection)
            self._journal.stopped_cleanly = self._trap.rest()
            self._write()
            self._trap.close()
            self._handover.give_up_slide()
            self._handover.flush()
        finally:
            self._scanner.close()

    def _resume(self) -> None:
        """Account for the time that the daemon was down. After a crash the pump ran on, unmeasured."""
        collection, clean = self._journal.collection, self._journal.stopped_cleanly
        self._journal.stopped_cleanly = False
        if collection is None:
            return
        down = self._clock.now() - collection.read_at
        if collection.changing:
            self._end_early(collection, "sample_change_failed")
        elif timedelta() <= down <= slack(self._settings.interval):
            collection.flags.add("interrupted")
            if clean:
                collection.flow_l_min = 0.0
                collection.add_reading(self._clock.now(), 0.0, self._settings)
            else:
                collection.reading_missed = True
        else:
            self._end_early(collection, "interrupted", *(() if clean else ("flow_unknown",)))
        self._write()

    def _end_early(self, collection: Collection, *flags: str) -> None:
        collection.flags.update(flags)
        if collection.reading_missed:
            collection.flags.add("flow_unknown")
        self._ended_at = self._ended_at or collection.read_at

    def _begin(self) -> None:
        start = snapped(self._clock.now(), self._settings.interval)
        self._behind_until = self._journal.sampled_until(self._clock.now())
        if self.mode != "running" or self._behind_until:
            self._trap.rest()
            return
        # Each try spends a slide, so a broken flow meter would empty the magazine.
        if self._meter_failed and self._trap.flow_l_min() is None:
            return
        self._meter_failed = False
        if not self._journal.fresh_slide and not (self._trap.rest() and self._change(None)):
            return
        # From here on the slide may have seen air, also if the trap does not answer.
        self._journal.fresh_slide = False
        if (flow := self._trap.flow_l_min()) is None:
            self._meter_failed = True
            return
        start = self._journal.sampled_until(start) or start
        due = boundary_before(start, self._settings.interval) + self._settings.interval
        self._journal.collection = Collection(start, self._journal.free_until(start, due), self._clock.now(), flow)
        self._write()

    def _collect(self, collection: Collection) -> None:
        if self._ended_at:
            ready = self._trap.rest()
        else:
            ending = self._clock.now() >= collection.due or self.mode == "paused"
            if not ending and self._clock.elapsed_s() - self._read_s < READ_EVERY_S:
                return
            ready = self._read_flow(collection) and ending
            if self.mode == "paused":
                if collection.read_at - collection.start < MIN_PAUSED_SHARE * self._settings.interval:
                    collection.flags.add("too_little_air")
                self._end_early(collection)
                ready = self._trap.rest()
        if ready and self._change(collection):
            self._begin()

    def _read_flow(self, collection: Collection) -> bool:
        self._read_s = self._clock.elapsed_s()
        flow = self._trap.flow_l_min()
        now = self._clock.now()
        if self._jumps.jumped_s():
            self._end_early(collection, "clock_jump")
        elif flow is None:
            collection.reading_missed = True
            collection.flags.add("trap_link")
        else:
            collection.add_reading(now, flow, self._settings)
            return True
        return False

    def _change(self, collection: Collection | None) -> bool:
        """Put a fresh slide under the nozzle, and hand on the exposed one if it is a sample."""
        if not self._trap.may_change:
            return False
        if self._scanner.busy:
            if self.mode == "running":
                self._scanner.interrupt()
            return False
        if collection:
            collection.changing = True
            self._write()
        try:
            slot = self._trap.change_sample()
        except HardwareError as error:
            if not isinstance(error, NoSlidesError):
                self._handover.give_up_slide()
            if collection:
                collection.changing = False
                collection.flags.add("no_slides" if isinstance(error, NoSlidesError) else "sample_change_failed")
                self._write()
            return False
        self._handover.give_up_slide()
        self._journal.fresh_slide = True
        if collection:
            self._hand_on(collection, slot, under_objective=collection.air_volume_m3 > 0)
        self._write()
        return True

    def _hand_on(self, collection: Collection, slot: int | None, under_objective: bool) -> None:
        end = snapped(self._ended_at or collection.read_at, self._settings.interval)
        journal = self._journal
        journal.deposit_area_mm2 = self._scanner.deposit_area_mm2 or journal.deposit_area_mm2
        if self._trap.self_timed and not collection.fills_interval(end, self._settings.interval):
            collection.flags.add("flow_unknown")
        if end > collection.start:
            # The default area stands only in a sample that no microscope ever saw, which has no value.
            area_mm2 = journal.deposit_area_mm2 or SlideLayout().deposit_area_mm2
            self._handover.add(collection.as_sample(end, area_mm2, self._simulated, slot), under_objective)
            journal.note_sampled(collection.start, end)
        journal.collection = self._ended_at = None

    def _stand_aside(self) -> None:
        """Nothing moves while people work on the instrument, and the slide that they may touch is given up."""
        if self._scanner.busy:
            self._scanner.interrupt()
        self._trap.rest()
        self._handover.give_up_slide()
        if self._journal.collection or self._journal.fresh_slide:
            self._journal.fresh_slide = False
            if collection := self._journal.collection:
                self._end_early(collection, "maintenance")
                self._hand_on(collection, None, under_objective=False)
            self._write()

    def _write(self) -> None:
        self._written_s = self._clock.elapsed_s()
        write_journal(self._journal_path, self._journal)
