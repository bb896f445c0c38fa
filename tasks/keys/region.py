"""Keys of puzzles that are answered by painting areas."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from babygen_eval.tasks.keys.base import BaseKey, require_unique
from babygen_eval.tasks.keys.geometry import Geometric, Shape

Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")]
PatternRow = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}( #[0-9a-f]{6})*$")]


class Area(Geometric):
    """An area with neither colour nor pattern must stay as it is printed."""

    LENGTHS = ("slack",)

    name: str
    shape: Shape
    colour: Colour | None = None
    pattern: tuple[PatternRow, ...] = ()  # Rows of colours, stretched over the shape's bounding box.
    # For a figure that is drawn on bare paper, and fills no printed outline: how far its edges may lie from these.
    slack: NonNegativeFloat | None = None


class RegionKey(BaseKey):
    kind: Literal["region"] = "region"
    areas: tuple[Area, ...]

    @model_validator(mode="after")
    def _has_paint(self) -> Self:
        require_unique((area.name for area in self.areas), "areas")
        if not any(area.colour or area.pattern for area in self.areas):
            raise ValueError("no area has a colour or a pattern")
        if any(len({len(row) for row in area.pattern}) > 1 for area in self.areas):
            raise ValueError("the rows of a pattern differ in length")
        return self
