"""Keys of puzzles that are answered by marking options."""

from itertools import product
from typing import Literal, Self

from pydantic import Field, model_validator

from babygen_eval.tasks.keys.base import BaseKey, require_unique
from babygen_eval.tasks.keys.geometry import Box, Geometric, Shape

Role = Literal["right", "wrong", "neutral"]  # Neutral: a printed example, which may be marked or not.


class Option(Geometric):
    name: str
    figure: Shape
    label: Box | None = None
    tick: Box | None = None
    role: Role = "wrong"


class OptionGrid(Geometric):
    """Evenly spaced options, given by the top left and bottom right ones. Cells are (row, column), from 1."""

    rows: int = Field(ge=1, le=200)
    columns: int = Field(ge=1, le=200)
    first: Box
    last: Box
    right: tuple[tuple[int, int], ...] = ()
    absent: tuple[tuple[int, int], ...] = ()

    def cells(self) -> list[tuple[int, int]]:
        places = product(range(1, self.rows + 1), range(1, self.columns + 1))
        return [place for place in places if place not in self.absent]

    def options(self) -> list[Option]:
        return [
            Option(
                name=f"row {row}, column {column}",
                figure=self.cell(row, column),
                role="right" if (row, column) in self.right else "wrong",
            )
            for row, column in self.cells()
        ]

    def cell(self, row: int, column: int) -> Box:
        across, down = (column - 1) / max(self.columns - 1, 1), (row - 1) / max(self.rows - 1, 1)
        shares = (across, down, across, down)
        return Box(*(a + (b - a) * share for a, b, share in zip(self.first, self.last, shares, strict=True)))


class SelectKey(BaseKey):
    kind: Literal["select"] = "select"
    options: tuple[Option, ...] = ()
    grid: OptionGrid | None = None
    hole: Shape | None = None  # The gap, or question mark cell, where the right option belongs.
    unsure: tuple[Shape, ...] = ()  # Of a derived key: places that may or may not belong to a right option.

    def all_options(self) -> list[Option]:
        return [*self.options, *(self.grid.options() if self.grid else [])]

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        options = self.all_options()
        require_unique((option.name for option in options), "options")
        if not any(option.role == "right" for option in options):
            raise ValueError("no option is right")
        return self
