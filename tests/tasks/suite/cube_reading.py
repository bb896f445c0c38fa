"""Reading solids of cubes from pixels, by casting a ray through each and keeping whatever the colours allow."""

from itertools import product

import numpy as np

BARE = -1  # What a ray shows that meets no cube. Otherwise it shows the axis of the face that it enters by.
_RAYS_AN_EDGE = 14


def shown_at(picture, where, shades, bare):
    """Spots on a fine grid where the print has a flat, known colour; the face there; and its paint's number."""
    left, top, right, bottom = map(int, where["panel"])
    step = max(int(np.linalg.norm(where["axes"][2]) / _RAYS_AN_EDGE), 1)
    ys, xs = np.mgrid[top + 1 : bottom : step, left + 1 : right : step].reshape(2, -1)
    around = np.array([picture[ys - up, xs - back] for up, back in product((0, 1), repeat=2)]) @ (1 << 16, 1 << 8, 1)
    known = np.array([*np.reshape(shades, (-1, 3)), *bare]) @ (1 << 16, 1 << 8, 1)
    matches = (around[0, :, None] == known) & (around == around[0]).all(axis=0)[:, None]
    found, colour = matches.any(axis=1), matches.argmax(axis=1)
    faces = np.where(colour < 3 * len(shades), colour % 3, BARE)
    return np.column_stack([xs, ys])[found], faces[found], colour[found] // 3


def cast(spots, where, size):
    """The cells of the box that the ray through each spot enters, nearest first, as cell * 3 + face; -1 pads."""
    axes = np.array(where["axes"])
    eye = np.cross(axes[:, 0], axes[:, 1])
    eye /= eye[2]  # Toward the viewer, who sees the positive faces.
    # Slightly askew, so that no ray runs exactly through an edge.
    starts = (spots + np.array([0.0013, 0.0031]) - where["origin"]) @ np.linalg.pinv(axes)
    axis = np.repeat(range(3), size)
    planes = np.concatenate([np.arange(side) + 1 for side in size])
    reach = (planes - starts[:, axis]) / eye[axis]
    cells = [np.floor(starts[:, n, None] + (reach - 1e-7) * eye[n]).astype(int) for n in range(3)]
    inside = np.all([(along >= 0) & (along < side) for along, side in zip(cells, size, strict=True)], axis=0)
    entries = np.where(inside, np.ravel_multi_index(cells, size, mode="clip") * 3 + axis, -1)
    nearest_first = np.argsort(np.where(inside, -reach, np.inf), axis=1)[:, : inside.sum(axis=1).max()]
    return np.take_along_axis(entries, nearest_first, axis=1)


def first_met(rays, solid):
    """The cell and the face that each ray meets first in a solid of booleans."""
    meets = (rays >= 0) & solid.ravel()[rays // 3]
    entry = rays[np.arange(len(rays)), meets.argmax(axis=1)]
    return entry // 3, np.where(meets.any(axis=1), entry % 3, BARE)


class Scenes:
    """All the solids in a box that agree with the rays, as clauses: if this cell is filled, so is one of those.

    With one premise at most in each clause, unit propagation decides exactly whether there is such a solid.
    """

    def __init__(self, rays, faces, size, is_stacked):
        self.size, self.clauses = size, set()
        for *entries, face in set(map(tuple, np.column_stack([rays, faces]).tolist())):
            nearer = 0
            for cell, entered_by in (divmod(entry, 3) for entry in entries if entry >= 0):
                if entered_by != face:
                    self.clauses.add((1 << cell, nearer))
                nearer |= 1 << cell
            if face != BARE:
                self.clauses.add((0, nearer))
        if is_stacked:
            self.clauses |= {(1 << cell, 1 << cell - 1) for cell in range(np.prod(size)) if cell % size[2]}
        self._cells = range(int(np.prod(size)))
        self._empty = self._propagated(0)
        assert self._empty is not None, "no solid looks like this"
        self.clauses = [(premise, others) for premise, others in self.clauses if not premise & self._empty]

    def possible(self):
        """The cells that some such solid fills. Together they are one too."""
        return np.reshape([not self._empty >> cell & 1 for cell in self._cells], self.size)

    def certain(self):
        """The cells that every such solid fills."""
        return np.reshape(
            [not self._empty >> cell & 1 and self._propagated(self._empty | 1 << cell) is None for cell in self._cells],
            self.size,
        )

    def _propagated(self, empty):
        while forced := [premise for premise, others in self.clauses if not (others & ~empty or premise & empty)]:
            if 0 in forced:
                return None
            empty |= sum(set(forced))
        return empty


def read_building(picture, landmarks):
    """The one building on the board that agrees with the pixels: each cube's paint from 1, -1 if unseen, 0 for air."""
    spots, faces, paints = shown_at(picture, landmarks, landmarks["shades"], landmarks["bare"])
    # So high that a cube on top of even the nearest stack would leave the panel.
    size = (*landmarks["board"], int(landmarks["panel"].height / -landmarks["axes"][2][1]) + 1)
    rays = cast(spots, landmarks, size)
    scenes = Scenes(rays, faces, size, is_stacked=True)
    solid = scenes.possible()
    assert (solid == scenes.certain()).all(), "several buildings look like this"
    cells, met = first_met(rays, solid)
    assert (met == faces).all()
    painted = -solid.astype(int)
    painted.flat[cells[met != BARE]] = paints[met != BARE] + 1
    return painted
