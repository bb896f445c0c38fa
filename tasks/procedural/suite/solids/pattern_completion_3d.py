"""3D Pattern Completion: which piece fills the gap in a big block of cubes."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, permutations, product

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.solids import voxels
from babygen_eval.tasks.procedural.suite.solids.sightlines import Sight, fits_within, share, sight
from babygen_eval.tasks.procedural.suite.solids.voxels import Cube, is_one_piece, neighbours
from babygen_eval.tasks.procedural.surface import pick

Piece = frozenset[Cube]

# The block's size, and the fewest and most cubes in the piece.
_CUBES = (((3, 3, 3), 4, 5), ((4, 4, 4), 5, 7), ((4, 4, 4), 7, 10), ((5, 4, 4), 10, 13), ((5, 5, 5), 13, 17))
_WALLS = (((6, 1, 5), 5, 6), ((7, 1, 6), 7, 9), ((8, 1, 7), 11, 14), ((9, 1, 7), 14, 17), ((9, 1, 8), 18, 21))
_OPTIONS = (3, 3, 3, 3, 4)
_PROJECTIONS = (*voxels.OBLIQUE, *voxels.OBLIQUE[::2], voxels.ISOMETRIC[0], *voxels.TURNED[:2])
_GAP_SHOWN, _CUBE_SHOWN = 0.45, 0.24  # The least that shows of each missing cube's place, and of each cube of a piece.
_TURNS = [
    turn
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3))
    if np.linalg.det(turn := np.eye(3, dtype=int)[list(order)] * signs) > 0
]
_TITLES = ("Complete the block", "The missing piece", "Which piece fits?", "Fill the gap", "Block puzzle")
_SETTINGS = (
    "One piece was taken out of a full {} block of cubes. The options are drawn from the same side, and not turned.",
    "The large figure should be a solid {} block, but a part of it is gone. No piece may be turned.",
    "A {} block of small cubes has a gap. Each loose piece is shown the way it would go in.",
    "When whole, the big block measures {} cubes. The pieces keep the direction in which they are shown.",
)
_TARGETS = (
    "the piece that fills the gap exactly",
    "the piece that makes the block whole again",
    "the option that shows the missing part",
    "the one piece that completes the block",
)


@dataclass(frozen=True)
class _Block:
    size: Cube
    sight: Sight
    room: Piece  # Where cubes may be missing.

    def without(self, piece: Piece) -> set[Cube]:
        return self.sight.faces.keys() - piece

    def is_plain(self, piece: Piece) -> bool:
        """Whether each cube of the piece shows, and the block leaves no doubt that each of them is missing."""
        sight = self.sight
        if not (is_one_piece(piece) and self._all_show(piece, piece, _CUBE_SHOWN)):
            return False
        rest = self.without(piece)
        return (
            self._all_show(piece, rest, _GAP_SHOWN)
            and is_one_piece(rest)
            and sight.fullest(sight.look(rest), sight.faces) == rest
        )

    def are_distinct(self, one: Piece, other: Piece) -> bool:
        """Neither is the other turned, and neither could hide the other's shape in unseen cubes, at any depth."""
        first, second = sum(self.sight.look(one)), sum(self.sight.look(other))
        if fits_within(first, second) or fits_within(second, first):
            return False
        cubes, wanted = np.array(sorted(one)), _at_origin(np.array(sorted(other)).tolist())
        return all(_at_origin((cubes @ turn).tolist()) != wanted for turn in _TURNS)

    def _all_show(self, piece: Piece, among: Collection[Cube], least: float) -> bool:
        shown = self.sight.shown(among, piece)
        return all(share(shown[cube], self.sight.outlines[cube]) > least for cube in piece)


def pattern_completion_3d(rng: Generator, difficulty: int) -> Draft:
    style, is_wall = random_style(rng), rng.random() < 0.1
    size, fewest, most = (_WALLS if is_wall else _CUBES)[difficulty - 1]
    projection = voxels.OBLIQUE[2] if is_wall else pick(rng, _PROJECTIONS)
    view = sight(projection.steps, size)
    if is_wall:
        room = Piece((x, y, z) for x, y, z in view.faces if 0 < x < size[0] - 1 and 0 < z < size[2] - 1)
    else:
        room = Piece(cube for cube in view.faces if any(at == side - 1 for at, side in zip(cube, size, strict=True)))
    block = _Block(size, view, room)
    pieces = _pieces(rng, block, int(rng.integers(fewest, most + 1)), _OPTIONS[difficulty - 1], difficulty > 2)
    right = int(rng.integers(len(pieces)))

    shades, outline = voxels.random_finish(rng, style)
    camera = voxels.random_camera(rng, projection)
    if not projection.is_oblique and rng.random() < 0.25:
        camera, shades = camera.scaled((1, -1)), shades[::-1]  # From below.
    whole = voxels.corners(view.faces).reshape(-1, 3)
    large = camera.scaled(rng.uniform(0.88, 1) * min((400, 340) / np.ptp(camera(whole), axis=0)))
    spans = np.max([np.ptp(large(voxels.corners(piece).reshape(-1, 3)), axis=0) for piece in pieces], axis=0)
    small = large.scaled(min(rng.uniform(0.7, 0.9), *((700 / len(pieces) - 44, 205) / spans)))
    panels, cameras = [], []
    for cubes, lens in [(block.without(pieces[right]), large), *((set(piece), small) for piece in pieces)]:
        panel, lens = lens.framing(style, whole if lens is large else voxels.corners(cubes))
        voxels.draw_cubes(panel, lens, cubes, lambda _: shades, outline)
        panels.append(panel)
        cameras.append(lens)
    page, key, question, places = multiple_choice(rng, panels[0], panels[1:], {right}, _TITLES)
    assert question
    landmarks = cameras[0].landmarks(question) | {"shades": [shades], "bare": [style.paper]}
    landmarks["options"] = [lens.landmarks(place) for lens, place in zip(cameras[1:], places, strict=True)]
    measures = pick(rng, (" by ", " x ")).join(str(size[axis]) for axis in (0, 2, 1))
    prompt = ask_for_rings(rng, [setting.format(measures) for setting in _SETTINGS], _TARGETS)
    return Draft(page.picture(), key, prompt, landmarks)


def _pieces(rng: Generator, block: _Block, cubes: int, count: int, keeps_extent: bool) -> list[Piece]:
    """Pieces of equally many cubes, any of which could be the missing one."""

    def with_cube_moved(piece: Piece) -> Piece | None:
        rest = piece - {pick(rng, sorted(piece))}
        places = sorted({each for cube in rest for each in neighbours(cube)} & block.room - piece)
        if not places:
            return None
        other = rest | {pick(rng, places)}
        if keeps_extent and _extent(other) != _extent(piece):
            return None
        return other if block.is_plain(other) else None

    # Flat pieces pass the checks more easily, and would crowd the others out.
    needs_depth = keeps_extent and min(block.size) > 1 and rng.random() < 0.7
    while True:
        first = _random_piece(rng, block, cubes)
        if needs_depth and not all(_extent(first)):
            continue
        pieces = near_misses(rng, first, with_cube_moved, count) if block.is_plain(first) else None
        if pieces and all(block.are_distinct(*pair) for pair in combinations(pieces, 2)):
            return pieces


def _random_piece(rng: Generator, block: _Block, count: int) -> Piece:
    """Straight bars that branch off each other."""
    cubes = [pick(rng, sorted(block.room))]
    while len(cubes) < count:
        cube, direction = pick(rng, cubes), int(rng.integers(6))
        for _ in range(rng.integers(2, 5)):
            cube = list(neighbours(cube))[direction]
            if cube not in block.room or cube in cubes:
                break
            cubes.append(cube)
    return Piece(cubes[:count])


def _extent(piece: Piece) -> list[int]:
    return [max(along) - min(along) for along in zip(*piece, strict=True)]


def _at_origin(cubes: list[list[int]]) -> set[Cube]:
    left, back, bottom = map(min, zip(*cubes, strict=True))
    return {(x - left, y - back, z - bottom) for x, y, z in cubes}
