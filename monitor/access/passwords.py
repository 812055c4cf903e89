"""Salted scrypt hashes of passwords."""

import hashlib
import hmac
import secrets

from pollenmon.errors import InputError

SHORTEST, LONGEST = 10, 200
# One of OWASP's equivalent settings for scrypt, the one that needs 16 MB.
_COST = (2**14, 8, 5)
NOBODY = "scrypt${}${}${}$00$00".format(*_COST)
"""Checked for a name that does not exist, so that the time taken does not tell which names do."""


def _derive(password: str, salt: bytes, n: int, r: int, p: int) -> str:
    return hashlib.scrypt(password.encode(), salt=salt, n=n, r=r, p=p, dklen=32).hex()


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"a password has {SHORTEST} to {LONGEST} characters, not {len(password)}")
    salt = secrets.token_bytes(16)
    return "$".join(["scrypt", *map(str, _COST), salt.hex(), _derive(password, salt, *_COST)])


def password_matches(password: str, stored: str) -> bool:
    _, n, r, p, salt, expected = stored.split("$")
    return hmac.compare_digest(_derive(password, bytes.fromhex(salt), int(n), int(r), int(p)), expected)
