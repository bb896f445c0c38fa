"""What the geometry of writing says, without the neural reader."""

import cv2
import numpy as np

from babygen_eval.judges.strokes import values_at
from babygen_eval.judges.text import pixels
from babygen_eval.judges.text.pixels import stroke_width
from babygen_eval.judges.vision.components import Component, merged, points_of
from babygen_eval.judges.vision.geometry import pixel_box, window_of
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box

_SPECK = 0.24  # Of the tallest piece: crumbs, full stops and dashes of a frame are smaller.
_BREAK = 0.12  # Of the tallest piece: a narrower gap is a break in a stroke.
_LEADING = 0.09  # Of the two heights together: the least gap between characters in a column. A crayon skips less.
_SAME_COLUMN = 0.45  # Of the narrower piece's width: strokes of one character overlap by more than neighbours do.
_FLAT = 1.7  # Width over height from which a piece is a bar.
_RAISED = 0.62  # Of the line's height, from its top: a degree sign ends above this, and no digit does.
_ROUND = 0.8  # Its shorter side over its longer. A small digit is narrower.
MAX_SLANT = 0.35  # Run over rise. Italics lean less: a slash, or the stem of a 7, leans more.
_MIN_ASPECT, _MAX_STRETCH = 0.85, 1.25  # Width over height to which narrow writing is stretched, by this much at most.
_CELL = 0.65  # Of the height: the least room for a character in a line. Set closer, 11 is read as 1, H or 77.
_GRAIN = 0.035  # Of the height: the roughness of a crayon.
_PINHOLE = 0.015  # Of the squared height: smaller holes are grain, or where two strokes just fail to meet.
_STICKS_OUT = 0.08  # Of its length: how far, beyond half its width, a line struck through passes the writing.
_OFF_CORNER = (0.32, 0.2)  # In heights, across and down: how far from a corner a leaning letter's own diagonal ends.

_MAX_TILT = 24  # Degrees that a sign may lean. A 7 is a > that leans by 30, and an L is a < that leans by 45.
_OPENING = (22, 135)  # Degrees between the arms of < and >. The bars of = are nearer to parallel.
_ARM_RATIO = 0.6  # The shorter stroke of a sign, over the longer.
_WOBBLE = 0.045  # Of a stroke's length: how far a hand strays from straight. A C or a bracket bulges more.
_UNBROKEN = 0.72  # Share of a stroke that is inked. Two signs in a row leave more of a gap.
_STRAY = 0.015  # Share of a sign's ink that may lie off its two strokes.


def characters(ink: Mask) -> list[Component]:
    """Split writing into characters, left to right, leaving out loose specks, an underline and a degree sign."""
    pieces = pixels.pieces_of(ink, _BREAK * max(piece.box.height for piece in pixels.pieces_of(ink)))
    line = max((piece.box for piece in pieces), key=lambda box: box.height)
    groups: list[Component] = []
    for piece in pieces:
        speck, underline = piece.size < _SPECK * line.height, piece.box.top >= line.bottom and _is_flat(piece)
        mates = [group for group in groups if _in_one_column(group, piece) and not _stacked(group, piece)]
        decimal_point = len({group.box.left < piece.box.left for group in groups}) == 2
        if not underline and (mates or not speck or (decimal_point and piece.size > _SPECK * line.height / 2)):
            groups = [*(group for group in groups if group not in mates), merged([*mates, piece])]
    groups.sort(key=lambda group: group.box)
    return groups[:-1] if _is_degree_sign(groups[-1].box, line) else groups


def _is_degree_sign(box: Box, line: Box) -> bool:
    raised = max(box.bottom - line.top, box.height) < _RAISED * line.height
    return raised and box.left > line.centre.x and min(box.width, box.height) > _ROUND * max(box.width, box.height)


def _is_flat(piece: Component) -> bool:
    return piece.box.width > _FLAT * piece.box.height


def _in_one_column(one: Component, other: Component) -> bool:
    shared = min(one.box.right, other.box.right) - max(one.box.left, other.box.left)
    return shared > _SAME_COLUMN * min(one.box.width, other.box.width)


def _stacked(one: Component, other: Component) -> bool:
    """Whether each is a whole character rather than a bar or a dot, and one stands above the other."""
    gap = max(one.box.top - other.box.bottom, other.box.top - one.box.bottom)
    apart = gap > max(stroke_width(one.mask) / 2, _LEADING * (one.box.height + other.box.height))
    return apart and other.size > one.size / 2 and not _is_flat(one) and not _is_flat(other)


def holes(ink: Mask) -> int:
    contours, tree = cv2.findContours(ink.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    inner = (contour for contour, links in zip(contours, tree[0], strict=True) if links[3] >= 0)
    return sum(cv2.contourArea(contour) > _PINHOLE * len(ink) ** 2 for contour in inner)


def outline_length(ink: Mask) -> float:
    """In heights, without the grain of its edge."""
    smooth = pixels.closed(np.pad(ink, 4), _GRAIN * len(ink))
    contours, _ = cv2.findContours(smooth.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return sum(cv2.arcLength(cv2.approxPolyDP(each, _GRAIN * len(ink), True), True) for each in contours) / len(ink)


def is_struck_through(ink: Mask, has_diagonal: bool = False) -> bool:
    """Whether a straight line crosses the writing and sticks out at both ends, which are then corners of its hull.

    A diagonal of the writing's own runs from corner to corner of the box round its other strokes.
    """
    places, width = points_of(ink), stroke_width(ink)
    corners = cv2.approxPolyDP(cv2.convexHull(places), 1, True).reshape(-1, 2)
    chords = corners[np.argwhere(corners[:, None, 0] + len(ink) / 2 < corners[:, 0])]
    columns, rows = np.linspace(chords[:, 0], chords[:, 1], len(ink)).round().astype(int).T
    solid = pixels.dilated(ink, 1)[rows, columns].all(axis=1)
    if not solid.any():
        return False
    depth = cv2.distanceTransform(np.pad(ink, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    for (start, end), thickness in zip(chords[solid], 2 * np.median(depth[rows, columns], axis=1)[solid], strict=True):
        length, band = np.hypot(*(end - start)), max(width, thickness) + 1
        along, across = np.array([end - start, (end - start)[::-1] * (1, -1)]) @ (places - start).T / length
        rest, crossed = along[np.abs(across) > band], min(across.max(), -across.min()) > 2 * band
        if crossed and min(rest.min(), length - rest.max()) > band / 2 + _STICKS_OUT * length:
            others, ends = places[np.abs(across) > band], np.sort([start, end], axis=0)
            off_corner = np.abs(ends - (others.min(axis=0), others.max(axis=0))) / len(ink)
            if not has_diagonal or (off_corner > _OFF_CORNER).any():
                return True
    return False


def sign(coverage: Array) -> str | None:
    """The sign that this plainly is: two straight strokes of like length, mirrored in a level line, and no more."""
    places = points_of(coverage > 0).astype(float)
    upper = places[:, 1] < places[:, 1].mean()
    for _ in range(3):  # Fit a line to each half, and give each point to the nearer line.
        if upper.all() or not upper.any():
            return None
        strokes = np.array([_segment(places[half]) for half in (upper, ~upper)])
        astray = np.array([_distances(places, stroke) for stroke in strokes])
        upper = astray[0] < astray[1]
    spans = strokes[:, 1] - strokes[:, 0]
    lengths, angles = np.hypot(*spans.T), np.degrees(np.arctan2(*spans.T[::-1]))
    smooth = pixels.closed(coverage > 0, _WOBBLE * lengths.max())
    width = stroke_width(smooth)
    straight = (astray.min(axis=0) > 0.6 * width + _WOBBLE * lengths.max()).mean() < _STRAY
    unbroken = all(values_at(smooth, np.linspace(*stroke)).mean() > _UNBROKEN for stroke in strokes)
    alike = lengths.min() > max(_ARM_RATIO * lengths.max(), _FLAT * width)
    if not (straight and unbroken and alike and abs(angles.mean()) < _MAX_TILT):
        return None
    left, right = np.hypot(*(strokes[0] - strokes[1]).T)
    opening = abs(angles[0] - angles[1])
    if opening < _OPENING[0]:
        between, on = (values_at(coverage, np.linspace(*ends)).mean() for ends in (strokes.mean(axis=0), strokes[0]))
        return "=" if between < _ARM_RATIO * on and max(left, right) < 1.2 * lengths.max() else None
    if opening < _OPENING[1] and min(left, right) < max(left, right) / 2:
        return "<" if left < right else ">"
    return None


def _segment(places: Array) -> Array:
    """The left and right ends of the straight line that fits the points best."""
    fit = cv2.fitLine(places.astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    along = (places - fit[2:]) @ fit[:2]
    ends: Array = fit[2:] + np.outer([along.min(), along.max()], fit[:2])
    return ends


def _distances(places: Array, segment: Array) -> Array:
    offsets, span = places - segment[0], segment[1] - segment[0]
    distances: Array = np.abs(offsets @ (span[::-1] * (1, -1))) / max(np.hypot(*span), 1)
    return distances


def in_a_line(coverage: Array, found: list[Component]) -> Array:
    """The characters side by side, each at its own height unless it stands above or below the others."""
    line = max((each.box for each in found), key=lambda box: box.height)
    columns, cell = [], _CELL * line.height if len(found) > 1 else 0
    for each in found:
        room = round(line.height - each.box.height)
        above = int(np.clip(each.box.top - line.top, 0, room))
        margin = max(round(line.height) // 16, round((cell - each.box.width) / 2))
        columns.append(np.pad(coverage[each.window] * each.mask, ((above, room - above), (margin, margin))))
    return np.hstack(columns)


def slant(line: Array) -> float:
    """Run over rise."""
    moments = cv2.moments(line)
    return moments["mu11"] / max(moments["mu02"], 1)


def upright(line: Array) -> Array:
    """With most of its slant taken out, and widened if it is narrow."""
    height, width = line.shape
    shear = np.clip(0.7 * slant(line), -MAX_SLANT, MAX_SLANT)
    matrix = np.array([[1, -shear, (1 + shear) * height / 2], [0, 1, 0]])
    sheared = cv2.warpAffine(line, matrix, (width + height, height))
    box = pixel_box(sheared > 0).grown(height // 16)
    stretch = float(np.clip(_MIN_ASPECT * height / box.width, 1, _MAX_STRETCH))
    return cv2.resize(sheared[window_of(box)], None, fx=stretch, fy=1)
