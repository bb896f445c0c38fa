"""The gap is measured from the picture, and every option is slid over it."""

import cv2
import numpy as np

from babygen_eval.tasks.procedural.suite.tiled.pattern_completion_2d import pattern_completion_2d
from tests.tasks.suite.drafts import crop, offered, right_places
from tests.tasks.suite.paint_maps import every_form, paint_map

FORMS = ("honeycomb", "hexagons", "squares", "diamond", "triangles", "chevrons", "octagons", "shards")
PAD = 40
SEAM = 15  # Pixels: wider than the seams are where many meet, and narrower than any tile.


def gap(puzzle):
    """What lies within the whole figure's outline and is not the face of a tile."""
    outline = np.array(puzzle.landmarks["outline"])
    left, top = outline.min(axis=0).astype(int) - 6
    right, bottom = outline.max(axis=0).astype(int) + 6
    figure, outline = puzzle.picture[top:bottom, left:right], np.rint(outline - (left, top)).astype(np.int32)

    # The outline may be used only because it is printed all the way round: by tiles, a tray or dashes.
    paper = puzzle.picture[top - 6, left - 6].astype(float)
    printed = cv2.dilate(255 - cv2.inRange(figure, paper - 15, paper + 15), np.ones((9, 9)))
    assert printed[cv2.polylines(np.zeros_like(printed), [outline], True, 1) > 0].all()

    faces = np.pad(paint_map(figure, puzzle.landmarks["palette"]), PAD)
    return cv2.fillPoly(np.zeros_like(faces), [outline + PAD], 1) & (1 - faces)


def misfit(empty, piece):
    """The width in pixels of the widest overlap or chink, where the piece covers most of the gap."""
    x, y = cv2.minMaxLoc(cv2.matchTemplate(empty, piece, cv2.TM_CCORR))[3]
    laid = np.zeros_like(empty)
    laid[y : y + piece.shape[0], x : x + piece.shape[1]] = piece
    return 2 * max(cv2.distanceTransform(part, cv2.DIST_L2, 3).max() for part in (empty & ~laid, laid & ~empty))


def test_only_the_keyed_piece_fills_the_gap():
    for case, puzzle in every_form(pattern_completion_2d, FORMS):
        empty, faces = gap(puzzle), paint_map(puzzle.picture, puzzle.landmarks["palette"])
        misfits = [misfit(empty, crop(faces, option.figure)) for option in offered(puzzle.key)]
        assert {n for n, width in enumerate(misfits) if width < SEAM} == right_places(puzzle.key), (case, misfits)
