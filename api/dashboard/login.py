"""Logging in and out."""

import logging
import math
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from pollenmon.api.dashboard.rendering import render
from pollenmon.api.rest.access.callers import access_of

router = APIRouter(include_in_schema=False)
log = logging.getLogger(__name__)


def _form(status: int = 200, error: str = "", name: str = "") -> Response:
    return render("login.html", status, error=error, name=name)


def _logged_in(request: Request, name: str) -> Response:
    access = access_of(request)
    lifetime = timedelta(hours=access.settings.session_hours)
    response = RedirectResponse("/", 303, headers={"Cache-Control": "no-store"})
    response.set_cookie(
        access.cookie,
        access.accounts.open_session(name, lifetime),
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        samesite="lax",
        secure="https" in (request.url.scheme, request.headers.get("x-forwarded-proto")),
    )
    return response


@router.get("/login")
def login_page(request: Request, key: str | None = None) -> Response:
    if key is None:
        return _form()
    link = access_of(request).accounts.find("link", key)
    if link is None:
        return _form(401, "This link has expired. Log in, or get a new one from: pollenmon access link")
    return _logged_in(request, link.name)


@router.post("/login")
def log_in(request: Request, username: Annotated[str, Form()] = "", password: Annotated[str, Form()] = "") -> Response:
    access, client = access_of(request), request.client.host if request.client else ""
    if wait_s := access.attempts.begin(client, username):
        response = _form(429, f"Too many failed logins. Try again in {math.ceil(wait_s / 60)} min.", username)
        response.headers["Retry-After"] = str(math.ceil(wait_s))
        return response
    if not access.accounts.check_password(username, password):
        log.warning("failed login from %s", client)
        return _form(401, "The name or the password is wrong.", username)
    access.attempts.succeeded(client, username)
    return _logged_in(request, username)


@router.post("/logout")
def log_out(request: Request) -> Response:
    access = access_of(request)
    access.accounts.close_session(request.cookies.get(access.cookie, ""))
    response = Response(status_code=204)
    response.delete_cookie(access.cookie)
    return response
