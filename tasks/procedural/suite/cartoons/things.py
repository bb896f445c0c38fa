"""Vehicles, toys and things about the house."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.shapes import (
    Part,
    Sketch,
    Species,
    blob,
    both,
    coat,
    egg,
    face,
    fitted,
    joined,
    limb,
    marked,
    poly,
    puffy,
    slab,
    striped,
    stroke,
)  # fmt: skip
from babygen_eval.tasks.procedural.surface import pick


def _wheel(x: float, y: float, radius: float) -> Part:
    return fitted(x, y - radius / 2, egg("slate", x, y, radius), egg("d+", x, y, radius / 2))


def _flag(x: int, y: int) -> Part:
    return joined(
        x, y, limb("grey", f"{x},{y + 2} {x},{y - 20}", 2.5), poly("d", f"{x},{y - 21} {x + 16},{y - 15} {x},{y - 9}")
    )


def car(rng: Generator) -> Sketch:
    return [
        fitted(42, 32, slab("c", 30, 18, 54, 33, 3)),
        _flag(12, 50),
        joined(8, 68, limb("grey", "10,68 -4,69", 5)),
        fitted(94, 58, egg("yellow", 97, 57, 5, 6)),
        blob("b", "20,54! 28,34 44,30 62,32 76,54!"),
        poly("sky", "28,51 34,37 46,36 46,51"),
        poly("sky", "51,51 51,36 60,37 68,51"),
        *marked(slab("a", 4, 50, 96, 75, 9), slab("a+", 0, 57, 100, 63)),
        _wheel(26, 76, 11),
        _wheel(74, 76, 11),
    ]


def engine(rng: Generator) -> Sketch:
    funnel = poly("c", "70,44 66,20 84,20 80,44"), slab("d", 64, 16, 86, 22)
    return [
        fitted(75, 42, *funnel),
        fitted(53, 43, slab("d", 47, 30, 59, 48, 5)),
        fitted(88, 53, egg("yellow", 93, 52, 6)),
        fitted(86, 72, poly("c", "84,64 102,82 84,82")),
        *striped(slab("a", 34, 41, 91, 68, 7), "a+", int(rng.integers(2, 4))),
        slab("b", 8, 26, 38, 68),
        slab("sky", 14, 33, 32, 48),
        fitted(23, 26, slab("c", 3, 19, 43, 27, 3)),
        slab("a-", 4, 66, 88, 74),
        _wheel(23, 76, 14),
        _wheel(53, 81, 9),
        _wheel(74, 81, 9),
    ]


def digger(rng: Generator) -> Sketch:
    arm = limb("c", "58,58 72,28", 7), limb("d", "72,28 92,40", 6), blob("b", "86,38! 102,38! 102,54 84,62! 90,50")
    return [
        joined(58, 58, *arm, egg("a", 72, 28, 5)),
        fitted(9, 54, slab("grey", 6, 34, 12, 56)),
        fitted(32, 28, slab("yellow", 27, 18, 37, 31, 4)),
        slab("b", 18, 27, 47, 56, 3),
        slab("sky", 24, 33, 41, 49),
        slab("a", 2, 54, 34, 73),
        slab("a-", 34, 54, 66, 73),
        *(_wheel(x, 78, 9.5) for x in (13, 34, 55)),
    ]


def boat(rng: Generator) -> Sketch:
    return [
        _flag(50, 16),
        _flag(90, 72),
        joined(14, 82, poly("c", "16,76 2,80 2,94 20,90")),
        limb("brown", "50,74 50,14", 3.5),
        fitted(49, 66, blob("b", "48,16! 26,38 12,66! 48,66!")),
        fitted(51, 66, blob("c", "52,22! 72,40 80,66! 52,66!")),
        *marked(blob("a", "4,71! 98,71! 88,86 76,94! 24,94! 12,86"), slab("a+", 0, 60, 100, 76)),
        *(egg("sky", x, 85, 4.6) for x in (32, 50, 68)),
    ]


def rocket(rng: Generator) -> Sketch:
    flame = poly("orange", "40,78 36,94 45,90 50,106 55,90 64,94 60,78"), poly("yellow", "45,79 50,94 55,79")
    body = blob("a", "50,2! 64,20 69,46 63,80! 37,80! 31,46 36,20")
    return [
        fitted(50, 79, *flame),
        *both(joined(36, 66, blob("b", "36,52! 20,64 15,90! 26,79 40,76!"))),
        *both(joined(35, 38, poly("d", "36,26 19,44 35,44"))),
        fitted(50, 6, limb("grey", "50,6 50,-6", 2.5), egg("d", 50, -7, 4)),
        *marked(body, egg("c", 50, 4, 30, 18), slab("c", 20, 71, 80, 90)),
        egg("b+", 50, 37, 10),
        egg("sky", 50, 37, 6),
        egg("sky", 50, 58, 6),
    ]


def helicopter(rng: Generator) -> Sketch:
    return [
        *(
            fitted(x, 72, limb("grey", f"{x},70 {x},84", 3.5), limb("c", f"{x - 9},85 {x + 9},85", 4.5))
            for x in (52, 77)
        ),
        slab("grey", 59, 20, 66, 36),
        joined(62, 21, egg("b", 41, 20, 21, 4)),
        joined(63, 21, egg("b", 84, 20, 21, 4)),
        limb("a", "44,54 10,46", 15, 6),
        joined(10, 46, egg("c", 9, 45, 4, 15, 20), egg("d", 9, 45, 3.5)),
        *marked(egg("a", 64, 54, 30, 21), slab("sky", 68, 30, 100, 56, 6), slab("d", 30, 63, 100, 68)),
        egg("sky", 53, 49, 7),
    ]


def robot(rng: Generator) -> Sketch:
    grip = poly("c", "13,44 4,40 3,28 9,35 14,34 16,26 21,37")
    return [
        joined(50, 14, limb("grey", "50,15 50,2", 3), egg("d", 50, 0, 5)),
        *both(fitted(32, 26, slab("c", 24, 20, 34, 32, 2))),
        *both(joined(41, 78, limb("grey", "41,76 40,94", 7), slab("c", 29, 92, 46, 100, 3))),
        *both(joined(32, 52, limb("grey", "33,52 19,55 13,43", 6), grip)),
        slab("a", 30, 43, 70, 80, pick(rng, (2, 9))),
        slab("b+", 37, 49, 63, 62),
        *both(egg("d", 42, 71, 4.6)),
        slab("a", 31, 12, 69, 43, pick(rng, (3, 11))),
        face(rng, 50, 24, 8.5),
    ]


def house(rng: Generator) -> Sketch:
    return [
        fitted(69, 34, slab("c", 64, 12, 75, 38), slab("d", 62, 9, 77, 14)),
        _flag(48, 14),
        fitted(20, 90, puffy("green", 10, 81, 13, 12, 7)),
        fitted(80, 92, slab("a+", 76, 68, 96, 92), poly("c", "76,57 100,69 76,69")),
        slab("a", 18, 46, 80, 92),
        poly("b", "8,48 48,12 90,48"),
        egg("sky", 48, 35, 6.5),
        slab("c", 27, 62, 44, 92, 3),
        slab("sky", 54, 58, 72, 76),
        stroke("63,58 63,76"),
    ]


def teapot(rng: Generator) -> Sketch:
    return [
        joined(76, 62, limb("b", "72,68 88,60 92,44 100,38", 14, 6)),
        fitted(24, 58, limb("b", "28,44 10,40 2,53 10,69 28,74", 6)),
        fitted(50, 30, egg("d", 50, 21, 6.5), egg("c", 50, 33, 18, 8)),
        *both(joined(37, 82, limb("c", "38,80 32,93", 8))),
        *coat(rng, egg("a", 50, 60, 30, 26)),
    ]


def spinning_top(rng: Generator) -> Sketch:
    rings = ((76, 17, 9), (64, 42, 15), (59, 33, 12), (53, 25, 10), (46, 17, 8), (39, 10, 6))
    return [
        fitted(50, 80, poly("c", "41,78 50,99 59,78")),
        joined(50, 38, limb("d", "50,38 50,10", 5, 10)),
        *(egg(paint, 50, y, rx, ry) for paint, (y, rx, ry) in zip(pick(rng, ("dabcba", "bacdab")), rings, strict=True)),
    ]


def flower(rng: Generator) -> Sketch:
    count, pointed = int(rng.integers(5, 8)), pick(rng, ("", "!"))
    petal = joined(50, 32, blob("a", f"50,32! 41,15 50,0{pointed} 59,15"))
    return [
        joined(50, 74, blob("green", "50,75! 34,73 21,60! 39,61")),
        joined(50, 72, blob("green", "50,73! 66,71 80,59! 61,60")),
        limb("green", "50,40 49,62 50,84", 4.5),
        *(petal.posed(360 * index / count, 1) for index in range(count)),
        egg("b", 50, 32, 10),
        poly("c", "36,84 64,84 60,104 40,104"),
        slab("d", 33, 80, 67, 88),
    ]


def cactus(rng: Generator) -> Sketch:
    return [
        joined(44, 54, limb("green", "46,56 28,54 22,44 22,32", 12), puffy("b", 22, 24, 6, 6, 5)),
        joined(56, 46, limb("green", "54,48 72,46 78,36 78,26", 12)),
        joined(50, 14, puffy("c", 50, 6, 9, 9, 5), egg("d", 50, 6, 3)),
        limb("green", "50,76 50,24", 22, 25),
        *(stroke(f"{x},24 {x},66") for x in (46, 54)),
        *striped(poly("a", "31,76 69,76 63,102 37,102"), "b", 2),
        fitted(50, 76, slab("d", 27, 70, 73, 79)),
    ]


THINGS: tuple[Species, ...] = (
    car, engine, digger, boat, rocket, helicopter, robot, house, teapot, spinning_top, flower, cactus,
)  # fmt: skip
