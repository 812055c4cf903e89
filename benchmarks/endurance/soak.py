"""Run simulated weeks through the daemon, and see whether memory, open files and disk stay flat."""

import argparse
import tempfile
from datetime import timedelta
from pathlib import Path

from benchmarks.endurance.running import Command, wait_for
from benchmarks.endurance.small_station import write_configuration
from pollenmon.clock import SteppedClock
from pollenmon.monitor.station.spool import folder_bytes

ROWS = 6


def soak(folder: Path, days: float, interval_minutes: int) -> None:
    """Images and raw fields are held to a budget that is reached in the first days."""
    retention = {"stacks_days": 999, "stacks_gb": 0.02, "images_gb": 0.01, "history_days": 2}
    sampling = {"interval_minutes": interval_minutes}
    config = write_configuration(folder, retention=retention, sampling=sampling, scanning={"target_count": 4})
    data = folder / "data"
    print("| Simulated day | Memory, MB | Open files | Threads | Stacks and images, MB | Database, MB | Health |")
    with Command(folder / "log", "run", "--config", config) as daemon:
        daemon.address()
        clock = SteppedClock(data / "clock")
        for row in range(1, ROWS + 1):
            due_s = timedelta(days=days * row / ROWS).total_seconds()
            wait_for(lambda due_s=due_s: daemon.get("/api/v1/current") and clock.elapsed_s() >= due_s, "time", 3600, 1)
            processes = [daemon.process, *daemon.process.children()]
            memory = " + ".join(f"{process.memory_info().rss / 1e6:.0f}" for process in processes)
            files, threads = sum(p.num_fds() for p in processes), sum(p.num_threads() for p in processes)
            pictures = (folder_bytes(data / "stacks") + folder_bytes(data / "images")) / 1e6
            database = sum(path.stat().st_size for path in data.glob("pollenmon.sqlite*")) / 1e6
            health = daemon.get("/api/v1/health")["status"]
            day = clock.elapsed_s() / 86400
            print(
                f"| {day:.0f} | {memory} | {files} | {threads} | {pictures:.0f} | {database:.1f} | {health} |",
                flush=True,
            )
        daemon.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--interval-minutes", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        soak(Path(name), options.days, options.interval_minutes)
