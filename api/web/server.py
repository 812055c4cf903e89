"""Serving the application until a signal asks for the end."""

import signal
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn
from fastapi import FastAPI

from pollenmon.api.web.app import stop_streams
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.station.daemon import systemd

GRACE_S = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ConfigurationError(f"cannot listen on {host} port {port} (see [server] and --port): {error}") from error
    # Connections inherit this. Without it, an answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """From the moment that it is made, SIGTERM and Ctrl-C ask it to end, and its caller then cleans up."""

    def __init__(self, app: FastAPI, on_ready: Callable[[], None]) -> None:
        settings = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=GRACE_S
        )
        super().__init__(settings)
        self._app, self._on_ready = app, on_ready
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._ask_to_end)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        systemd.notify("READY=1")
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        systemd.notify("STOPPING=1")
        stop_streams(self._app)
        await super().shutdown(sockets)

    def _ask_to_end(self, number: int, frame: FrameType | None) -> None:
        self.should_exit = True
