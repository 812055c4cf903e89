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

from pollenmon.clock import Clock


def _empty() -> dict[str, str]:
    return {}


def _serve(listener: socket.socket, config: Path | None, clock: Clock | None) -> None:
    import uvicorn
    from fastapi import FastAPI

    from pollenmon.api.web.app import create_app
    from pollenmon.monitor.station.context import open_station

    app = FastAPI() if config is None else create_app(open_station(config, clock))
    if config is None:
        app.get("/empty")(_empty)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)).run([listener])


@dataclass(frozen=True)
class Server:
    link: http.client.HTTPConnection
    headers: dict[str, str]

    def ask(self, method: str, path: str, body: bytes | dict[str, Any] | None = None) -> http.client.HTTPResponse:
        """The caller reads the answer to its end."""
        if isinstance(body, dict):
            self.link.request(method, path, json.dumps(body), self.headers | {"Content-Type": "application/json"})
        else:
            self.link.request(method, path, body, self.headers)
        answer = self.link.getresponse()
        if answer.status >= 300:
            raise RuntimeError(f"{path} gave {answer.status}: {answer.read()!r}")
        return answer

    def get(self, path: str) -> bytes:
        return self.ask("GET", path).read()

    def all_items(self, path: str | None) -> list[Any]:
        items = []
        while path:
            page = json.loads(self.get(path))
            items, path = items + page["items"], page["next"]
        return items


@contextmanager
def serving(config: Path | None, clock: Clock | None = None, token: str | None = None) -> Iterator[Server]:
    """A station's API on loopback. With no station, a bare FastAPI with the synchronous route /empty."""
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(listener, config, clock))
        process.start()
        link = http.client.HTTPConnection(*listener.getsockname(), timeout=120)
        try:
            yield Server(link, {"Authorization": f"Bearer {token}"} if token else {})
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
