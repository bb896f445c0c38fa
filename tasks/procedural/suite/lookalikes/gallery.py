"""Many large options close together: in rows that may be staggered, below their example or in a ring round it."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.select import Option
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import Cartoon
from babygen_eval.tasks.procedural.suite.kit.choices import Choices, moved
from babygen_eval.tasks.procedural.suite.kit.page import Page, Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick, square

# The length of each row, by the number of places.
_ROWS = {
    4: (2, 2), 5: (2, 1, 2), 6: (3, 3), 7: (2, 3, 2), 8: (3, 2, 3), 9: (3, 3, 3), 10: (3, 4, 3), 11: (4, 3, 4),
    12: (4, 4, 4), 13: (4, 5, 4), 14: (5, 4, 5), 15: (5, 5, 5), 16: (4, 4, 4, 4), 17: (3, 4, 3, 4, 3),
    18: (5, 4, 5, 4), 19: (4, 4, 3, 4, 4), 20: (5, 5, 5, 5), 21: (5, 4, 3, 4, 5), 25: (5, 5, 5, 5, 5),
}  # fmt: skip
_LABEL_ROOM = 32  # Pixels: enough that a label is plainly nearer to its own figure than to the one below.


def portraits(style: Style, cartoons: Sequence[Cartoon], card: Colour | None = None) -> list[Panel]:
    """Panels of one size, each with a cartoon's origin at its centre."""
    reach = np.abs([cartoon.box for cartoon in cartoons]).reshape(-1, 2).max(axis=0) + (7 if card else 2)
    width, height = (2 * np.ceil(reach).astype(int)).tolist()
    panels = [Panel(style, (width, height)) for _ in cartoons]
    for panel, cartoon in zip(panels, cartoons, strict=True):
        if card:
            panel.card(panel.box, card, None, radius=4)
        cartoon.draw(panel, panel.box.centre)
    return panels


def gallery(
    rng: Generator,
    example: Panel | None,
    options: Sequence[Panel],
    right: Collection[int],
    titles: Sequence[str],
    ring: bool = False,
    label_spot: Point | None = None,
) -> Choices:
    """A `ring` has an even number of options, and an example no larger than they are.

    `label_spot` is an offset from each panel's centre at which all options are dark, so that a label may lie there.
    """
    style, rows, gap = options[0].style, _ROWS[len(options) + ring], int(rng.integers(18, 28))
    label = "inside" if label_spot else pick(rng, ("none", "plain", "ringed", "tick"))
    room = _LABEL_ROOM * (label not in ("none", "inside"))
    cell = np.array(options[0].size) + np.array([gap, gap + room])
    places = np.array(
        [(x - (length - 1) / 2, y - (len(rows) - 1) / 2) for y, length in enumerate(rows) for x in range(length)]
    )
    if (ring or not example) and rng.random() < 0.3 and max(rows) * cell[1] < 800:
        places = places[np.lexsort((places[:, 1], places[:, 0]))][:, ::-1]
    width, height = np.rint((np.ptp(places, axis=0) + 1) * cell).astype(int).tolist()
    heading = example.size[1] + gap + 6 if example and not ring else 0
    page = Page(rng, style, (width, heading + height), titles)
    middle = np.array([page.body.centre.x, page.body.top + heading + height / 2])
    centres, entries, placed = [Point(*each) for each in (middle + places * cell).tolist()], [], None
    if example:
        x, y = centres.pop(len(centres) // 2) if ring else (page.body.centre.x, page.body.top + heading / 2)
        placed = page.paste(example, Point(x, y - room * ring / 2))
        entries.append(Option(name="example", figure=moved(example.drawn_box(), placed), role="neutral"))
    boxed, lettered, panels = len(set(rows)) == 1 and not ring and rng.random() < 0.4, rng.random() < 0.5, []
    for index, (option, (x, y)) in enumerate(zip(options, centres, strict=True)):
        if boxed:
            page.card(Box(x, y, x, y).grown(*(cell / 2 - 4)), None, lighter(style.accent, 0.3), 1.5, 6)
        panel = page.paste(option, Point(x, y - room / 2))
        name = chr(ord("A") + index) if lettered else str(index + 1)
        spot = Point(*np.add(panel.centre, label_spot).tolist()) if label_spot else Point(x, panel.bottom + 16)
        printed = _draw_label(page, label, name, spot)
        entries.append(
            Option(
                name=f"option {index + 1}" if label in ("none", "tick") else name,
                figure=moved(option.drawn_box(), panel),
                label=None if label == "tick" else printed,
                tick=printed if label == "tick" else None,
                role="right" if index in right else "wrong",
            )
        )
        panels.append(panel)
    return Choices(page, SelectKey(size=page.size, options=tuple(entries)), placed, panels)


def _draw_label(page: Page, label: str, name: str, centre: Point) -> Box | None:
    match label:
        case "none":
            return None
        case "tick":
            page.card(square(centre, 21), WHITE, page.style.ink, 1.2, 3)
        case "ringed":
            page.card(square(centre, 24), WHITE, page.style.accent, 1.2, 12)
            page.text(name, centre, 15)
        case _:
            page.text(name, centre, 20, WHITE if label == "inside" else None)
    return square(centre, 24)
