"""`pollenmon` as a process of its own, driven from outside as an operator would."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.waiting import wait_until

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Command:
    """It listens on a free port of the loopback address, and writes all its output to `log`."""

    def __init__(self, log: Path, *arguments: object, **variables: str) -> None:
        self.log = log
        command = [sys.executable, "-m", "pollenmon", *map(str, arguments), "--port", "0"]
        with log.open("wb") as output:
            self.child = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | variables)
        self.process = psutil.Process(self.child.pid)

    def address(self) -> str:
        def announced() -> re.Match[str] | None:
            if self.child.poll() is not None:
                raise RuntimeError(f"pollenmon ended: {self.log.read_text()}")
            return re.search(r"listening on (http://127\.0\.0\.1:\d+)", self.log.read_text())

        return str(wait_until(announced, "the server")[1])

    def get(self, path: str) -> Any:
        with _DIRECT.open(self.address() + path, timeout=60) as answer:
            return json.load(answer)

    def stop(self, number: int = signal.SIGTERM) -> int:
        """Gives the exit code, once the children have ended too."""
        children = self.process.children(recursive=True) if self.child.poll() is None else []
        self.child.send_signal(number)
        code = self.child.wait(120)
        wait_until(lambda: not any(map(is_alive, children)), "the children to end with their parent", 60)
        return code

    def __enter__(self) -> "Command":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGKILL)
