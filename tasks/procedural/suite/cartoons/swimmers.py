"""Animals of the sea and the pond."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.beasts import hat
from babygen_eval.tasks.procedural.suite.cartoons.shapes import (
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
    poly,
    puffy,
    slab,
    spiky,
    spotted,
)  # fmt: skip
from babygen_eval.tasks.procedural.surface import pick


def fish(rng: Generator) -> Sketch:
    tail = pick(rng, ("26,50! 14,34 0,28! 6,50 0,72! 14,66", "26,50! 12,30 1,34 9,50! 1,66 12,70"))
    fin = pick(rng, ("40,34! 36,12! 54,16 68,32!", "38,36! 34,18! 44,22! 47,10! 55,20! 62,13! 68,32!"))
    return [
        joined(24, 50, blob("b", tail)),
        joined(52, 32, blob("c", fin)),
        joined(42, 68, blob("c", "36,64! 30,84! 42,80 50,68!")),
        joined(64, 70, blob("c", "58,68! 56,88! 67,82 71,67!")),
        joined(89, 54, egg("pink", 94, 51, 6, 3.5, -25), egg("pink", 94, 57, 5.5, 3.5, 25)),
        *coat(rng, blob("a", "18,50 34,32 58,26 82,35 92,52 80,68 58,75 34,68")),
        joined(54, 56, blob("c", "56,55! 44,52 38,60 45,66")),
        face(rng, 74, 45, 6.5, 13),
    ]


def whale(rng: Generator) -> Sketch:
    body = blob("a", "10,38 18,38 26,52 44,40 68,32 90,42 96,62 84,79 54,83 26,74 13,56")
    return [
        joined(14, 41, blob("a", "15,43! 2,38 -5,25! 9,27")),
        joined(14, 41, blob("a", "13,43! 17,28 31,22! 28,36")),
        joined(66, 35, blob("sky", "64,36! 61,22 50,18 54,9 66,16! 76,6 83,14 71,22 68,36!")),
        joined(74, 78, blob("a-", "68,78! 74,90 86,93! 82,76!")),
        *marked(body, egg("a+", 66, 86, 38, 17), egg("b", 38, 56, 4), egg("b", 48, 48, 4.5)),
        joined(48, 72, blob("a-", "56,70 52,84 36,93! 40,74")),
        face(rng, 75, 51, 7.5),
    ]


def octopus(rng: Generator) -> Sketch:
    arms = ("34,52 18,56 8,48 7,36", "38,58 26,71 13,75 4,69", "46,60 42,78 35,90 25,92")
    return [
        *(
            arm
            for x, points in zip((34, 38, 46), arms, strict=True)
            for arm in both(joined(x, 56, limb("a", points, 12, 4.5)))
        ),
        *marked(egg("a", 50, 38, 25, 27), egg("b", 38, 20, 5), egg("b", 54, 16, 4), egg("b", 66, 25, 4.5)),
        face(rng, 50, 39, 9, 13, 7),
        *hat(rng, 50, 12),
    ]


def crab(rng: Generator) -> Sketch:
    claw = blob("b", "16,38 4,30 3,16 10,7! 14,22! 24,11! 27,24 24,34")
    legs = ("28,60 14,59 4,67", "30,66 18,72 13,84", "38,70 30,79 30,90")
    return [
        *(
            leg
            for y, points in zip((60, 66, 70), legs, strict=True)
            for leg in both(joined(32, y, limb("a-", points, 6, 3.5)))
        ),
        *both(joined(30, 52, limb("a", "32,54 20,47 16,35", 6), claw)),
        *marked(egg("a", 50, 58, 28, 19), egg("a+", 50, 80, 24, 12)),
        face(rng, 50, 42, 8.5, 15, 7.5),
    ]


def turtle(rng: Generator) -> Sketch:
    return [
        joined(14, 64, poly("a", "16,58 -3,60 16,69")),
        *(joined(x, 68, limb("a", f"{x},66 {x + lean},84", 10, 12)) for x, lean in ((21, -5), (40, 0), (60, 5))),
        limb("a", "64,62 76,56 82,44", 13),
        *spotted(rng, blob("b", "9,66! 15,42 40,28 64,40 72,66!"), "c"),
        limb("b-", "10,66 40,68 71,66", 7),
        egg("a", 84, 39, 17, 16),
        face(rng, 85, 36, 7),
        *hat(rng, 84, 24),
    ]


def frog(rng: Generator) -> Sketch:
    toes = poly("a-", "32,86 12,84 17,90 7,94 18,95 16,101 34,93")
    hand = puffy("a-", 11, 46, 7.5, 7.5, 4)
    return [
        *both(joined(34, 82, egg("a", 25, 78, 9, 15, -35), toes)),
        *both(joined(34, 58, limb("a", "35,58 21,58 12,48", 6), hand)),
        egg("a", 50, 70, 21, 23),
        egg("a+", 50, 74, 13, 16),
        *hat(rng, 50, 17),
        *both(egg("a", 37, 24, 11)),
        egg("a", 50, 39, 27, 17),
        face(rng, 50, 25, 13, 17, 7.5),
    ]


def jellyfish(rng: Generator) -> Sketch:
    threads = [
        f"{x},48 {x + lean - 3},62 {x + 2 * lean + 3},76 {x + 3 * lean - 2},92"
        for x, lean in ((28, -5), (39, -2), (50, 0), (61, 2), (72, 5))
    ]
    return [
        *(joined(28 + 11 * index, 50, limb("bc"[index % 2], points, 7, 4)) for index, points in enumerate(threads)),
        *marked(blob("a", "17,50! 22,24 50,8 78,24 83,50!"), egg("a+", 33, 20, 5), egg("a+", 70, 23, 4.5)),
        *(egg("a+", x, 51, 7.5, 5) for x in (23, 77, 36, 64, 50)),
        face(rng, 50, 28, 8.5),
    ]


def monster(rng: Generator) -> Sketch:
    horn = pick(rng, ((limb("c", "37,24 28,15 27,2", 10, 2),), (limb("a", "39,24 31,6", 4), egg("c", 30, 5, 6))))
    body = pick(
        rng, (puffy("a", 50, 50, 29, 34, 13), spiky("a", 50, 50, 30, 35, 20, 0.13), slab("a", 24, 18, 76, 82, 20))
    )
    return [
        *both(joined(38, 23, *horn)),
        *both(joined(40, 78, limb("a-", "41,76 38,94", 8), egg("b", 33, 96, 10, 5))),
        *both(joined(27, 52, limb("a-", "29,52 16,54 8,44", 6), puffy("b", 7, 41, 7.5, 7.5, 4))),
        *marked(body, egg("a+", 50, 76, 17, 15)),
        face(rng, 50, 38, 10, 14, 8),
    ]


SWIMMERS: tuple[Species, ...] = (fish, whale, octopus, crab, turtle, frog, jellyfish, monster)
