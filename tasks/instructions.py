"""How a prompt says that the answer is to be drawn."""

import re
from dataclasses import dataclass

PENS: dict[str, tuple[int, int, int]] = {
    "red": (230, 20, 25),
    "black": (15, 15, 20),
    "blue": (20, 70, 230),
    "green": (0, 150, 50),
    "yellow": (250, 220, 0),
    "orange": (255, 130, 0),
    "purple": (120, 30, 190),
    "magenta": (220, 0, 200),
    "cyan": (0, 190, 215),
}

_COLOUR = rf"\b({'|'.join(PENS)})"
# Surest first: "the blue line" is print, and "a blue line" may be print too in a prompt that asks for a red ring.
_NAMES_A_PEN = (
    rf"(?<!the ){_COLOUR} (?:circles?|rings?|pens?|ink|markers?)\b",
    rf"\bin {_COLOUR}\b(?!-)",
    rf"(?<!the ){_COLOUR} (?:lines?|paths?|strokes?)\b",
)
_ASKS_FOR_RINGS = (
    r"\b(?:put|draw|place|and)(?: \w+){0,3} (?:circles?|rings?)\b|\b(?:circle|ring) (?:the|all|each|every|both)\b"
)


@dataclass(frozen=True)
class Instruction:
    pen: str | None = None  # One of `PENS`; None leaves the colour free.
    rings: bool = False


def read_instruction(prompt: str) -> Instruction:
    """Of an English prompt. What it does not plainly ask for is left free."""
    words = " ".join(prompt.casefold().split())
    pen = next((found[1] for pattern in _NAMES_A_PEN if (found := re.search(pattern, words))), None)
    return Instruction(pen, bool(re.search(_ASKS_FOR_RINGS, words)))
