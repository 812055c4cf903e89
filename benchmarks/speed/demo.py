"""From `pollenmon demo` in a new folder, with no kernel compiled, to its first concentration above zero."""

import tempfile
import time
from pathlib import Path

from benchmarks.endurance.running import Command
from benchmarks.timing import Row, print_rows
from benchmarks.waiting import wait_until

TARGET_S = 60


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, began_s = Path(name), time.monotonic()
        cold = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        with Command(folder / "log", "demo", "--data-dir", folder / "demo", **cold) as demo:
            wait_until(
                lambda: any(v["concentration"] for v in demo.get("/api/v1/current")["values"]), "a value", 240, 0.3
            )
            seconds = time.monotonic() - began_s
            demo.stop()
    work = "`demo` from a cold start to its first concentration above zero (simulated)"
    return [Row(work, f"{seconds:.0f} s", f"within {TARGET_S} s", seconds <= TARGET_S)]


if __name__ == "__main__":
    print_rows(measure())
