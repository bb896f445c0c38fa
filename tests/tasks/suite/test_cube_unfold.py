from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from babygen_eval.tasks.procedural.suite.solids.cube_unfold import cube_unfold
from babygen_eval.tasks.procedural.suite.solids.polyhedra import CUBE
from tests.tasks.suite.drafts import draft, right_places, seed_count

SEEDS = seed_count(2)
PRISM = (6, 3)
SAME, UNLIKE = 0.005, 0.035  # Shares of a face that may differ in a copy, and that must in anything else.


def anticlockwise(face):
    """Corners in print, in anticlockwise order for the reader."""
    face = np.array(face)
    return face if np.linalg.det(face[1:3] - face[0]) < 0 else face[::-1]


def meeting(one, other):
    """The pairs of corners, one of each face, that coincide."""
    return np.argwhere(np.linalg.norm(one[:, None] - other, axis=2) < 0.5)


def folded(net):
    """Bend the card away from the reader along each crease, and return every face's corners in space."""
    flat = [np.column_stack([face * (1, -1), np.zeros(len(face))]) for face in net]  # z is toward the reader.
    moves, reached = {0: (Rotation.identity(), np.zeros(3))}, [0]
    for held in reached:
        for other, face in enumerate(flat):
            if other in moves or len(pairs := meeting(flat[held], face)) != 2:
                continue
            start, end = face[pairs[:, 1]]
            crease = (end - start) / np.linalg.norm(end - start)
            crease *= -np.sign(np.cross(crease, face.mean(axis=0) - start)[2])
            between_walls = len(net) == 5 and len(face) == len(flat[held])
            bend = Rotation.from_rotvec(crease * np.radians(120 if between_walls else 90))
            turn, shift = moves[held]
            moves[other] = turn * bend, turn.apply(start - bend.apply(start)) + shift
            reached.append(other)
    return [moves[index][0].apply(face) + moves[index][1] for index, face in enumerate(flat)]


def texture(picture, face):
    """Colours on a grid that is fixed to the face's corners, each as one number; -1 near an edge."""
    across, along = np.mgrid[0.09:0.92:0.034, 0.09:0.92:0.034].reshape(2, -1)
    inside = (len(face) == 4) | (across + along < 0.9)
    xs, ys = (face[0] + np.column_stack([across, along])[inside] @ (face[[1, -1]] - face[0])).astype(int).T
    around = picture[ys + np.array([[0], [0], [0], [1], [-1]]), xs + np.array([[0], [1], [-1], [0], [0]])]
    colours = around @ (1 << 16, 1 << 8, 1)
    return np.where((colours == colours[0]).all(axis=0), colours[0], -1)


def difference(one, other):
    return (one != other)[(one >= 0) & (other >= 0)].mean() if one.shape == other.shape else 1


def from_corner(faces, corner):
    """The three faces that meet there, anticlockwise round it, as (index, the corner's number in it)."""
    around = {index: int(pairs[0, 0]) for index, face in enumerate(faces) if len(pairs := meeting(face, corner[None]))}
    if len(around) != 3:
        return None
    first, second, third = around.items()
    follows = len(meeting(faces[first[0]][[first[1] - 1]], faces[second[0]]))
    return [first, second, third] if follows else [first, third, second]


def least_difference(picture, net, box, option):
    """Between the option and the folded box, held in whichever way suits best."""
    shown = next(filter(None, (from_corner(option, corner) for corner in option[0])))
    wanted = [texture(picture, np.roll(option[face], -n, axis=0)) for face, n in shown]
    differences = {
        (place, face, n): difference(wanted[place], texture(picture, np.roll(net[face], -n, axis=0)))
        for place, face in product(range(3), range(len(net)))
        for n in range(len(net[face]))
    }
    corners = [from_corner(box, corner) for face in box for corner in face]
    assert all(corners), "the net does not close"
    return min(
        max(differences[place, *corner[(place + turn) % 3]] for place in range(3))
        for corner, turn in product(corners, range(3))
    )


@pytest.mark.parametrize(
    ("seed", "difficulty"), sorted({PRISM, *((seed, level) for seed in range(SEEDS) for level in range(1, 6))})
)
def test_the_folded_net_gives_exactly_the_keyed_options(seed, difficulty):
    picture, key, prompt, landmarks = draft(cube_unfold, seed, difficulty)
    net = [anticlockwise(face) for face in landmarks["net"]]
    assert ("prism" in prompt) == (len(net) == 5)
    box = folded(net)
    found = [least_difference(picture, net, box, list(map(anticlockwise, each))) for each in landmarks["options"]]
    assert not any(SAME < each < UNLIKE for each in found)
    assert {place for place, each in enumerate(found) if each <= SAME} == right_places(key)


def test_a_prism_is_among_the_cases():
    assert "prism" in draft(cube_unfold, *PRISM).prompt


def test_all_eleven_nets_of_the_cube_occur():
    rng, shapes = np.random.default_rng(0), set()
    for _ in range(150):
        middles = [face.mean() for face in CUBE.net(rng, walls_in_a_row=False)]
        shapes.add(tuple(sorted(round(abs(one - other) ** 2) for one, other in combinations(middles, 2))))
    assert len(shapes) == 11
