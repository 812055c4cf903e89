"""Logins, tokens, sessions and login links, kept as hashes in one file of the station's data folder.

They are not in the database, so that an operator can still log in and read the health page when it is down.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from pollenmon.errors import ConfigurationError, ConflictError, InputError, NotFoundError
from pollenmon.files import atomic_path
from pollenmon.monitor.access.passwords import NOBODY, hash_password, password_matches

FIRST_OPERATOR = "operator"
MOST_SESSIONS = 200
_NAME = re.compile(r"\w[\w.@-]{0,63}")
Kind = Literal["token", "session", "link"]


class Key(BaseModel):
    """What a random secret entitles its holder to."""

    kind: Kind
    name: str
    read_only: bool = False
    created: datetime
    expires: datetime | None = None

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)


class _Contents(BaseModel):
    version: Literal[1] = 1
    passwords: dict[str, str] = {}
    keys: dict[str, Key] = {}

    def issue(self, kind: Kind, name: str, lifetime: timedelta | None = None, read_only: bool = False) -> str:
        secret, now = f"pm_{secrets.token_urlsafe(32)}", datetime.now(UTC)
        expires = None if lifetime is None else now + lifetime
        self.keys[_digest(secret)] = Key(kind=kind, name=name, read_only=read_only, created=now, expires=expires)
        return secret

    def revoke(self, name: str, *kinds: Kind) -> int:
        revoked = [digest for digest, key in self.keys.items() if key.name == name and key.kind in kinds]
        for digest in revoked:
            del self.keys[digest]
        return len(revoked)


@dataclass(frozen=True)
class FirstLogin:
    """Shown once: only their hashes are kept."""

    name: str
    password: str
    token: str


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _plain(name: str) -> str:
    return name.strip().lower()


def _checked(name: str) -> str:
    if not _NAME.fullmatch(_plain(name)):
        raise InputError(f"a name has 1 to 64 letters, digits or the signs . @ - _, which {name!r} has not")
    return _plain(name)


class Accounts:
    """Several processes may hold one of these on the same folder: each sees the others' changes at once."""

    def __init__(self, data_folder: Path) -> None:
        self.path = data_folder / "access.json"
        self._parsed = (b"", _Contents())

    def _read(self) -> _Contents:
        text = self.path.read_bytes() if self.path.exists() else b"{}"
        if text != self._parsed[0]:
            try:
                self._parsed = (text, _Contents.model_validate_json(text))
            except ValidationError as error:
                raise ConfigurationError(f"{self.path} is damaged: remove it and run `pollenmon access add`") from error
        return self._parsed[1]

    @contextmanager
    def _changing(self) -> Iterator[_Contents]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            contents = self._read().model_copy(deep=True)
            yield contents
            contents.keys = {digest: key for digest, key in contents.keys.items() if not key.expired}
            with atomic_path(self.path) as partial:
                partial.touch(mode=0o600)
                partial.write_text(contents.model_dump_json(indent=1), encoding="utf-8")

    def operators(self) -> list[str]:
        return sorted(self._read().passwords)

    def tokens(self) -> list[Key]:
        return [key for key in self._read().keys.values() if key.kind == "token"]

    def create_first_login(self) -> FirstLogin | None:
        """A login and a token for a new station; None where it has a login already."""
        if self.operators():
            return None
        return FirstLogin(FIRST_OPERATOR, self.add_operator(FIRST_OPERATOR), self.add_token("api"))

    def add_operator(self, name: str, password: str | None = None) -> str:
        """Returns the password, which is a random one unless given."""
        if _checked(name) in self.operators():
            raise ConflictError(f"there is a login named {name!r} already")
        return self._store_password(_plain(name), password)

    def set_password(self, name: str, password: str | None = None) -> str:
        """Also ends that operator's sessions and login links."""
        return self._store_password(self._existing(name), password)

    def _store_password(self, name: str, password: str | None) -> str:
        password = secrets.token_urlsafe(15) if password is None else password
        hashed = hash_password(password)
        with self._changing() as contents:
            contents.passwords[name] = hashed
            contents.revoke(name, "session", "link")
        return password

    def _existing(self, name: str) -> str:
        if _plain(name) not in self.operators():
            raise NotFoundError(f"there is no login named {name!r}")
        return _plain(name)

    def remove_operator(self, name: str) -> None:
        with self._changing() as contents:
            del contents.passwords[self._existing(name)]
            contents.revoke(_plain(name), "session", "link")

    def add_token(self, name: str, read_only: bool = False) -> str:
        with self._changing() as contents:
            if any(token.name == _checked(name) for token in self.tokens()):
                raise ConflictError(f"there is a token named {name!r} already")
            return contents.issue("token", _checked(name), read_only=read_only)

    def revoke_token(self, name: str) -> None:
        with self._changing() as contents:
            if not contents.revoke(_plain(name), "token"):
                raise NotFoundError(f"there is no token named {name!r}")

    def login_link(self, base_url: str, name: str = FIRST_OPERATOR, lifetime: timedelta = timedelta(hours=12)) -> str:
        """An address that logs its holder in until it expires."""
        with self._changing() as contents:
            return f"{base_url.rstrip('/')}/login?key={contents.issue('link', self._existing(name), lifetime)}"

    def check_password(self, name: str, password: str) -> bool:
        return password_matches(password, self._read().passwords.get(_plain(name), NOBODY))

    def open_session(self, name: str, lifetime: timedelta) -> str:
        with self._changing() as contents:
            sessions = [digest for digest, key in contents.keys.items() if key.kind == "session"]
            for digest in sessions[: 1 - MOST_SESSIONS]:
                del contents.keys[digest]
            return contents.issue("session", self._existing(name), lifetime)

    def close_session(self, secret: str) -> None:
        with self._changing() as contents:
            contents.keys.pop(_digest(secret), None)

    def find(self, kind: Kind, secret: str) -> Key | None:
        key = self._read().keys.get(_digest(secret))
        return key if key is not None and key.kind == kind and not key.expired else None
