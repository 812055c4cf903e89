"""Why files in the watched folder were set aside: one text for each sample, kept in the station's own folder."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from pollenmon.files import atomic_path
from pollenmon.monitor.station.status import Condition

_COUNTED, _REFUSED = "counted without these files:", "not counted:"


class Reasons:
    """A reason lasts, across restarts too, until its sample is mended or its folder is taken away."""

    def __init__(self, folder: Path, watched: Path) -> None:
        self._folder, self._watched = folder, watched
        self._texts = {path.name: path.read_text("utf-8") for path in sorted(folder.glob("[!.]*.txt"))}

    def _name(self, sample: Path) -> str:
        digest = hashlib.sha256(os.fsencode(sample.relative_to(self._watched))).hexdigest()
        return f"{sample.name[:50]}-{digest[:8]}.txt"

    def is_refused(self, sample: Path) -> bool:
        return f"{_REFUSED}\n" in self._texts.get(self._name(sample), "")

    def write(self, sample: Path, faults: list[str], *, counted: bool) -> None:
        name = self._name(sample)
        lines = [f"{sample.relative_to(self._watched)} was {_COUNTED if counted else _REFUSED}", *faults, ""]
        text = "\n".join(lines).encode(errors="replace").decode()  # a file's name need not be text
        if not faults:
            self._forget(name)
        elif self._texts.get(name) != text:
            with atomic_path(self._folder / name) as partial:
                partial.write_text(text, "utf-8")
            self._texts[name] = text

    def _forget(self, name: str) -> None:
        if self._texts.pop(name, None):
            (self._folder / name).unlink(missing_ok=True)

    def keep_only(self, samples: Iterable[Path]) -> None:
        for name in self._texts.keys() - set(map(self._name, samples)) if self._texts else ():
            self._forget(name)

    def conditions(self) -> list[Condition]:
        if not self._texts:
            return []
        latest = " ".join(list(self._texts.values())[-1].split())[:400]
        message = f"Files were set aside in {len(self._texts)} of the watched folder's samples. {latest}"
        advice = f"The reasons are in {self._folder}. Mend a sample that was not counted; move the others away."
        return [Condition("files_set_aside", "warning", message, advice, "folder")]
