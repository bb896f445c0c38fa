"""The gap is measured from the picture, and every option is slid over it."""

import cv2
import numpy as np

from babygen_eval.tasks.procedural.suite.pattern_completion_2d import pattern_completion_2d
from tests.tasks.suite.drafts import crop, offered, right_places
from tests.tasks.suite.paint_maps import every_form, paint_map

FORMS = ("honeycomb", "hexagons", "squares", "diamond", "triangles", "chevrons", "octagons", "shards")
PAD = 40
FITS = 11  # Pixels. Closing the seams also fills the sharp corners of a gap, by nearly this much.


def disc(side):
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def tiles(picture, palette):
    """The faces of the tiles, with the seams between them closed."""
    faces = np.pad(paint_map(picture, palette), PAD)
    return cv2.morphologyEx(cv2.morphologyEx(faces, cv2.MORPH_OPEN, disc(3)), cv2.MORPH_CLOSE, disc(7))


def gap(puzzle):
    outline = np.array(puzzle.landmarks["outline"])
    left, top = outline.min(axis=0).astype(int) - 6
    right, bottom = outline.max(axis=0).astype(int) + 6
    figure, outline = puzzle.picture[top:bottom, left:right], np.rint(outline - (left, top)).astype(np.int32)

    # The outline may be used only because it is printed all the way round: by tiles, a tray or dashes.
    paper = puzzle.picture[top - 6, left - 6].astype(float)
    printed = cv2.dilate(255 - cv2.inRange(figure, paper - 15, paper + 15), disc(11))
    assert printed[cv2.polylines(np.zeros_like(printed), [outline], True, 1) > 0].all()

    present = tiles(figure, puzzle.landmarks["palette"])
    whole = cv2.fillPoly(np.zeros_like(present), [outline + PAD], 1)
    return cv2.morphologyEx(whole & (1 - present), cv2.MORPH_OPEN, disc(7))


def misfit(empty, piece):
    """The width in pixels of the widest overlap or chink, where the piece covers most of the gap."""
    left, top, width, height = cv2.boundingRect(piece)
    piece = cv2.dilate(piece, disc(3))[top - 1 : top + height + 1, left - 1 : left + width + 1]
    x, y = cv2.minMaxLoc(cv2.matchTemplate(empty, piece, cv2.TM_CCORR))[3]
    unmatched = empty.copy()
    unmatched[y : y + height + 2, x : x + width + 2] ^= piece
    return 2 * cv2.distanceTransform(unmatched, cv2.DIST_L2, 3).max()


def test_only_the_keyed_piece_fills_the_gap():
    for case, puzzle in every_form(pattern_completion_2d, FORMS):
        empty, palette = gap(puzzle), puzzle.landmarks["palette"]
        misfits = [misfit(empty, tiles(crop(puzzle.picture, each.figure), palette)) for each in offered(puzzle.key)]
        assert {place for place, width in enumerate(misfits) if width < FITS} == right_places(puzzle.key), (
            case,
            misfits,
        )
        assert sorted(misfits)[1] > FITS + 2, (case, misfits)
