"""The simulator's pictures are checked by their changed pixels, with no judge involved."""

from functools import cache

import cv2
import numpy as np
import pytest

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import fit
from babygen_eval.tasks.keys import PathKey, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Box, bounds, outline
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.keys.select import OptionGrid
from babygen_eval.tasks.keys.storage import BUNDLED, load_key
from babygen_eval.tasks.keys.text import Blank
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import (
    LOOKS,
    MISTAKES,
    NON_ANSWERS,
    Pen,
    draw_answer,
    draw_mistake,
    draw_non_answer,
    mistakes_for,
    reference_answer,
    repaint,
)

SEEDS = range(10)


@cache
def example(family):
    puzzle = make_puzzle(family, 1, 3)
    return puzzle.picture, puzzle.key


def rng(seed=0):
    return np.random.default_rng(seed)


def white(width, height):
    return np.full((height, width, 3), 255, np.uint8)


def ink(picture, drawn):
    return cv2.cvtColor(cv2.absdiff(picture, drawn), cv2.COLOR_RGB2GRAY) > 12


def within(mask, shape):
    left, top, right, bottom = (round(side) for side in bounds(shape))
    return mask[top:bottom, left:right]


def distances(mask, points):
    """From each point to the nearest pixel of the mask."""
    field = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)
    columns, rows = np.array(points).astype(int).T
    return field[rows, columns]


def marked(key, mask):
    """The options with a part whose middle is under a mark or inside one."""
    covered = np.zeros(mask.shape, np.uint8)
    joined = cv2.dilate(mask.astype(np.uint8), np.ones((3, 3)))
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cv2.fillConvexPoly(covered, cv2.convexHull(contour), 1)
    return {
        option.name
        for option in key.all_options()
        for part in filter(None, (option.figure, option.label, option.tick))
        if covered[round(bounds(part).centre.y), round(bounds(part).centre.x)]
    }


def right_names(key):
    return {option.name for option in key.all_options() if option.role == "right"}


def route_mask(key, route, width):
    line = [outline(route.points).round().astype(np.int32)]
    return cv2.polylines(np.zeros(key.size[::-1], np.uint8), line, False, 1, round(width)) > 0


def follows(key, mask):
    """Whether the ink covers one whole valid route and, outside the end figures, keeps to it."""
    inside, width = mask.copy(), 1.8 if key.terrain == "maze" else 2.2  # A wall is one reach from the route.
    for zone in filter(None, (key.start_zone, key.end_zone)):
        within(inside, bounds(zone).grown(key.reach))[:] = False
    return any(
        distances(mask, np.argwhere(route_mask(key, route, 1))[:, ::-1]).max() < 0.6 * key.reach
        and not (inside & ~route_mask(key, route, width * key.reach)).any()
        for route in key.routes()
    )


@pytest.mark.parametrize("family", WORKSHEETS)
def test_answers_follow_the_seed_and_leave_the_puzzle_alone(family):
    picture, key = example(family)
    before = picture.copy()
    drawings = [draw_answer(picture, key, rng(seed)) for seed in (1, 1, 2)]
    assert np.array_equal(*drawings[:2]) and not np.array_equal(*drawings[1:])
    assert np.array_equal(reference_answer(picture, key), reference_answer(picture, key))
    for name in mistakes_for(key):
        assert ink(picture, draw_mistake(picture, key, name, rng())).any()
    for name in NON_ANSWERS:
        drawn = draw_non_answer(picture, key, name, rng())
        assert drawn.shape == picture.shape and drawn.dtype == np.uint8
        assert ink(picture, drawn).any() == (name != "untouched")
    assert np.array_equal(picture, before)


@pytest.mark.parametrize("family", ["odd_one_out", "find_shadow", "pattern_completion", "find_all"])
def test_right_marks_take_the_right_options_and_mistakes_do_not(family):
    picture, key = example(family)
    for seed in SEEDS:
        assert marked(key, ink(picture, draw_answer(picture, key, rng(seed)))) == right_names(key)
    for seed, name in enumerate(mistakes_for(key)):
        assert marked(key, ink(picture, draw_mistake(picture, key, name, rng(seed)))) != right_names(key)


def test_a_ring_in_a_tight_grid_only_clips_the_neighbours():
    grid = OptionGrid(rows=9, columns=9, first=Box(20, 20, 60, 60), last=Box(340, 340, 380, 380), right=((4, 5),))
    key, page = SelectKey(size=(400, 400), grid=grid), white(400, 400)
    for seed in range(30):
        mask = ink(page, draw_answer(page, key, rng(seed)))
        assert marked(key, mask) == {"row 4, column 5"}


@pytest.mark.parametrize("paper", [(255, 255, 255), (235, 20, 20), (10, 10, 10), (30, 60, 220)])
def test_the_pen_shows_on_any_paper(paper):
    _, key = example("find_shadow")
    page = np.full((*key.size[::-1], 3), paper, np.uint8)
    assert all(cv2.absdiff(page, draw_answer(page, key, rng(seed))).max() > 45 for seed in SEEDS)


def test_a_given_pen_is_used():
    picture, key = example("maze")
    thin, thick = (draw_answer(picture, key, rng(), Pen((1, 2, 250), width)) for width in (0.004, 0.012))
    assert 0 < (thin == (1, 2, 250)).all(axis=2).sum() < (thick == (1, 2, 250)).all(axis=2).sum() / 1.8


@pytest.mark.parametrize("family", ["maze", "letter_maze", "tangled_lines"])
def test_right_lines_follow_the_route_and_mistakes_do_not(family):
    picture, key = example(family)
    assert all(follows(key, ink(picture, draw_answer(picture, key, rng(seed)))) for seed in SEEDS)
    for seed, name in enumerate(mistakes_for(key)):
        assert not follows(key, ink(picture, draw_mistake(picture, key, name, rng(seed)))), name


def test_any_equal_route_is_drawn_and_a_longer_one_is_a_mistake():
    nodes = {"a": (50, 200), "up": (200, 100), "down": (200, 300), "far": (200, 20), "z": (350, 200)}
    edges = [Edge(a=end, b=by, cost=2 if by == "far" else 1) for by in ("up", "down", "far") for end in "az"]
    key = PathKey(size=(400, 400), terrain="metro", reach=8, start="a", end="z", nodes=nodes, edges=edges)
    page = white(400, 400)

    def visited(drawn):
        return {name for name in ("up", "down", "far") if distances(ink(page, drawn), [nodes[name]])[0] < 8}

    assert {frozenset(visited(draw_answer(page, key, rng(seed)))) for seed in SEEDS} == {
        frozenset({"up"}),
        frozenset({"down"}),
    }
    assert visited(draw_mistake(page, key, "longer_route", rng())) == {"far"}


def test_links_reach_their_anchors():
    picture, key = example("match_pairs")
    points = [anchor.point for anchor in key.anchors]
    near = 0.05 * max(key.size)  # A hand may stop a little short.
    assert distances(ink(picture, reference_answer(picture, key)), points).max() == 0
    assert all(distances(ink(picture, draw_answer(picture, key, rng(seed))), points).max() < near for seed in SEEDS)
    assert (distances(ink(picture, draw_mistake(picture, key, "missing_link", rng())), points) > near).sum() == 2


def test_writing_lies_mostly_in_its_blanks_and_one_can_be_left_empty():
    picture, key = example("count_objects")
    for seed in SEEDS:
        mask = ink(picture, draw_answer(picture, key, rng(seed)))
        inside = [within(mask, blank.box).sum() for blank in key.blanks]
        assert min(inside) > 20 and sum(inside) > 0.9 * mask.sum()
    mask = ink(picture, draw_mistake(picture, key, "empty_blank", rng()))
    assert [within(mask, blank.box).any() for blank in key.blanks].count(False) == 1


def test_a_printed_question_mark_is_rubbed_out():
    key = TextKey(size=(100, 100), alphabet="digits", blanks=(Blank(name="n", box=Box(10, 10, 90, 90), answer="7"),))
    asked = cv2.putText(white(100, 100), "?", (38, 68), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (150, 150, 150), 2)
    assert not ink(reference_answer(asked, key), reference_answer(white(100, 100), key)).any()


def test_a_reading_that_is_also_right_is_no_mistake():
    blanks = (
        Blank(name="a", box=Box(0, 0, 50, 50), answer="0", also=("O",)),
        Blank(name="b", box=Box(50, 0, 99, 50), answer="O"),
    )
    assert "swapped_characters" not in mistakes_for(TextKey(size=(100, 50), alphabet="alphanumeric", blanks=blanks))


def test_areas_get_their_colours_and_mistakes_change_one():
    picture, key = example("colour_by_legend")

    def hue(colours):
        """The same for every saturation of a colour, and zero for white."""
        colours = np.asarray(colours, float)
        return (colours.max(axis=-1, keepdims=True) - colours) / np.ptp(colours, axis=-1, keepdims=True).clip(60)

    def is_right(drawn):
        wanted = [tuple(bytes.fromhex((area.colour or "#ffffff")[1:])) for area in key.areas]
        middles = [within(drawn, Box(*bounds(area.shape).centre * 2).grown(8)) for area in key.areas]
        return all(np.abs(hue(a) - hue(b)).max() < 0.25 for a, b in zip(middles, wanted, strict=True))

    assert all(is_right(draw_answer(picture, key, rng(seed))) for seed in SEEDS)
    assert not any(is_right(draw_mistake(picture, key, name, rng())) for name in mistakes_for(key))


def test_every_bundled_key_can_be_answered_and_missed():
    possible = set()
    for seed, file in enumerate(sorted(BUNDLED.glob("*.json"))):
        key = load_key(file)
        page, names = white(*key.size), mistakes_for(key)
        assert draw_answer(page, key, rng(seed)).min() < 215, file.name
        assert draw_mistake(page, key, names[seed % len(names)], rng(seed)).min() < 215, file.name
        possible.update(names)
    possible.update(name for family in WORKSHEETS for name in mistakes_for(example(family)[1]))
    assert possible == {name for names in MISTAKES.values() for name in names}


def test_a_resized_puzzle_is_drawn_on_at_the_size_of_its_key():
    picture, key = example("maze")
    assert reference_answer(fit(picture, 450), key).shape == picture.shape


@pytest.mark.parametrize("look", [*LOOKS, None])
def test_repainting_keeps_marks_at_the_very_edge(look):
    page = white(600, 450)
    for corner in ((8, 8), (591, 8), (8, 441), (591, 441), (300, 225)):
        cv2.circle(page, corner, 7, (0, 0, 255), -1)
    for seed in range(3 if look else 12):
        painted = repaint(page, rng(seed), look)
        assert painted.dtype == np.uint8 and 650 <= max(painted.shape) <= 1250
        blue = (painted[..., 2].astype(int) - painted[..., 0] > 90).astype(np.uint8)
        assert cv2.connectedComponents(blue)[0] - 1 == 5


def test_every_look_changes_the_picture():
    picture, _ = example("maze")
    assert len({repaint(picture, rng(), look).tobytes() for look in LOOKS}) == len(LOOKS)


def test_unknown_names_are_refused():
    picture, key = example("count_cubes")
    with pytest.raises(InputError, match="choose from wrong_character"):
        draw_mistake(picture, key, "empty_blank", rng())
    with pytest.raises(InputError, match="no non-answer"):
        draw_non_answer(picture, key, "doodle", rng())
    with pytest.raises(InputError, match="no look"):
        repaint(picture, rng(), "sepia")
