"""Animals with fur or hide."""

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.shapes import (
    Part,
    Shape,
    Sketch,
    Species,
    blob,
    both,
    coat,
    egg,
    face,
    joined,
    limb,
    marked,
    maybe,
    poly,
    puffy,
    slab,
    spiky,
    spotted,
    striped,
    stroke,
)  # fmt: skip
from babygen_eval.tasks.procedural.surface import pick


def hat(rng: Generator, x: int, y: int) -> Sketch:
    """Perhaps a hat, with its brim at (x, y)."""
    cone = poly("c", "-8,1 0,-16 8,1"), egg("d", 0, -16, 3.5)
    top = slab("c", -7, -13, 7, 0), slab("d", -11, -2, 11, 2)
    crown = poly("yellow", "-7,2 -10,-11 -4,-6 0,-14 4,-6 10,-11 7,2")
    return maybe(rng, joined(0, 1, *pick(rng, (cone, top, (crown,)))).mapped(lambda points: points + np.array([x, y])))


def _legs(rng: Generator, back: int, front: int, top: int, width: float, foot: str = "a+", paint: str = "a") -> Sketch:
    ground, legs = top + int(rng.integers(22, 30)), Sketch()
    for x, lean in ((back + 10, 3), (front - 10, -2), (back, -4), (front, 4)):
        shin = limb(paint, f"{x},{top} {x + lean * 0.7},{(top + ground) // 2} {x + lean},{ground}", width + 2, width)
        legs.append(joined(x, top + 4, shin, egg(foot, x + lean + 1.5, ground + 1, width / 2 + 2.5, 3.8)))
    return legs


def _nose(x: float, y: float) -> Shape:
    return poly("ink", f"{x - 3.5},{y - 2} {x + 3.5},{y - 2} {x},{y + 2.5}")


def _snout(x: int, y: int) -> Part:
    smile = stroke(f"{x - 6},{y + 2} {x - 3},{y + 4} {x},{y + 1}! {x + 3},{y + 4} {x + 6},{y + 2}")
    return Part((egg("cream", x, y + 1, 10, 7), _nose(x, y - 2), smile), is_face=True)


def dog(rng: Generator) -> Sketch:
    ears = pick(rng, (("58,20 49,24 45,38", "82,20 91,24 95,37"), ("60,22 55,12 50,6", "80,22 85,12 91,7")))
    return [
        joined(20, 54, limb("a", "20,56 9,47 7,32", 8, 4)),
        *_legs(rng, 24, 61, 62, 6),
        *coat(rng, egg("a", 43, 58, 28, 15), "a-"),
        joined(58, 22, limb("a-", ears[0], 7, 11)),
        joined(82, 22, limb("a-", ears[1], 7, 11)),
        egg("b", 68, 48, 14, 7),
        egg("a", 70, 33, 18, 18),
        face(rng, 71, 28, 7, None),
        _snout(72, 42),
        *hat(rng, 70, 15),
    ]


def cat(rng: Generator) -> Sketch:
    return [
        joined(66, 84, limb("a", pick(rng, ("64,86 82,84 88,70 86,56 93,48", "64,86 84,86 94,74 90,60")), 8, 6)),
        *both(joined(36, 20, blob("a", "28,28! 26,14 28,2! 38,7 47,16!"), poly("pink", "31,21 31,9 40,16"))),
        *both(joined(36, 90, egg("a+", 28, 92, 10, 5))),
        *both(joined(36, 58, limb("a", "37,57 26,63 17,58", 8), egg("a+", 16, 57, 5.5))),
        *striped(blob("a", "50,42 64,52 70,76 65,93 50,96 35,93 30,76 36,52"), "a-", 3, upright=False),
        egg("a+", 50, 75, 11, 16),
        egg("a", 50, 32, 25, 19),
        face(rng, 50, 28, 10, None),
        _snout(50, 41),
        *both(stroke("28,37 37,39")),
        *both(stroke("31,43 37,42")),
        *maybe(rng, poly("b", "40,49 50,53 60,49 60,59 50,55 40,59")),
    ]


def _upright(rng: Generator, ear: Part, tail: Part) -> Sketch:
    arm = pick(rng, ("37,58 26,56 18,46", "37,57 26,61 19,70"))
    belly: Sketch = [egg("a", 50, 68, 18, 20), egg("a+", 50, 71, 11, 13)]
    jumper = striped(egg("b", 50, 68, 18, 20), "b+", 3, upright=False)
    balloon = limb("grey", "18,48 12,36 8,22", 2), egg("c", 7, 16, 9, 11, -12)
    return [
        tail,
        *both(ear),
        *both(joined(41, 82, limb("a", "42,80 38,94", 11), egg("a+", 34, 96, 9.5, 5.5))),
        joined(37, 58, *balloon[: 2 * int(rng.integers(2))], limb("a", "37,58 26,56 18,47", 9, 8)),
        both(joined(37, 58, limb("a", arm, 9, 8)))[1],
        *(jumper if rng.random() < 0.5 else belly),
        egg("a", 50, 36, 22, 19),
        face(rng, 50, 31, 8.5, None),
        _snout(50, 45),
    ]


def bear(rng: Generator) -> Sketch:
    ear = joined(35, 24, egg("a", 31, 18, 8.5), egg("a+", 31, 18, 4.5))
    return [*_upright(rng, ear, joined(64, 78, egg("a", 70, 80, 6))), *hat(rng, 50, 18)]


def rabbit(rng: Generator) -> Sketch:
    ear = joined(41, 22, egg("a", 38, 5, 7, 19, -10), egg("pink", 38, 5, 3.2, 13, -10))
    return _upright(rng, ear, joined(64, 78, puffy("a+", 72, 80, 9, 9, 7)))


def mouse(rng: Generator) -> Sketch:
    ear = joined(35, 25, egg("a", 27, 16, 13), egg("pink", 27, 16, 8))
    return _upright(rng, ear, joined(64, 80, limb("pink", "62,80 78,87 91,82 96,70", 5, 3)))


def elephant(rng: Generator) -> Sketch:
    trunk = pick(rng, ("82,44 94,48 102,40 102,26", "82,44 92,52 94,66 102,72"))
    return [
        joined(12, 50, limb("a", "14,48 5,54 2,66", 4, 3), egg("a-", 2, 69, 3.5, 5.5)),
        *_legs(rng, 20, 61, 62, 10),
        *marked(egg("a", 41, 52, 31, 23), slab("b", 22, 20, 48, 54, 5), egg("c", 33, 43, 6)),
        joined(82, 44, limb("a", trunk, 14, 7)),
        egg("a", 72, 37, 19, 20),
        joined(59, 32, blob("a-", "60,26 52,14 40,16 39,34 48,52 58,46")),
        face(rng, 75, 32, 6.5, 13),
        *hat(rng, 73, 18),
    ]


def giraffe(rng: Generator) -> Sketch:
    body = blob("a", "20,62 34,53 50,50 56,26 68,26 68,52 66,72 46,77 25,75")
    return [
        joined(22, 62, limb("a", "23,62 13,63 7,71", 4, 3), egg("brown", 6, 73, 3.5, 5.5, 25)),
        *_legs(rng, 27, 61, 70, 5, "brown"),
        joined(58, 8, limb("a", "58,9 56,-4", 3.5), egg("brown", 56, -5, 4)),
        joined(68, 8, limb("a", "68,9 70,-4", 3.5), egg("brown", 70, -5, 4)),
        joined(51, 14, egg("a", 43, 11, 9, 4.5, 20)),
        joined(75, 14, egg("a", 83, 10, 9, 4.5, -25)),
        *marked(body, *(egg("a-", x, y, 4.6) for x, y in ((30, 62), (41, 69), (46, 57), (57, 66), (62, 52), (59, 41)))),
        egg("a", 63, 18, 15, 14),
        egg("cream", 66, 29, 13, 8),
        face(rng, 64, 15, 6.5, 14),
    ]


def pig(rng: Generator) -> Sketch:
    return [
        joined(16, 50, limb("a", "17,52 8,50 7,41 0,37", 4.5, 3)),
        *_legs(rng, 24, 62, 60, 7, "a-"),
        *spotted(rng, egg("a", 43, 54, 30, 22), "a-"),
        joined(62, 28, blob("a-", "56,34! 52,22 53,12! 63,16 69,26!")),
        joined(82, 28, blob("a-", "88,34! 93,23 93,13! 82,16 76,26!")),
        egg("a", 72, 42, 21, 20),
        face(rng, 73, 35, 8, None),
        Part((egg("a+", 75, 50, 10, 7), stroke("72,48 72,52"), stroke("78,48 78,52")), is_face=True),
    ]


def sheep(rng: Generator) -> Sketch:
    return [
        joined(14, 48, puffy("a+", 7, 43, 8, 7, 6)),
        *_legs(rng, 25, 60, 62, 4.5, "brown", "a"),
        puffy("a+", 42, 52, 33, 24, int(rng.integers(10, 14))),
        joined(63, 30, egg("a", 54, 31, 10, 5, -15)),
        joined(86, 30, egg("a", 95, 31, 10, 5, 15)),
        egg("a", 75, 39, 16, 19),
        joined(75, 23, puffy("b+", 75, 18, 13, 9, 7)),
        face(rng, 75, 36, 7, 12),
    ]


def hedgehog(rng: Generator) -> Sketch:
    return [
        *(joined(x, 74, limb("cream", f"{x},72 {x},86 {x + 6},88", 7, 6)) for x in (26, 44, 62)),
        joined(26, 34, limb("brown", "21,18 18,8", 3), egg("c", 23, 26, 10)),
        joined(52, 30, limb("cream", "52,30 55,14", 6), blob("b", "43,13! 48,4 58,2 66,8 68,18!")),
        spiky("a", 42, 54, 41, 30, int(rng.integers(17, 24)), 0.2),
        joined(86, 58, limb("cream", "84,60 98,55", 13, 6), egg("brown", 100, 54, 4.5)),
        joined(70, 44, egg("cream", 69, 36, 5.5, 7)),
        egg("cream", 73, 58, 18, 18),
        face(rng, 74, 54, 7),
    ]


def dinosaur(rng: Generator) -> Sketch:
    plates = ((24, 52, -9, -13), (36, 46, -3, -16), (49, 45, 1, -16))
    return [
        joined(22, 62, limb("a", "26,62 10,62 0,52 -3,40", 18, 3)),
        *(joined(x, y, poly("b", f"{x - 7},{y + 5} {x + dx},{y + dy} {x + 7},{y + 2}")) for x, y, dx, dy in plates),
        *_legs(rng, 26, 61, 64, 8),
        *coat(rng, blob("a", "16,62 26,48 44,43 60,44 66,24 80,26 76,54 66,74 44,78 24,74"), "a-"),
        joined(74, 8, poly("b", "68,10 70,-5 80,8")),
        blob("a", "60,18 66,6 80,4 90,12 97,20 94,31 78,34 64,30"),
        face(rng, 78, 15, 6.5, 11),
    ]


BEASTS: tuple[Species, ...] = (dog, cat, bear, rabbit, mouse, elephant, giraffe, pig, sheep, hedgehog, dinosaur)
