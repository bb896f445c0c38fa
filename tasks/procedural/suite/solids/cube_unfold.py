"""3D Cube Unfold: which of the boxes can be folded from a net."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.solids.face_motifs import POINTING, ROUND, STEADY, Print, draw_face
from babygen_eval.tasks.procedural.suite.solids.polyhedra import CUBE, TRIANGULAR_PRISM, Prism
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick, sample

Prints = tuple[Print, ...]  # Of all the faces of a box, or of those in view.


class _Level(NamedTuple):
    variants: tuple[str, ...]
    shares: tuple[tuple[int, ...], ...]  # Ways to share the options out among boxes that are nearly alike.
    pointing: int  # How many faces have a direction, in that variant.
    in_a_row: float  # The chance that the net has all its walls in a row, which is easier to fold.


_FOUR, _FIVE, _SIX = ((1, 1, 1, 1), (2, 1, 1)), ((2, 2, 1), (2, 1, 1, 1)), ((2, 2, 2), (3, 2, 1), (3, 2, 1))
_LEVELS = (
    _Level(("colours",), _FOUR, 0, 1),
    _Level(("colours", "symbols", "prism"), _FOUR + _FIVE[:1], 0, 0.8),
    _Level(("colours", "symbols", "pointing", "prism"), _FOUR + _FIVE[:1] + _SIX, 3, 0.4),
    _Level(("symbols", "pointing", "pointing"), _FIVE + _SIX, 4, 0),
    _Level(("pointing",), (*_SIX[:2], (2, 2, 1, 1)), 6, 0),
)
_PADDING = 3  # Pixels.
_TITLES = ("Fold it up", "From net to box", "Which can you make?", "Fold the net", "Paper boxes")
_SETTINGS = (
    "The flat net is folded into a {} with its printed side outward.",
    "Imagine cutting out the net and folding it into a {}, keeping the print on the outside.",
    "The net shows the outside of a {}, opened out flat.",
    "Fold the flat pattern in your mind so that its print is on the outside of the {}.",
)
_TARGETS = (
    "each option that it can make",
    "all the options that could be the result",
    "each matching option (there may be one or more)",
    "all the solids that can be made this way",
)


def cube_unfold(rng: Generator, difficulty: int) -> Draft:
    style, level = random_style(rng), _LEVELS[difficulty - 1]
    variant = pick(rng, level.variants)
    solid = TRIANGULAR_PRISM if variant == "prism" else CUBE
    in_view = _faces_in_view(rng, solid)
    first = _random_prints(rng, style, variant, level.pointing)
    boxes, options = _boxes_and_options(rng, solid, first, list(in_view), pick(rng, level.shares))
    chosen = int(rng.integers(len(boxes)))

    net = solid.net(rng, rng.random() < level.in_a_row)
    tabs = solid.tabs(net) if solid is CUBE and rng.random() < 0.3 else []
    tilt = pick(rng, (-1, 1)) * rng.uniform(0.15, 0.4) * (rng.random() < 0.25)
    turn = np.exp(1j * (tilt + rng.integers(4) * np.pi / 2))
    flat = [np.column_stack([(each * turn).real, -(each * turn).imag]) for each in tabs + net]
    scale = min(rng.uniform(80, 96), *((400, 310) / np.ptp(np.vstack(flat), axis=0)))
    blank = Print("blank", lighter(style.ink, 0.88), WHITE)
    question, net_faces = _drawn(style, flat, scale, (blank,) * len(tabs) + boxes[chosen])

    faces = list(in_view.values())
    scale = rng.uniform(0.92, 1) * (156 if len(options) == 4 else 138) / np.ptp(np.vstack(faces), axis=0).max()
    drawn = [_drawn(style, faces, scale, view) for _, view in options]
    right = {index for index, (box, _) in enumerate(options) if box == chosen}
    page, key, placed, places = multiple_choice(rng, question, [panel for panel, _ in drawn], right, _TITLES)
    assert placed
    landmarks = {
        "net": _on_page(net_faces[len(tabs) :], placed),
        "options": [_on_page(corners, place) for (_, corners), place in zip(drawn, places, strict=True)],
    }
    settings = [setting.format("cube" if solid is CUBE else "prism") for setting in _SETTINGS]
    return Draft(page.picture(), key, ask_for_rings(rng, settings, _TARGETS), landmarks)


def _random_prints(rng: Generator, style: Style, variant: str, pointing: int) -> Prints:
    paints = style.paints
    if variant == "colours":
        return tuple(Print("blank", paint, paint) for paint in paints[:6])
    if variant == "prism":
        motifs = [pick(rng, kin) for kin in sample(rng, ROUND * 2, 5)] if rng.random() < 0.5 else ["blank"] * 5
        return tuple(Print(motif, paint, _on(paint, style)) for motif, paint in zip(motifs, paints, strict=False))
    kins = sample(rng, POINTING, pointing * (variant == "pointing")) + sample(rng, STEADY)
    motifs = [pick(rng, kin) for kin in sample(rng, kins[:6])]
    colours = pick(
        rng,
        (
            [(WHITE, style.ink)] * 6,
            [(lighter(paints[0], 0.7), style.accent)] * 6,
            [(paint, _on(paint, style)) for paint in paints],
            [(lighter(paint, 0.45), style.ink) for paint in paints],
        ),
    )
    return tuple(Print(motif, *pair).turned(int(rng.integers(4))) for motif, pair in zip(motifs, colours, strict=False))


def _on(ground: Colour, style: Style) -> Colour:
    return WHITE if np.dot(ground, (3, 6, 1)) < 1450 else style.ink


def _boxes_and_options(
    rng: Generator, solid: Prism, first: Prints, in_view: Sequence[int], shares: Sequence[int]
) -> tuple[list[Prints], list[tuple[int, Prints]]]:
    """Boxes that are nearly alike, and views that each show just one of them, with its number.

    Whichever box is then unfolded, every option was as likely as any other to be right.
    """

    def altered(box: Prints) -> Prints:
        prints, (one, other) = list(box), sample(rng, range(len(box)), 2)
        turned = box[one].turned(int(rng.integers(1, 4)))
        if turned != box[one] and rng.random() < 0.8:
            prints[one] = turned
        else:
            prints[one], prints[other] = box[other], box[one]
        return tuple(prints)

    def views(box: Prints) -> list[Prints]:
        poses = ([pose[place] for place in in_view] for pose in solid.poses)
        return list(dict.fromkeys(tuple(box[face].turned(-corner) for face, corner in pose) for pose in poses))

    while True:
        boxes = near_misses(rng, first, altered, len(shares)) or []
        seen = [views(box) for box in boxes]
        options = []
        for box, (own, count) in enumerate(zip(seen, shares, strict=False)):
            others = {view for each in seen if each is not own for view in each}
            # Each from a different corner, so that no right option is merely another one tipped over.
            corners = {frozenset(each[:2] for each in view): view for view in sample(rng, own) if view not in others}
            options += [(box, view) for view in list(corners.values())[:count]]
        if len(options) == sum(shares):
            return boxes, sample(rng, options)


def _faces_in_view(rng: Generator, solid: Prism) -> dict[int, Array]:
    """The corners in print of each face that shows."""
    side, down = pick(rng, (-1, 1)), rng.uniform(0.52, 0.64)
    around = side * (pick(rng, (np.pi / 4, rng.uniform(0.58, 0.72))) if solid is CUBE else rng.uniform(0, 0.1))
    sin, cos = np.sin(around), np.cos(around)
    axes = np.array([(cos, sin * np.sin(down)), (sin, -cos * np.sin(down)), (0, -np.cos(down))])
    if solid is CUBE and rng.random() < 0.3:
        axes = np.array([(1, 0), (0.48 * side, -0.46), (0, -1)])
    faces = [solid.vertices[list(face)] @ axes for face in solid.faces]
    return {place: face for place, face in enumerate(faces) if np.linalg.det(face[1:3] - face[0]) < 0}


def _drawn(style: Style, faces: Sequence[Array], scale: float, prints: Prints) -> tuple[Panel, list[Array]]:
    points = np.vstack(faces) * scale
    width, height = np.rint(np.ptp(points, axis=0) + 2 * _PADDING).astype(int).tolist()
    panel = Panel(style, (width, height))
    placed = [face * scale - points.min(axis=0) + _PADDING for face in faces]
    for corners, print_ in zip(placed, prints, strict=True):
        draw_face(panel, corners, print_, style.ink)
    return panel, placed


def _on_page(faces: Sequence[Array], panel: Box) -> list[list[list[float]]]:
    """In reading order, and each from its topmost corner, so that nothing tells how they are joined or turned."""
    rolled = [np.roll(face, -int(face[:, 1].argmin()), axis=0) + panel[:2] for face in faces]
    return sorted((face.tolist() for face in rolled), key=lambda face: face[0][::-1])
