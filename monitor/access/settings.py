"""The `[access]` section of the configuration."""

from typing import Literal

from pydantic import Field

from pollenmon.section import Section


class AccessSettings(Section):
    """Who may read. Every change needs a login, which `pollenmon access` manages."""

    public: Literal["nothing", "concentrations", "everything"] = Field(
        "concentrations",
        description="Readable without a login: nothing, concentrations, or everything (images and internals too).",
    )
    hosts: list[str] = Field(
        default_factory=list,
        description="Names under which the station is reached, besides localhost and its own name and address.",
    )
    session_hours: float = Field(336.0, gt=0, le=8784, description="How long a login in a browser lasts.")
