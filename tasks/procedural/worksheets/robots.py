"""Puzzles about telling robots apart."""

from numpy.random import Generator

from babygen_eval.tasks.keys import LinksKey, SelectKey
from babygen_eval.tasks.keys.geometry import Point
from babygen_eval.tasks.keys.links import Anchor
from babygen_eval.tasks.keys.select import Option
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.surface import INK, WHITE, Colour, cells, pick, sample, square
from babygen_eval.tasks.procedural.worksheets.figures import Robot, draw_figure, related_robots, robot_figure
from babygen_eval.tasks.procedural.worksheets.sheet import SQUARE, Sheet, paints

_CHANGED_LIMBS = (3, 2, 2, 1, 1)  # By difficulty: fewer changes make closer lookalikes.


def odd_one_out(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Find the odd one out", SQUARE)
    rows, columns = difficulty + 2, difficulty + 3
    usual, odd = related_robots(rng, 2, _CHANGED_LIMBS[difficulty - 1])
    robots = sample(rng, [odd] + [usual] * (rows * columns - 1))
    options = _draw_crowd(sheet, sheet.body.top, robots, columns, odd, *paints(rng, 1))
    key = SelectKey(size=sheet.size, options=options)
    return Draft(sheet.picture(), key, "One robot differs from all the others. Draw a red circle around it.")


def find_all(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Find every twin")
    rows, columns = ((2, 4), (3, 4), (4, 5), (5, 6), (6, 7))[difficulty - 1]
    wanted, *others = related_robots(rng, 4 + difficulty, _CHANGED_LIMBS[difficulty - 1])
    twins = int(rng.integers(2, 4)) + difficulty // 2
    robots = sample(rng, [wanted] * twins + [pick(rng, others) for _ in range(rows * columns - twins)])
    (colour,) = paints(rng, 1)
    example = _draw_example(sheet, wanted, colour, 130)
    options = _draw_crowd(sheet, sheet.body.top + 180, robots, columns, wanted, colour)
    key = SelectKey(size=sheet.size, options=(example, *options))
    return Draft(sheet.picture(), key, "Draw a red circle around each robot that is the same as the one in the frame.")


def find_shadow(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Find the shadow")
    rows, columns = ((1, 3), (2, 2), (2, 3), (2, 3), (2, 4))[difficulty - 1]
    robots = related_robots(rng, rows * columns, _CHANGED_LIMBS[difficulty - 1])
    wanted, ticked = pick(rng, robots), rng.random() < 0.4
    options = [_draw_example(sheet, wanted, paints(rng, 1)[0], 180)]
    places = cells(sheet.body._replace(top=sheet.body.top + 230), rows, columns)
    for name, robot, cell in zip("ABCDEFGH", robots, places, strict=False):
        side, (x, y) = min(cell.width * 0.74, 160), cell.centre
        figure = draw_figure(sheet, robot_figure(robot), Point(x, y - 26), side, None)
        label = sheet.badge(name, Point(x - 28 * ticked, y + side / 2 + 8))
        tick = square(Point(x + 28, label.centre.y), 34) if ticked else None
        if tick:
            sheet.card(tick, radius=5)
        role = "right" if robot == wanted else "wrong"
        options.append(Option(name=name, figure=figure, label=label, tick=tick, role=role))
    key = SelectKey(size=sheet.size, options=tuple(options))
    return Draft(sheet.picture(), key, "Which shadow belongs to the robot in the frame? Draw a red circle around it.")


def match_pairs(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Match the shadows")
    count = difficulty + 2
    robots = related_robots(rng, count, _CHANGED_LIMBS[difficulty - 1])
    order = sample(rng, range(count))
    while sum(place == index for place, index in enumerate(order)) > 1:  # Mostly level lines would be a giveaway.
        order = sample(rng, range(count))
    colours, anchors = paints(rng, 6), []
    for row, cell in enumerate(cells(sheet.body, count, 1)):
        side, y = min(cell.height * 0.8, 140), cell.centre.y
        for name, robot, x, inward, colour in (
            (f"robot {row + 1}", robots[row], cell.left + 80, 1, colours[row % len(colours)]),
            (f"shadow {row + 1}", robots[order[row]], cell.right - 80, -1, None),
        ):
            figure = draw_figure(sheet, robot_figure(robot), Point(x, y), side, colour)
            dot = Point(x + inward * (side / 2 + 26), y)
            sheet.disc(dot, 7, INK)
            anchors.append(Anchor(name=name, point=dot, figure=figure))
    pairs = tuple((f"robot {index + 1}", f"shadow {place + 1}") for place, index in enumerate(order))
    key = LinksKey(size=sheet.size, anchors=tuple(anchors), pairs=pairs)
    return Draft(sheet.picture(), key, "Connect each robot to its own shadow with a red line, from dot to dot.")


def _draw_example(sheet: Sheet, robot: Robot, colour: Colour, side: float) -> Option:
    centre = Point(sheet.body.centre.x, sheet.body.top + side / 2 + 14)
    sheet.card(square(centre, side + 32), WHITE, sheet.theme, 3)
    return Option(name="example", figure=draw_figure(sheet, robot_figure(robot), centre, side, colour), role="neutral")


def _draw_crowd(
    sheet: Sheet, top: float, robots: list[Robot], columns: int, wanted: Robot, colour: Colour
) -> tuple[Option, ...]:
    places = cells(sheet.body._replace(top=top), len(robots) // columns, columns)
    side = 0.74 * min(places[0].width, places[0].height)
    return tuple(
        Option(
            name=f"row {index // columns + 1}, column {index % columns + 1}",
            figure=draw_figure(sheet, robot_figure(robot), cell.centre, side, colour),
            role="right" if robot == wanted else "wrong",
        )
        for index, (robot, cell) in enumerate(zip(robots, places, strict=True))
    )
