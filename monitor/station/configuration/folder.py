"""The `[folder]` table of the configuration."""

from pathlib import Path

from pydantic import Field, PositiveFloat

from pollenmon.section import LocalPath, Section


class FolderSettings(Section):
    """Take samples from a folder that the microscope's own software fills. Nothing in it is changed or deleted."""

    path: LocalPath = Field(Path("inbox"), description="Holds one folder for each sample, with its sample.toml.")
    poll_s: float = Field(2, ge=0, description="How often to look for new samples.")
    settle_s: float = Field(10, ge=0, description="A sample is taken once none of its files has changed for this long.")
    patience_s: float = Field(
        600, ge=0, description="How long a file that cannot be read may stay unchanged before it is set aside."
    )
    voxel_size_um: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = Field(
        None, description="z, y, x, in place of what the files say.", examples=[(1.0, 0.4, 0.4)]
    )
    channel: int | str | None = Field(None, description="By name, or number from 0.", examples=[0])
