"""Who may call what. `install` guards the whole application; routes state their need as a dependency."""

from pollenmon.api.rest.access.callers import (
    Operator,
    may_inspect,
    require_inspector,
    require_operator,
    require_reader,
)
from pollenmon.api.rest.access.guard import install

__all__ = ["Operator", "install", "may_inspect", "require_inspector", "require_operator", "require_reader"]
