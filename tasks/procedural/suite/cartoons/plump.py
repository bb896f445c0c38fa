"""Fruit and other plump things, which are plain at the size of an icon and have room for a face at (50, 54)."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.shapes import (
    Sketch,
    Species,
    blob,
    both,
    egg,
    face,
    fitted,
    joined,
    limb,
    marked,
    maybe,
    poly,
    puffy,
    spiky,
    spotted,
    stroke,
)  # fmt: skip


def _stalk(x: int, y: int) -> Sketch:
    leaf = blob("green", f"{x},{y}! {x + 8},{y - 14} {x + 27},{y - 17}! {x + 18},{y - 3}")
    return [joined(x, y, limb("brown", f"{x},{y + 6} {x - 1},{y - 7} {x - 6},{y - 16}", 5)), joined(x, y, leaf)]


def apple(rng: Generator) -> Sketch:
    return [*_stalk(50, 26), blob("a", "50,28! 68,22 86,36 86,64 68,90 50,88 32,90 14,64 14,36 32,22")]


def pear(rng: Generator) -> Sketch:
    return [*_stalk(50, 16), blob("a", "50,12 63,20 70,42 82,66 73,89 50,95 27,89 18,66 30,42 37,20")]


def berry(rng: Generator) -> Sketch:
    body = blob("a", "50,22 76,24 85,44 72,76 50,96 28,76 15,44 24,24")
    seeds = [stroke(f"{x},{y - 2} {x},{y + 2}") for x, y in ((24, 44), (76, 44), (34, 73), (66, 73), (50, 85))]
    return [_stalk(50, 18)[0], body, *seeds, fitted(50, 23, spiky("green", 50, 23, 29, 13, 7, 0.5))]


def pumpkin(rng: Generator) -> Sketch:
    return [*_stalk(50, 26), *both(egg("a", 30, 57, 23, 31)), egg("a", 50, 57, 24, 33)]


def lemon(rng: Generator) -> Sketch:
    return [_stalk(50, 28)[1], blob("a", "4,56 14,46 28,30 50,25 72,30 86,46 96,56 86,66 72,82 50,87 28,82 14,66")]


def mushroom(rng: Generator) -> Sketch:
    return [
        blob("a+", "32,34! 26,68 32,90 50,93 68,90 74,68 68,34!"),
        *spotted(rng, blob("a", "6,38! 20,12 50,2 80,12 94,38! 50,41"), "b+"),
    ]


def planet(rng: Generator) -> Sketch:
    ring = maybe(rng, fitted(50, 56, egg("b", 50, 58, 54, 13, -14)))
    return [*ring, *marked(egg("a", 50, 54, 36), egg("a+", 50, 14, 40, 19), egg("a-", 50, 96, 40, 17))]


def star(rng: Generator) -> Sketch:
    return [spiky("a", 50, 57, 50, 50, int(rng.integers(5, 8)), 0.42)]


def cupcake(rng: Generator) -> Sketch:
    return [
        fitted(50, 16, egg("c", 50, 9, 9)),
        poly("a", "16,40 84,40 73,90 27,90"),
        puffy("b+", 50, 28, 40, 16, 9),
    ]


def sweet(rng: Generator) -> Sketch:
    return [*both(joined(26, 56, poly("b", "28,56 2,36 7,56 2,76"))), egg("a", 50, 56, 31, 26)]


def alive(rng: Generator, species: Species) -> Sketch:
    """One of this module's species with a face, and perhaps arms."""
    arms = both(joined(30, 62, limb("a-", "32,62 12,68 1,58", 4), puffy("a+", 0, 56, 6.5, 6.5, 4)))
    return [*maybe(rng, *arms), *species(rng), face(rng, 50, 53, rng.uniform(9, 11.5), 15, 8)]


FRUIT: tuple[Species, ...] = (apple, pear, berry, pumpkin, lemon)
PLUMP: tuple[Species, ...] = (*FRUIT, mushroom, planet, star, cupcake, sweet)
