"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from pollenmon.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap an optional import, so that its absence gives the line that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(f'{purpose} needs {error.name}: run pip install ".[{extra}]"') from error
