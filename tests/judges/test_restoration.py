"""What is done to the whole page is not ink, and what is drawn on it, however pale, is."""

from functools import cache

import cv2
import numpy as np
import pytest

from babygen_eval.judges.identity import identify
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.select import Option, SelectKey
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator import draw_mistake, mistakes_for, reference_answer, restyle
from babygen_eval.tasks.simulator.typeface import print_text
from tests.judges.checks import judge_observation

RED = (230, 20, 20)
PAGE_WIDE = ["oversaturated", "toned", "aged", "ghosted", "chequered", "vignetted", "grainy", "fringed", "labelled"]


@cache
def shapes():
    """Discs in soft colours with dark rims, on white, with room to draw between them."""
    page = np.full((512, 512, 3), 255, np.uint8)
    colours = [(200, 90, 90), (90, 170, 110), (90, 120, 200), (220, 190, 90), (160, 110, 190), (90, 180, 190)]
    for index, colour in enumerate(colours):
        centre, radius = (90 + 165 * (index % 3), 110 + 290 * (index // 3)), 40 + 3 * index
        cv2.circle(page, centre, radius, colour, -1, cv2.LINE_AA)
        cv2.circle(page, centre, radius, (30, 30, 30), 2, cv2.LINE_AA)
    return Sheet(page)


def ringed(page, colour=RED, centre=(256, 256), radius=45, width=3):
    return cv2.circle(page.copy(), centre, radius, colour, width, cv2.LINE_AA)


def ink_of(output):
    seen = observe(shapes(), output)
    return seen.ink[seen.canvas.inside]


def ring_mask(**ring):
    return ringed(np.zeros((512, 512), np.uint8), 255, **ring) > 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("style", PAGE_WIDE)
def test_only_the_ring_is_ink(style, seed):
    ink = ink_of(restyle(ringed(shapes().original), np.random.default_rng(seed), style))
    assert np.count_nonzero(ink & ~ring_mask(width=11)) < 30
    assert ink[ring_mask(width=1)].mean() > 0.95


@pytest.mark.parametrize("family", ["find_shadow", "maze", "match_pairs", "count_objects", "colour_by_legend"])
@pytest.mark.parametrize("style", ["oversaturated", "ghosted", "chequered", "labelled"])
def test_a_change_to_the_whole_page_changes_no_verdict(family, style):
    puzzle, rng = make_puzzle(family, 2), np.random.default_rng(2)
    sheet = Sheet(puzzle.picture)
    right = reference_answer(puzzle.picture, puzzle.key)
    wrong = draw_mistake(puzzle.picture, puzzle.key, mistakes_for(puzzle.key)[0], rng)
    seen = [observe(sheet, restyle(each, rng, style)) for each in (right, wrong)]
    assert [judge_observation(sheet.canvas.place(puzzle.key), each).verdict for each in seen] == [
        "correct",
        "incorrect",
    ]


def test_a_filled_shape_is_still_ink_on_an_oversaturated_page():
    filled = cv2.circle(shapes().original.copy(), (255, 110), 40, RED, -1)
    ink = ink_of(restyle(filled, np.random.default_rng(0), "oversaturated"))
    assert ink[90:130, 235:275].all() and not ink[300:].any()


def test_one_shape_in_a_deeper_shade_is_ink_when_the_rest_keep_theirs():
    assert ink_of(cv2.circle(shapes().original.copy(), (90, 110), 37, (255, 0, 0), -1))[90:130, 70:110].all()


def test_a_close_up_has_no_double_image():
    page = ringed(shapes().original, (0, 0, 0))
    seen = observe(shapes(), cv2.addWeighted(page, 0.7, np.roll(page, 12, axis=1), 0.3, 0))
    where_the_copy_was = Box(40 + 256 + 54, 40 + 250, 40 + 256 + 60, 40 + 262)
    assert seen.close_up(where_the_copy_was, zoom=2).min() > 225


@pytest.mark.parametrize("colour", [(0, 0, 0), RED])
def test_a_small_answer_in_a_corner_is_no_label(colour):
    ink = ink_of(ringed(shapes().original, colour, centre=(488, 490), radius=14, width=2))
    assert ink[ring_mask(centre=(488, 490), radius=14, width=1)].mean() > 0.9


def test_a_label_is_lifted_off_a_ring_that_it_touches():
    page = shapes().original.copy()
    print_text(page, "AI generated", (400, 502), (130,) * 3, 14, 500)
    ring = {"centre": (440, 470), "radius": 22}
    assert np.count_nonzero(ink_of(ringed(page, **ring)) & ~ring_mask(width=9, **ring)) < 10


def test_a_pale_coloured_ring_is_ink_beside_a_bold_one_and_a_pale_grey_one_is_not():
    page = ringed(ringed(ringed(shapes().original), (255, 215, 215), (100, 256)), (215, 215, 215), (410, 256))
    ink = ink_of(page)
    assert ink[ring_mask(centre=(100, 256), width=1)].mean() > 0.9
    assert not ink[:, 350:].any()


def test_a_pale_grey_ring_is_ink_when_it_is_all_that_was_drawn():
    assert ink_of(ringed(shapes().original, (215, 215, 215)))[ring_mask(width=1)].mean() > 0.9


def test_a_translucent_box_on_the_paper_is_ink():
    page = shapes().original.copy()
    page[190:320, 150:360] = (255, 215, 215)
    assert ink_of(page)[200:310, 160:350].all()


@pytest.mark.parametrize("paper", [(0, 0, 0), (128, 0, 128)])
def test_an_answer_on_a_dark_or_saturated_page_is_aligned(paper):
    """Pure red, green and blue are as bright as this purple, so the page has no edge in grey."""
    page, spots = np.full((288, 512, 3), paper, np.uint8), [(150, 90), (256, 200), (370, 100)]
    for spot, colour in zip(spots, np.eye(3) * 255, strict=True):
        cv2.circle(page, spot, 16, colour.tolist(), -1, cv2.LINE_AA)
    seen = observe(Sheet(page), cv2.polylines(page.copy(), [np.array(spots)], False, (255, 255, 0), 5))
    assert identify(seen) == "same"
    assert np.abs(seen.transform.grid(seen.canvas)[:, 140, 240] - (200, 100)).max() < 1


def test_a_black_marker_along_the_only_track_of_its_colour_is_ink():
    page = np.full((512, 512, 3), 255, np.uint8)
    track = [np.array([(40, 60), (250, 60), (250, 300), (470, 300), (470, 470)])]
    cv2.polylines(page, track, False, (20, 140, 60), 7, cv2.LINE_AA)
    cv2.line(page, (40, 470), (120, 150), (220, 40, 40), 7, cv2.LINE_AA)
    marked = cv2.addWeighted(
        cv2.polylines(page.copy(), track, False, (20, 20, 20), 7, cv2.LINE_AA), 0.65, page, 0.35, 0
    )
    assert observe(Sheet(page), marked).ink[40 + 60, 40 + 60 : 40 + 240].all()


def test_grey_cells_painted_in_a_corner_are_no_label():
    page = shapes().original.copy()
    page[485:505, 420:500] = 130
    assert ink_of(page)[487:503, 422:498].all()


@pytest.mark.parametrize(("depth", "score"), [(80, 0), (235, 1)])
def test_on_a_mottled_page_only_ink_that_stands_out_is_an_answer(depth, score):
    options = [Option(name=str(x), figure=Box(x, 110, x, 110).grown(46), role="wrong") for x in (90, 420)]
    key = SelectKey(size=(512, 512), options=(*options, Option(name="B", figure=Box(210, 65, 300, 155), role="right")))
    tiles = cv2.resize(np.random.default_rng(0).integers(0, 2, (16, 16, 3), np.uint8) * 45, (512, 512), interpolation=0)
    page = ringed(cv2.subtract(shapes().original, tiles), (255, 255 - depth, 255 - depth), (255, 110), 62, 5)
    judgement = judge_observation(shapes().canvas.place(key), observe(shapes(), page))
    assert judgement.score == score
