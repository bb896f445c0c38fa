"""Keys of puzzles that are answered by writing in blanks."""

import string
from typing import Literal, Self

from pydantic import Field, model_validator

from babygen_eval.tasks.keys.base import BaseKey, require_unique
from babygen_eval.tasks.keys.geometry import Box, Geometric

Alphabet = Literal["digits", "letters", "alphanumeric", "signs"]  # Signs are <, > and =.
CHARACTERS: dict[Alphabet, str] = {
    "digits": string.digits,
    "letters": string.ascii_letters,
    "alphanumeric": string.digits + string.ascii_letters,
    "signs": "<>=",
}


class Blank(Geometric):
    name: str
    box: Box
    answer: str = Field(min_length=1)
    also: tuple[str, ...] = ()  # Other readings that are just as right.


class TextKey(BaseKey):
    kind: Literal["text"] = "text"
    alphabet: Alphabet  # What the question allows, not what its answer happens to use.
    blanks: tuple[Blank, ...] = Field(min_length=1)
    any_order: tuple[str, ...] = ()  # Names of blanks whose answers may change places, like the terms of a sum.
    givens: tuple[Blank, ...] = ()  # Cells whose printed characters must stay as they are, as in a sudoku.

    @model_validator(mode="after")
    def _names_its_blanks(self) -> Self:
        require_unique((blank.name for blank in self.blanks), "blanks")
        if unknown := set(self.any_order) - {blank.name for blank in self.blanks}:
            raise ValueError(f"there is no blank {min(unknown)!r}")
        return self
