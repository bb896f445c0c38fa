"""Multiple choice: options that give nothing away, and the ways to lay them out by their question."""

import math
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple, TypeVar

from numpy.random import Generator

from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.select import Option
from babygen_eval.tasks.procedural.suite.kit.page import Page, Panel
from babygen_eval.tasks.procedural.surface import WHITE, cells, lighter, pick, sample, square

Candidate = TypeVar("Candidate", bound=Hashable)

_NUMBERINGS = ("ABCDEFGHIJKLMNOP", "ABCDEFGHIJKLMNOP", "abcdefghijklmnop", tuple(map(str, range(1, 17))))
_LABELS = ("plain", "plain", "bracket", "badge", "tile", "tick", "none")
_LABEL_ROOM = 44  # Pixels.
_TRIES = 200  # For each option.


class Choices(NamedTuple):
    page: Page
    key: SelectKey
    question: Box | None  # Where the question's panel lies on the page.
    panels: list[Box]  # The same for each option's.


def near_misses(
    rng: Generator, first: Candidate, altered: Callable[[Candidate], Candidate | None], count: int
) -> list[Candidate] | None:
    """`count` different candidates in random order, each a slight change of another; None if there are too few.

    Choose the right one from these afterwards, at random, and build the question from it. Then no rule that looks
    at the options alone, such as the largest or the most typical, can beat chance.
    """
    found = [first]
    for _ in range(_TRIES * count):
        if (candidate := altered(pick(rng, found))) is not None and candidate not in found:
            found.append(candidate)
        if len(found) == count:
            return sample(rng, found)
    return None


def multiple_choice(
    rng: Generator,
    question: Panel | None,
    options: Sequence[Panel],
    right: Collection[int],
    titles: Sequence[str],
    hole: Box | None = None,
    is_example: bool = False,
) -> Choices:
    """Lay out the options in their order, below the question or beside it.

    `hole` is the gap in the question's panel where the answer belongs. A question that `is_example` looks like an
    option, so a mark on it counts for nothing.
    """
    style, label = options[0].style, pick(rng, _LABELS)
    gap, above = int(rng.integers(30, 48)), label != "tick" and rng.random() < 0.3
    room = _LABEL_ROOM * (label != "none")
    cell = max(each.size[0] for each in options) + gap, max(each.size[1] for each in options) + gap + room
    asked = (question.size[0] + 24, question.size[1] + 28) if question else (0, 0)
    beside, rows, columns = _arrangement(rng, asked, cell, len(options))
    block = columns * cell[0], rows * cell[1]
    page = Page(rng, style, _joined(asked, block, beside), titles)
    body, placed, entries = page.body, None, []
    if beside:
        top, field = body._replace(right=body.left + asked[0]), body._replace(left=body.left + asked[0])
        field = field.grown(0, (block[1] - field.height) / 2)
    else:
        top, field = body._replace(bottom=body.top + asked[1]), body._replace(top=body.top + asked[1])
    ground = pick(rng, ("none", "none", "band", "cards", "outlines"))
    if ground == "band":
        page.card(field, lighter(style.accent, 0.9), None)
    if question:
        placed = page.paste(question, Point(top.centre.x, top.centre.y - 4 * (not beside)))
        if is_example:
            entries.append(Option(name="example", figure=moved(question.drawn_box(), placed), role="neutral"))
    panels, names = [], pick(rng, _NUMBERINGS)
    for index, (option, place) in enumerate(zip(options, cells(field, rows, columns), strict=False)):
        if ground == "cards":
            page.card(place.grown(-5), lighter(style.ink, 0.94), None)
        elif ground == "outlines":
            page.card(place.grown(-5), None, lighter(style.accent, 0.4), 1.5)
        x, y = place.centre
        panels.append(page.paste(option, Point(x, y + (room if above else -room) / 2)))
        spot = Point(x, place.top + room / 2 + 8 if above else place.bottom - room / 2 - 8)
        printed = _draw_label(page, label, names[index], spot)
        entries.append(
            Option(
                name=names[index] if label not in ("tick", "none") else f"option {index + 1}",
                figure=moved(option.drawn_box(), panels[-1]),
                label=None if label == "tick" else printed,
                tick=printed if label == "tick" else None,
                role="right" if index in right else "wrong",
            )
        )
    gap_on_page = moved(hole, placed) if hole and placed else None
    return Choices(page, SelectKey(size=page.size, options=tuple(entries), hole=gap_on_page), placed, panels)


def moved(box: Box, panel: Box) -> Box:
    """A box of a panel's own, on the page where that panel lies."""
    return Box(box.left + panel.left, box.top + panel.top, box.right + panel.left, box.bottom + panel.top)


def _arrangement(rng: Generator, asked: tuple[int, int], cell: tuple[int, int], count: int) -> tuple[bool, int, int]:
    """Whether the options stand beside the question, and their rows and columns: any that makes a compact page."""
    grids = [
        (rows, math.ceil(count / rows)) for rows in range(1, count + 1) if count % rows == 0 or rows == 2 < count - 2
    ]
    longest = {
        (beside, rows, columns): max(_joined(asked, (columns * cell[0], rows * cell[1]), beside))
        for beside in ((False, True) if asked[0] else (False,))
        for rows, columns in grids
        if beside or columns > 1
    }
    compact = [each for each, side in longest.items() if side <= 1.25 * min(longest.values())]
    return pick(rng, compact + 2 * [each for each in compact if not each[0]])


def _joined(asked: tuple[int, int], block: tuple[int, int], beside: bool) -> tuple[int, int]:
    return (asked[0] + block[0], max(asked[1], block[1])) if beside else (max(asked[0], block[0]), asked[1] + block[1])


def _draw_label(page: Page, label: str, name: str, centre: Point) -> Box | None:
    style, box = page.style, square(centre, 36 if label == "tick" else 28)
    match label:
        case "none":
            return None
        case "tick":
            page.card(box, WHITE, lighter(style.ink, 0.45), 1.5, 3)  # Grey, so that any pen shows across it.
        case "badge":
            page.disc(centre, 14, style.accent)
            page.text(name, centre, 18, WHITE)
        case "tile":
            page.card(box, WHITE, style.accent, 1.5, 4)
            page.text(name, centre, 19)
        case _:
            page.text(name + ")" * (label == "bracket"), centre, 24)
    return box
