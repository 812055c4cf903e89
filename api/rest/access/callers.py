"""Who made a request, and the three things that a route can ask of them."""

import hashlib
import hmac
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.access.attempts import LoginAttempts
from pollenmon.monitor.access.settings import AccessSettings


@dataclass(frozen=True)
class Access:
    accounts: Accounts
    settings: AccessSettings
    attempts: LoginAttempts = field(default_factory=LoginAttempts)

    @property
    def cookie(self) -> str:
        # Browsers share cookies between ports, so two stations on one machine need two names.
        return f"pollenmon_{hashlib.sha256(bytes(self.accounts.path.absolute())).hexdigest()[:8]}"


@dataclass(frozen=True)
class Caller:
    name: str
    read_only: bool = False
    csrf_token: str | None = None
    """What a browser's session must repeat in `X-CSRF-Token`. A bearer token needs none."""


def access_of(request: Request) -> Access:
    access: Access = request.app.state.access
    return access


def caller_of(request: Request) -> Caller | None:
    access = access_of(request)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        key = access.accounts.find("token", token.strip())
        return None if key is None else Caller(f"token:{key.name}", key.read_only)
    session = request.cookies.get(access.cookie)
    if session and (key := access.accounts.find("session", session)):
        return Caller(key.name, csrf_token=hmac.new(session.encode(), b"csrf", "sha256").hexdigest())
    return None


def _login_needed() -> HTTPException:
    detail = "log in, or send a token as 'Authorization: Bearer TOKEN'"
    return HTTPException(401, detail, headers={"WWW-Authenticate": "Bearer"})


def operator_of(request: Request) -> str:
    """The name under which a change is recorded."""
    caller = caller_of(request)
    if caller is None:
        raise _login_needed()
    if caller.read_only:
        raise HTTPException(403, "this token may only read")
    repeated = request.headers.get("x-csrf-token", "").encode()
    if caller.csrf_token is not None and not hmac.compare_digest(repeated, caller.csrf_token.encode()):
        raise HTTPException(403, "the request lacks this session's X-CSRF-Token: load the page again")
    return caller.name


def may_inspect(request: Request) -> bool:
    """Whether images and internals may be shown."""
    return access_of(request).settings.public == "everything" or caller_of(request) is not None


_Documented = Annotated[object, Depends(HTTPBearer(scheme_name="token", auto_error=False))]


async def require_reader(request: Request) -> None:
    """For concentrations, which are public unless the configuration says otherwise."""
    if access_of(request).settings.public == "nothing" and caller_of(request) is None:
        raise _login_needed()


async def require_inspector(request: Request, _: _Documented) -> None:
    """For reading images and internals."""
    if not may_inspect(request):
        raise _login_needed()


async def require_operator(request: Request, _: _Documented) -> str:
    """For every change."""
    return operator_of(request)


Operator = Annotated[str, Depends(require_operator)]
