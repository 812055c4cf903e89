"""The checks that every request passes before it reaches a route."""

import socket
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pollenmon.api.rest.access.callers import Access, operator_of
from pollenmon.api.rest.problems import problem
from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.access.settings import AccessSettings

_READS = frozenset({"GET", "HEAD", "OPTIONS"})
LARGEST_LOGIN_BYTES = 4096
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]


def _without_port(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower().removesuffix(".")


def _is_cross_site(request: Request) -> bool:
    """Browsers name the site that a request comes from; other clients name none."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


class Guard:
    """Refuses foreign hosts, and any change without a login, whether or not its route remembers to ask for one."""

    def __init__(self, app: ASGIApp, hosts: list[str]) -> None:
        self.app = app
        own = socket.gethostname()
        self.hosts = {"localhost", "127.0.0.1", "::1", *map(_without_port, [own, f"{own}.local", *hosts])}

    def check(self, request: Request) -> None:
        host = _without_port(request.headers.get("host", ""))
        if host not in self.hosts and host != (request.scope.get("server") or [None])[0]:
            raise HTTPException(400, f"this station does not answer to {host!r}: add the name to access.hosts")
        if request.method in _READS:
            return
        if request.scope["path"] == "/login":
            length = request.headers.get("content-length", "")
            if "transfer-encoding" in request.headers or not length.isdecimal() or int(length) > LARGEST_LOGIN_BYTES:
                raise HTTPException(413, f"a login states its length, of at most {LARGEST_LOGIN_BYTES} bytes")
        else:
            operator_of(request)
        if _is_cross_site(request):
            raise HTTPException(403, "a page of another site may not change the station")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        answer = self.app
        try:
            self.check(Request(scope))
        except HTTPException as refusal:
            answer = problem(refusal.status_code, refusal.detail, refusal.headers)
        await answer(scope, receive, send_with_headers)


def install(app: FastAPI, data_folder: Path, settings: AccessSettings) -> None:
    app.state.access = Access(Accounts(data_folder), settings)
    app.add_middleware(Guard, hosts=settings.hosts)
