"""Birds and bugs."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.beasts import hat
from babygen_eval.tasks.procedural.suite.cartoons.shapes import (
    Part,
    Sketch,
    Species,
    blob,
    both,
    egg,
    face,
    joined,
    limb,
    marked,
    maybe,
    poly,
    puffy,
    spiky,
    striped,
    stroke,
)  # fmt: skip
from babygen_eval.tasks.procedural.surface import pick


def _foot(x: int, y: int) -> Part:
    toes = poly(
        "orange", f"{x},{y + 9} {x - 10},{y + 17} {x - 3},{y + 16} {x},{y + 20} {x + 3},{y + 16} {x + 9},{y + 17}"
    )
    return joined(x, y, limb("orange", f"{x},{y - 3} {x},{y + 12}", 4), toes)


def _feeler(x: int, y: int, lean: int) -> Part:
    stalk = limb("a-", f"{x},{y} {x + lean * 0.3},{y - 10} {x + lean},{y - 18}", 2.8)
    return joined(x, y, stalk, egg("c", x + lean, y - 18, 4))


def _thin_leg(points: str, paint: str = "a-") -> Part:
    (x, y), *_, (toe_x, toe_y) = (map(float, point.split(",")) for point in points.split())
    return joined(x, y, limb(paint, points, 3.8), egg("c", toe_x, toe_y, 5, 3.6))


def owl(rng: Generator) -> Sketch:
    wing = pick(rng, ("30,44! 14,52 8,74! 15,70! 18,78! 30,68", "30,48! 16,40 0,38! 6,48! 1,53! 10,58! 8,64! 30,68"))
    return [
        *both(_foot(40, 80)),
        *both(joined(34, 20, blob("a-", "27,28! 22,16 22,3! 32,10 44,16!"))),
        *both(joined(28, 54, blob("b", wing))),
        *marked(blob("a", "50,13 70,19 77,42 76,68 64,85 50,88 36,85 24,68 23,42 30,19"), egg("a+", 50, 73, 18, 20)),
        *(stroke(f"{x - 4},{y} {x},{y + 3} {x + 4},{y}") for x, y in ((44, 64), (56, 64), (50, 73))),
        *both(egg("b+", 38.5, 35, 12.5)),
        poly("orange", "45,44 55,44 50,54"),
        face(rng, 50, 35, 11.5, None, 7.5),
    ]


def penguin(rng: Generator) -> Sketch:
    return [
        *both(joined(40, 88, blob("orange", "44,85! 44,97! 36,94! 31,99! 29,93! 21,93! 32,84"))),
        *both(joined(31, 50, blob("a", "33,42! 20,50 4,52! 14,62 32,62!"))),
        joined(50, 12, poly("a", "44,13 40,0 48,6 52,-4 55,6 63,2 56,13")),
        blob("a", "50,9 66,16 70,38 76,66 68,86 50,91 32,86 24,66 30,38 34,16"),
        egg("a+", 50, 68, 17, 19),
        *maybe(rng, joined(62, 46, limb("b", "62,46 74,40 85,30", 6, 8)), limb("b", "32,45 50,49 68,45", 7)),
        blob("orange", "43,37! 50,34 57,37! 50,44!"),
        face(rng, 50, 26, 7.5, None),
    ]


def bird(rng: Generator) -> Sketch:
    return [
        *(joined(26, 58, egg(paint, x, y, 15, 5, tilt)) for paint, x, y, tilt in (("b", 15, 46, 45), ("c", 11, 60, 0))),
        _foot(40, 76),
        _foot(58, 76),
        joined(48, 46, blob("b", "40,48! 32,32 30,14! 38,20! 42,13! 54,30 56,46!")),
        joined(68, 18, blob("c", "62,20! 58,6 65,8! 69,0 73,8! 80,5 76,20!")),
        joined(85, 36, poly("orange", "83,29 102,34 91,37 99,43 83,42")),
        *marked(egg("a", 49, 60, 28, 20), egg("a+", 66, 72, 22, 15)),
        egg("a", 70, 34, 18),
        joined(56, 58, blob("b", "58,55 46,52 30,58! 37,61! 33,66! 46,70 56,65")),
        face(rng, 72, 31, 6.5, None),
    ]


def duck(rng: Generator) -> Sketch:
    return [
        _foot(38, 80),
        _foot(56, 80),
        joined(22, 60, poly("a-", "26,54 6,38 9,51 0,50 18,70")),
        joined(78, 34, limb("orange", "76,35 88,35 97,31", 10, 6)),
        blob("a", "16,58 34,54 52,52 56,36 72,38 73,52 79,68 66,84 40,86 22,77"),
        egg("a", 64, 27, 17),
        joined(56, 66, blob("b", "58,62 44,58 28,60! 34,66! 32,71! 46,77 57,72")),
        face(rng, 66, 24, 6.5, None),
        *(hat(rng, 63, 11) or [joined(62, 12, poly("a", "58,12 52,1 61,5 65,-3 68,12"))]),
    ]


def bee(rng: Generator) -> Sketch:
    return [
        joined(50, 44, egg("b+", 33, 26, 10, 22, -38)),
        joined(54, 44, egg("b+", 53, 21, 9, 21, -4)),
        joined(16, 62, poly("a-", "16,56 0,66 17,68")),
        *(_thin_leg(f"{x},70 {x - 3},81 {x + 1},91") for x in (30, 44, 58)),
        _feeler(72, 36, -4),
        _feeler(84, 37, 10),
        *striped(egg("a", 41, 59, 29, 19, -8), "b-", int(rng.integers(2, 4))),
        egg("a", 78, 50, 18),
        face(rng, 79, 46, 7),
    ]


def butterfly(rng: Generator) -> Sketch:
    upper = pick(rng, ("48,48! 36,24 14,12 3,24 8,44 26,53", "48,48! 34,24 2,12! 6,34 14,50 30,53"))
    lower = pick(rng, ("48,54! 26,54 14,66 18,83 34,84 44,70", "48,54! 26,54 16,66 20,78 16,95! 36,84 44,70"))
    return [
        *both(joined(46, 56, blob("b", lower), egg("c", 29, 69, 7))),
        *both(joined(46, 48, blob("a", upper), egg("b+", 18, 30, 7.5), egg("d", 29, 43, 5))),
        *both(_feeler(46, 20, -9)),
        *striped(egg("d", 50, 61, 7, 25), "d+", 3, upright=False),
        egg("d+", 50, 30, 15, 14),
        face(rng, 50, 27, 6.2, 9.5, 5.6),
    ]


def beetle(rng: Generator) -> Sketch:
    legs = ("30,48 18,44 11,35", "28,62 15,62 6,66", "32,78 21,84 17,94")
    spots = ((38, 54), (33, 68), (42, 80))
    return [
        *(leg for points in legs for leg in both(_thin_leg(points))),
        *both(_feeler(44, 17, -10)),
        egg("a", 50, 63, 26, 29),
        stroke("50,40 50,92"),
        *(spot for x, y in spots for spot in both(egg("b", x, y, rng.uniform(4.2, 5.6)))),
        egg("a+", 50, 29, 18, 16),
        face(rng, 50, 26, 7.5, 10),
    ]


def spider(rng: Generator) -> Sketch:
    legs = ("32,40 18,26 6,30", "28,50 12,45 1,54", "30,60 15,63 9,76", "38,68 28,77 28,90")
    return [
        *(leg for points in legs for leg in both(_thin_leg(points))),
        *marked(pick(rng, (egg("a", 50, 52, 25, 23), spiky("a", 50, 52, 27, 25, 22, 0.12))), egg("b", 50, 78, 26, 11)),
        face(rng, 50, 45, 9, 13, 7.5),
        *hat(rng, 50, 30),
    ]


def ant(rng: Generator) -> Sketch:
    legs = ("50,54 36,50 28,40", "58,54 72,56 82,47", "56,62 68,68 79,68", "50,68 54,83 64,93", "42,72 38,87 30,97")
    return [
        *map(_thin_leg, legs),
        _feeler(52, 16, -11),
        _feeler(64, 16, 10),
        *striped(egg("a", 29, 72, 20, 13, -22), "a-", 2),
        egg("a", 53, 57, 10, 14, 15),
        egg("a", 58, 30, 19, 17),
        face(rng, 59, 27, 7.5),
    ]


def snail(rng: Generator) -> Sketch:
    return [
        _feeler(75, 32, -6),
        _feeler(87, 32, 8),
        joined(18, 82, limb("a+", "24,82 8,82 -3,75", 13, 3)),
        blob("a+", "14,80 40,72 64,68 70,46 92,46 90,72 78,88 46,90 20,89"),
        *(hat(rng, 36, 28) or [joined(36, 30, limb("green", "36,30 34,14", 3), puffy("d", 34, 11, 9, 9, 5))]),
        egg("a", 38, 54, 28, 27),
        egg("b", 41, 57, 19),
        egg("c", 43, 59, 10),
        egg("a+", 81, 43, 17, 16),
        face(rng, 82, 40, 7),
    ]


BIRDS_AND_BUGS: tuple[Species, ...] = (owl, penguin, bird, duck, bee, butterfly, beetle, spider, ant, snail)
