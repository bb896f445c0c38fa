"""Rings that touch, from the share of their ink that lies nearest to each option."""

from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.select import forms
from babygen_eval.judges.select.probes import DIRECTIONS
from babygen_eval.judges.select.profile import Profile
from babygen_eval.judges.vision.geometry import convex
from babygen_eval.tasks.io.pictures import Array, Mask

BLUR = 1.5  # Pixels by which the edge of a stroke is uncertain.
_OFF_ELLIPSE = 0.08  # Of the radius: how far a hand strays from the ellipse that fits its ring.
_NARROWEST = 0.4  # Of the usual share's size. A narrower share is where a neighbour's ring reaches over.
_SECTORS = DIRECTIONS // 2  # Wide enough for each to hold a point of a whole ring.
_CLOSED = 0.8  # Of the turn.
_OWN = 0.2  # Of the turn, in which a ring has ink that no other explains. The space between four rings has none.
_FITS = 3  # Each to the points on the last, which lets it reach the ink in its neighbours' shares.
_UNIT = forms.circle(np.zeros(2), 1)

Ellipse = tuple[Array, Array]  # The centre, and the (2, 2) half axes.


class _Claims(NamedTuple):
    """One entry for each point that lies on the stroke of an ellipse."""

    ellipses: Array
    points: Array
    sectors: Array

    def turns(self, counted: Mask, count: int) -> Array:
        """The share of each ellipse's turn in which it has any of the counted points."""
        found = np.zeros((count, _SECTORS), bool)
        found[self.ellipses[counted], self.sectors[counted]] = True
        return np.asarray(found.sum(axis=1) / _SECTORS)


def touching_rings(cuts: list[Profile]) -> dict[Profile, Array]:
    """The outline of each share that is a ring; none, unless they are all whole and explain every share."""
    if len(cuts) < 2:
        return {}
    usual = max(cuts, key=lambda piece: piece.area).size
    wide = (piece for piece in cuts if min(piece.box.width, piece.box.height) > _NARROWEST * usual)
    strokes = {piece: _own_stroke(piece) for piece in wide}
    ellipses = {piece: _ellipse_through(stroke) for piece, stroke in strokes.items() if len(stroke) >= DIRECTIONS / 3}
    points = np.concatenate([piece.points for piece in cuts])
    width = sum(piece.area for piece in cuts) / sum(piece.length for piece in cuts)
    for _ in range(_FITS):
        if len(ellipses) < 2:
            break
        claims = _claims(list(ellipses.values()), points, width)
        claimants = np.bincount(claims.points, minlength=len(points))
        is_closed = claims.turns(claimants[claims.points] > 0, len(ellipses)) >= _CLOSED
        if claimants.all() and is_closed.all():
            if claims.turns(claimants[claims.points] == 1, len(ellipses)).min() < _OWN:
                break
            return {piece: convex(centre + _UNIT @ axes) for piece, (centre, axes) in ellipses.items()}
        ellipses = {
            piece: _ellipse_through(points[claims.points[claims.ellipses == index]])
            for index, piece in enumerate(ellipses)
            if is_closed[index]
        }
    return {}


def _own_stroke(piece: Profile) -> Array:
    """The middle of the stroke, in the directions in which there is only one and it curves round the share."""
    if len(piece.hull) < 3:
        return piece.points[:0]
    outer, inner = forms.depths(piece.hull, piece.points).reshape(2, -1)
    alone = (outer < BLUR + _OFF_ELLIPSE * piece.size / 2) & (inner - outer < 1.5 * piece.width + BLUR)
    return np.asarray((piece.inner + piece.outer)[alone] / 2)


def _ellipse_through(points: Array) -> Ellipse:
    corners = np.nan_to_num(cv2.boxPoints(cv2.fitEllipseDirect(points)), copy=False, posinf=0, neginf=0)
    return (corners[0] + corners[2]) / 2, (corners[1:3] - corners[:2]) / 2


def _claims(ellipses: list[Ellipse], points: Array, width: float) -> _Claims:
    centres, axes = map(np.array, zip(*ellipses, strict=True))
    radii = np.hypot(axes[..., 0], axes[..., 1]).clip(min=1)
    slack = width / 2 + BLUR + _OFF_ELLIPSE * radii.mean(axis=1)
    reach = (radii.max(axis=1) + slack)[:, None]
    across, down = points.T.copy()
    owners, near = np.nonzero((abs(across - centres[:, :1]) < reach) & (abs(down - centres[:, 1:]) < reach))
    offsets = points[near] - centres[owners]
    xs, ys = np.einsum("ni,nji->jn", offsets, (axes / radii[..., None] ** 2)[owners])  # On a unit circle.
    on = abs(1 - 1 / np.hypot(xs, ys).clip(min=0.01)) * np.hypot(*offsets.T).clip(min=1) < slack[owners]
    sectors = (np.arctan2(ys[on], xs[on]) * (_SECTORS / 2 / np.pi) + _SECTORS).astype(int) % _SECTORS
    return _Claims(owners[on], near[on], sectors)
