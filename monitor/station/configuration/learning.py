"""The `[learning]` section of the configuration."""

from pydantic import Field

from pollenmon.section import LocalPath, Section


class LearningSettings(Section):
    """Training models on the particles that people label at this station."""

    taxa: list[str] = Field(default_factory=list, description="Taxa to label with, besides the built-in ones.")
    reference: LocalPath | None = Field(
        None,
        description="A reference folder that every candidate learns from, besides the station's own labels.",
        examples=["reference"],
    )
