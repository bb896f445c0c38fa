"""Derive a key from an answer image: the answer fills cells that the print encloses, or adds figures."""

import cv2
import numpy as np

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.region.colours import OTHER_SHADE, PAINTED, distances, to_hex
from babygen_eval.judges.region.figures import find_drawing, read_figure, solid_part
from babygen_eval.judges.region.patterns import GRID
from babygen_eval.judges.region.reading import Paint, read_paint
from babygen_eval.judges.vision.colour import difference_from, gradient
from babygen_eval.judges.vision.geometry import pixel_box
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Picture, resize
from babygen_eval.tasks.keys import RegionKey
from babygen_eval.tasks.keys.geometry import Shape, bounds, outline, polyline
from babygen_eval.tasks.keys.region import Area

# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
_ZOOM = 2  # Cells are found at this scale, at which the lines of a fine grid are still whole.
_NARROWEST = 5  # A cell with no room for this is a printed line, unless it is square.
_SMALLEST_GRID = 18  # Letters with two straight sides are smaller.
_LARGEST = 0.3  # Of the page. A larger cell is background.
_FILLED = 0.8  # Of a cell. With less paint than this, the paint has a shape of its own.
_PLAIN = 0.95  # Of an area's paint. With less in one colour, it is a pattern.
_SLIVER = 0.15  # Of a painted shape. A smaller one beside it is spill, drift, or the inside of a letter.
_SLACK = 9  # How far a figure on the open page may be moved.
_PANEL_SLACK = 0.25  # Of the printed box that holds a figure: from one side to the middle, but not to the other side.


def derive(answer: Observation, prompt: str) -> RegionKey:
    if not answer.ink.any():
        raise UnusableAnswerError("it shows no mark")
    cells = _printed_cells(answer)
    filled = [cell for cell, paint in _paints(cells, answer) if paint.cover >= _FILLED and paint.inked > _SLIVER]
    # Print that was painted over with its cell, such as the question mark in a gap, is part of that cell.
    sizes = {cell: _size(cell) for cell in filled}
    covered = {a for a in filled for b in filled if sizes[a] < _SLIVER * sizes[b] and _holds(b, a)}
    cells = [cell for cell in cells if cell not in covered]
    figures = _figures([cell for cell in cells if cell in sizes], cells, answer)
    areas = figures + [_painted_area(cell, paint) for cell, paint in _paints(cells, answer) if cell in sizes]
    if not areas:
        raise UnusableAnswerError("it shows no painted area")
    least = _SLIVER * min(_size(area.shape) for area in areas)
    for cell in cells:
        at_figure = any(_holds(cell, figure.shape) or _holds(figure.shape, cell) for figure in figures)
        if cell not in sizes and _size(cell) >= least and not at_figure:
            areas.append(Area(name="", shape=cell))
    areas.sort(key=lambda area: (round(bounds(area.shape).centre.y / 16), bounds(area.shape).centre.x))
    named = (area.model_copy(update={"name": f"area {number}"}) for number, area in enumerate(areas, 1))
    return RegionKey(size=answer.sheet.size, derived=True, areas=tuple(named))


def _printed_cells(answer: Observation) -> list[Shape]:
    """The stretches of one colour that the print encloses."""
    page = resize(answer.sheet.original, *(_ZOOM * side for side in answer.canvas.inner))
    flat = 1 - _closed_grids((gradient(page, 2) > PAINTED).view(np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    cells: list[Shape] = []
    for label, (x, y, width, height, size) in enumerate(stats.tolist()):
        if label and min(width, height) > _ZOOM:
            cell = np.pad(labels[y : y + height, x : x + width] == label, 1).view(np.uint8)
            is_square = size >= _FILLED * max(width, height) ** 2
            if is_square or cv2.erode(cell, np.ones((_ZOOM * _NARROWEST - 1,) * 2, np.uint8)).any():
                (contour,), _ = cv2.findContours(cell, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
                corners = cv2.approxPolyDP(contour, 1.5, True) + np.array((x - 1, y - 1), np.int32)
                if len(corners) > 2 and cv2.contourArea(corners) < _LARGEST * flat.size:
                    cells.append(polyline(corners / _ZOOM - 0.5 + answer.canvas.margin))
    return cells


def _closed_grids(edges: Array) -> Array:
    """A grid that is ruled along two of its sides is closed along the others."""
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(edges)[2][1:].tolist():
        part = edges[y : y + height, x : x + width]
        sides = part[:3].any(axis=0), part[-3:].any(axis=0), part[:, :3].any(axis=1), part[:, -3:].any(axis=1)
        if min(width, height) > _ZOOM * _SMALLEST_GRID and sum(side.mean() > _PLAIN for side in sides) >= 2:
            part[[0, -1]] = part[:, [0, -1]] = 1
    return edges


def _paints(cells: list[Shape], answer: Observation) -> list[tuple[Shape, Paint]]:
    paints = read_paint([Area(name="", shape=cell) for cell in cells], answer).areas
    return [(cell, paint) for cell, paint in zip(cells, paints, strict=True) if paint]


def _figures(filled: list[Shape], cells: list[Shape], answer: Observation) -> list[Area]:
    """What is drawn outside the filled cells. Parts that lie close together, or in one printed box, are one figure."""
    taken = np.zeros(answer.canvas.shape, np.uint8)
    for cell in filled:
        taken |= answer.canvas.fill(cell)
    drawing = find_drawing(answer.canvas.frame, answer)
    drawn = np.zeros(taken.shape, bool)
    drawn[drawing.window] = drawing.parts > 0
    drawn &= answer.ink > cv2.dilate(taken, np.ones((_NARROWEST,) * 2, np.uint8))
    solid = solid_part(drawn)
    core = solid if filled or solid.any() else drawn  # Beside paint, lines alone are remarks.
    count, groups = cv2.connectedComponents(cv2.dilate(drawn.view(np.uint8), np.ones((2 * _SLACK + 1,) * 2, np.uint8)))
    sizes = np.bincount(groups[core], minlength=count)
    rooms: dict[Shape, list[Array]] = {}
    for group in np.flatnonzero(sizes > max(_SLIVER * max([sizes.max(), *map(_size, filled)]), _NARROWEST**2)):
        points = np.argwhere((groups == group) & drawn)[:, ::-1].astype(np.int32)
        box = pixel_box(points)
        panels = [cell for cell in cells if _holds(cell, box) and _size(cell) > _size(box)]
        rooms.setdefault(min(panels, key=_size, default=box), []).append(points)
    figures = []
    for room, parts in rooms.items():
        box, view, _ = read_figure(pixel_box(np.vstack(parts)), answer)
        panel = _PANEL_SLACK * min(bounds(room).width, bounds(room).height) if room in cells else 0
        slack = max(min(panel, max(box.width, box.height)), _SLACK)
        figures.append(Area(name="", shape=box, pattern=_pattern(view), slack=slack))
    return figures


def _painted_area(shape: Shape, paint: Paint) -> Area:
    """Plain if its paint is one colour, leaving aside the paper between strokes."""
    painted = paint.inside & (difference_from(paint.view, paint.paper) > PAINTED)
    colours = paint.colours if painted.sum() < _PLAIN * paint.inside.sum() else paint.view[painted]
    near = distances(colours, np.array([paint.colour], np.uint8)) <= OTHER_SHADE
    if len(colours) < _NARROWEST**2 or near.mean() >= _PLAIN:
        return Area(name="", shape=shape, colour=to_hex(np.array(paint.colour)))
    return Area(name="", shape=shape, pattern=_pattern(paint.view))


def _pattern(view: Picture) -> tuple[str, ...]:
    samples = cv2.resize(view, (GRID, GRID), interpolation=cv2.INTER_NEAREST_EXACT)
    return tuple(" ".join(map(to_hex, row)) for row in samples)


def _holds(outer: Shape, inner: Shape) -> bool:
    return cv2.pointPolygonTest(outline(outer), bounds(inner).centre, False) > 0


def _size(shape: Shape) -> float:
    return cv2.contourArea(outline(shape))
