"""What sampling remembers between runs. It is a file, so that the trap goes on while the database is away."""

import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from pollenmon.errors import InputError
from pollenmon.files import atomic_path
from pollenmon.monitor.station.sampling.collection import Collection
from pollenmon.monitor.station.status import Mode

log = logging.getLogger(__name__)

MAX_SPANS = 100
_SAME_SPAN = timedelta(days=1)


@dataclass
class Journal:
    collection: Collection | None = None
    mode: Mode = "running"
    """As last ordered, so that nothing moves in maintenance when the daemon starts without its database."""
    fresh_slide: bool = False
    """Whether the slide under the nozzle is known to be unexposed."""
    stopped_cleanly: bool = False
    deposit_area_mm2: float | None = None
    spans: list[tuple[datetime, datetime]] = field(default_factory=list)
    """The periods sampled so far, in order. They keep a clock that was set back from sampling one of them again."""

    def note_sampled(self, start: datetime, end: datetime) -> None:
        before = [span for span in self.spans if timedelta() <= start - span[1] < _SAME_SPAN]
        others = [span for span in self.spans if span not in before]
        self.spans = sorted([*others, (before[0][0] if before else start, end)])[-MAX_SPANS:]

    def sampled_until(self, now: datetime) -> datetime | None:
        """The end of the period to sit out, if the clock reads a time in or before the station's past."""
        if self.spans and now < self.spans[0][0]:
            return self.spans[0][1]
        return next((end for start, end in self.spans if start <= now < end), None)

    def free_until(self, start: datetime, wanted: datetime) -> datetime:
        return min([wanted, *(later for later, _ in self.spans if later > start)])


_adapter = TypeAdapter(Journal)


def read_journal(path: Path) -> Journal:
    try:
        return _adapter.validate_json(path.read_bytes()) if path.exists() else Journal()
    except ValidationError:
        raise InputError(f"{path} is damaged: delete it, which loses only the sample that was collecting") from None


def write_journal(path: Path, journal: Journal) -> None:
    """A full disk does not stop the trap. After a crash, an old journal shows as a gap and voids its sample."""
    try:
        with atomic_path(path) as partial:
            partial.write_bytes(_adapter.dump_json(journal))
    except OSError as error:
        log.debug("the sampling journal was not written: %s", error)
