"""HTTP servers in processes of their own, and how many requests they answer."""

import http.client
import json
import multiprocessing
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


def _empty() -> dict[str, str]:
    return {}


def _serve(listener: socket.socket, config: Path | None) -> None:
    import uvicorn
    from fastapi import FastAPI

    from pollenmon.api.web.app import create_app
    from pollenmon.monitor.station.context import open_station

    app = FastAPI() if config is None else create_app(open_station(config))
    if config is None:
        app.get("/empty")(_empty)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)).run([listener])


@dataclass(frozen=True)
class Server:
    link: http.client.HTTPConnection

    def get(self, path: str) -> bytes:
        self.link.request("GET", path)
        answer = self.link.getresponse()
        body = answer.read()
        if answer.status != 200:
            raise RuntimeError(f"{path} gave {answer.status}: {body!r}")
        return body

    def all_items(self, path: str | None) -> list[Any]:
        items = []
        while path:
            page = json.loads(self.get(path))
            items, path = items + page["items"], page["next"]
        return items


@contextmanager
def serving(config: Path | None) -> Iterator[Server]:
    """A station's API on loopback. With no station, a bare FastAPI with the synchronous route /empty."""
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(listener, config), daemon=True)
        process.start()
        link = http.client.HTTPConnection(*listener.getsockname(), timeout=120)
        try:
            yield Server(link)
        finally:
            link.close()
            process.terminate()
            process.join()


def requests_per_second(targets: list[tuple[Server, str]], rounds: int = 75, requests: int = 20) -> list[float]:
    """Each one's best round, from one client that waits for each answer. Rounds take turns, so load hits all alike."""
    best = [0.0] * len(targets)
    for _ in range(rounds):
        for place, (server, path) in enumerate(targets):
            start = time.perf_counter()
            for _ in range(requests):
                server.get(path)
            best[place] = max(best[place], requests / (time.perf_counter() - start))
    return best
