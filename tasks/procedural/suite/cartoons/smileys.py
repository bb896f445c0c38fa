"""Round faces, whose features are bold enough to tell apart at 20 pixels."""

from dataclasses import replace

from babygen_eval.tasks.procedural.suite.cartoons.shapes import Shape, Sketch, blob, both, egg, limb, poly, slab


def _inked(*shapes: Shape) -> Sketch:
    return [replace(shape, edged=False) for shape in shapes]


_OPEN, _SHUT = egg("ink", 33, 42, 7, 10), limb("ink", "56,46 67,37 78,46", 6)
EYES = (
    _inked(_OPEN, egg("ink", 67, 42, 7, 10)),
    _inked(_OPEN, limb("ink", "56,44 80,44", 6)),
    _inked(limb("ink", "22,46 33,37 44,46", 6), _SHUT),
    _inked(slab("ink", 16, 32, 46, 54, 8), slab("ink", 54, 32, 84, 54, 8), slab("ink", 10, 32, 90, 38)),
    _inked(*(egg(paint, x, 42, radius) for x in (32, 68) for paint, radius in (("white", 15), ("ink", 6)))),
)
MOUTHS = (
    _inked(limb("ink", "27,66 38,78 62,78 73,66", 6)),
    _inked(limb("ink", "30,81 40,69 60,69 70,81", 6)),
    _inked(egg("ink", 50, 75, 10, 13)),
    _inked(blob("ink", "22,62! 78,62! 68,82 50,89 32,82"), slab("white", 32, 65, 68, 73)),
)
TOPS: tuple[Sketch, ...] = (
    [],
    [],
    [blob("b", "2,42! 10,12 50,-4 90,12 98,42! 80,22! 56,24 40,16! 22,24")],
    both(poly("b", "6,32 4,-4 38,6")),
    both(egg("b", 15, 11, 15)),
    [blob("b", "8,22! 24,0 50,-6 76,0 92,22!"), slab("c", 2, 17, 98, 27, 4)],
)


def smiley(eyes: Sketch, mouth: Sketch, top: Sketch) -> Sketch:
    return [egg("a", 50, 50, 48), *top, *eyes, *mouth]
