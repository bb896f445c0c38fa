"""Each family's key is checked against what its picture shows, not against how the picture was made."""

import json
from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.keys.fingerprint import matches
from babygen_eval.tasks.keys.geometry import Box, bounds
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.kinds import ANSWER_KINDS, infer_kind
from babygen_eval.tasks.procedural import DIFFICULTIES, FAMILIES, WORKSHEETS, make_puzzle, write_dataset
from babygen_eval.tasks.procedural.surface import lighter
from babygen_eval.tasks.procedural.worksheets.sheet import PAINTS
from babygen_eval.tasks.simulator import answer_image, reference_answer


def puzzles(family, seeds=3):
    return (make_puzzle(family, seed, difficulty) for difficulty in DIFFICULTIES for seed in range(seeds))


def crop(picture, shape):
    left, top, right, bottom = (round(side) for side in bounds(shape))
    return picture[top:bottom, left:right]


def silhouette(picture, shape):
    ink = (crop(picture, shape).min(axis=2) < 215).astype(np.uint8)
    cv2.drawContours(ink, cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], -1, 1, -1)
    return cv2.resize(ink * 255, (48, 48), interpolation=cv2.INTER_AREA) > 127


def unlikeness(a, b):
    """Pixels of either silhouette that lie more than a pixel from the other."""
    near_a, near_b = (cv2.dilate(each.astype(np.uint8), np.ones((3, 3))) > 0 for each in (a, b))
    return int((a & ~near_b).sum() + (b & ~near_a).sum())


def is_colour(picture, colour):
    return np.abs(picture.astype(int) - colour).max(axis=2) < 6


def names(key, role):
    return {option.name for option in key.all_options() if option.role == role}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_gives_one_puzzle_and_its_key_fits(family):
    puzzle, again, other = (make_puzzle(family, seed) for seed in (7, 7, 8))
    assert np.array_equal(puzzle.picture, again.picture) and puzzle.key == again.key
    assert not np.array_equal(puzzle.picture, other.picture)
    assert puzzle.key.size == puzzle.picture.shape[1::-1]
    assert matches(puzzle.key.fingerprint, puzzle.picture)
    assert puzzle.key.kind == FAMILIES[family].kind == infer_kind(puzzle.prompt, puzzle.subtype)


@pytest.mark.parametrize("family", WORKSHEETS)
def test_harder_puzzles_have_more_in_them(family):
    def edges(difficulty):
        return sum(cv2.Canny(make_puzzle(family, seed, difficulty).picture, 60, 120).mean() for seed in range(3))

    assert edges(5) > 1.1 * edges(1)


def test_the_families_cover_every_kind_and_type():
    assert {family.kind for family in list(FAMILIES.values())[:5]} == set(ANSWER_KINDS)
    assert len({family.type for family in FAMILIES.values()}) == 4


@pytest.mark.parametrize("family", ["find_all", "find_shadow"])
def test_exactly_the_right_options_look_like_the_example(family):
    for puzzle in puzzles(family):
        example, *others = ((each.name, silhouette(puzzle.picture, each.figure)) for each in puzzle.key.options)
        assert {name for name, shape in others if unlikeness(shape, example[1]) < 8} == names(puzzle.key, "right")


def test_only_the_odd_one_differs():
    for puzzle in puzzles("odd_one_out"):
        shapes = {each.name: silhouette(puzzle.picture, each.figure) for each in puzzle.key.options}
        usual = np.mean(list(shapes.values()), axis=0) > 0.5
        assert {name for name, shape in shapes.items() if unlikeness(shape, usual) >= 8} == names(puzzle.key, "right")


def test_each_robot_has_one_shadow():
    for puzzle in puzzles("match_pairs"):
        shapes = [(each.name, silhouette(puzzle.picture, each.figure)) for each in puzzle.key.anchors]
        alike = {frozenset((a, b)) for (a, one), (b, other) in combinations(shapes, 2) if unlikeness(one, other) < 8}
        assert alike == set(map(frozenset, puzzle.key.pairs))


def repeats(picture, hole, side):
    """Whether the quilt round `hole` matches itself, the hole included, when moved by some tiles each way."""
    left = (picture.shape[1] - 8 * side) // 2
    top = next(y for y in range(int(hole.top) % side, 400, side) if y > 100)
    quarters = np.array([(0.5, 0.2), (0.2, 0.5), (0.8, 0.5), (0.5, 0.8)]) * side
    spots = np.dstack([picture[top + y :: side, left + x :: side][:6, :8] for x, y in quarters.astype(int)]).astype(int)
    return all(
        any(np.abs(view[step:] - view[:-step]).max() < 40 for step in steps)
        for view, steps in ((spots, (2, 3)), (spots.swapaxes(0, 1), (2, 3, 4)))
    )


def test_only_the_right_piece_completes_the_pattern():
    for puzzle in puzzles("pattern_completion"):
        fitting = set()
        for option in puzzle.key.options:
            page = puzzle.picture.copy()
            gap = crop(page, puzzle.key.hole)
            gap[:] = cv2.resize(crop(puzzle.picture, option.figure), gap.shape[1::-1], interpolation=cv2.INTER_NEAREST)
            if repeats(page, puzzle.key.hole, 76):
                fitting.add(option.name)
        assert fitting == names(puzzle.key, "right")


def test_the_painted_piece_completes_the_pattern():
    for puzzle in puzzles("missing_piece"):
        hole = puzzle.key.areas[0].shape
        assert repeats(reference_answer(puzzle.picture, puzzle.key), hole, 84)
        assert not repeats(puzzle.picture, hole, 84)


def neighbours(points, step):
    return {
        frozenset((a, b))
        for a, b in combinations(points, 2)
        if abs(np.hypot(*np.subtract(points[a], points[b])) - step) < 0.5
    }


def test_the_maze_key_has_a_way_wherever_there_is_no_wall():
    for puzzle in puzzles("maze", seeds=1):
        key = puzzle.key
        cells = {name: point for name, point in key.nodes.items() if name not in (key.start, key.end)}
        doors = set()
        for a, b in neighbours(cells, 2 * key.reach):
            x, y = np.mean([cells[a], cells[b]], axis=0).astype(int)
            if puzzle.picture[y, x].min() > 200:
                doors.add(frozenset((a, b)))
        assert doors == {frozenset((edge.a, edge.b)) for edge in key.edges if edge.cost == 1}
        assert len(key.edges) == len(key.nodes) - 1  # A tree, so there is one way through.


def test_the_letter_maze_key_holds_every_cell_with_the_letter():
    for puzzle in puzzles("letter_maze", seeds=2):
        key, step = puzzle.key, 2 * puzzle.key.reach
        grey = cv2.resize(puzzle.picture.max(axis=2), None, fx=2, fy=2)  # Letters stand at half pixels.
        middle = 2 * np.array(key.nodes[key.start])
        letter = crop(grey, Box(*middle, *middle).grown(0.5 * step))
        likeness = {True: [], False: []}
        for cell in np.ndindex(round(576 / step), round(576 / step)):
            centre = (np.array(cell) + 0.5) * step + (72, 192)
            in_key = np.abs(np.array(list(key.nodes.values())) - centre).max(axis=1).min() < 1
            around = crop(grey, Box(*2 * centre, *2 * centre).grown(0.5 * step + 3))
            likeness[bool(in_key)].append(cv2.matchTemplate(around, letter, cv2.TM_CCOEFF_NORMED).max())
        assert min(likeness[True]) > max(likeness[False])
        assert neighbours(key.nodes, step) == {frozenset((edge.a, edge.b)) for edge in key.edges}
        assert len(key.edges) == len(key.nodes) - 1


def test_tangled_lines_lie_on_their_print_and_cross():
    for puzzle in puzzles("tangled_lines"):
        key, lines = puzzle.key, []
        for edge in key.edges:
            points = np.vstack([np.linspace(a, b, 20) for a, b in pairwise(key.points(edge))]).astype(int)
            assert puzzle.picture[points[:, 1], points[:, 0]].max() < 200
            lines.append(cv2.polylines(np.zeros(puzzle.picture.shape[:2], np.uint8), [points], False, 1, 2))
        assert len(key.routes()) == 1
        assert all((line * sum(lines)).max() > 1 for line in lines)


def things(picture):
    """The inside of each icon on a pale ground, as its pixels."""
    ink = (picture.min(axis=2) < 190).astype(np.uint8)
    contours = cv2.findContours(cv2.dilate(ink, np.ones((3, 3))), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [picture[y : y + h, x : x + w] for x, y, w, h in map(cv2.boundingRect, contours)]


def paint_of(picture):
    return max(PAINTS, key=lambda name: is_colour(picture, PAINTS[name]).sum())


def test_the_counts_are_those_of_the_picture():
    for puzzle in puzzles("count_objects"):
        strewn = [paint_of(thing) for thing in things(crop(puzzle.picture, Box(52, 118, 748, 618)))]
        for blank in puzzle.key.blanks:
            beside = crop(puzzle.picture, blank.box._replace(left=blank.box.left - 72, right=blank.box.left))
            assert strewn.count(paint_of(beside)) == int(blank.answer)


def test_the_signs_are_those_of_the_picture():
    for puzzle in puzzles("compare_counts"):
        half = 742 / len(puzzle.key.blanks) / 2 - 14
        for blank in puzzle.key.blanks:
            y = blank.box.centre.y
            left, right = (len(things(crop(puzzle.picture, Box(x, y - half, x + 238, y + half)))) for x in (60, 422))
            assert blank.answer == "=><"[np.sign(left - right)]


def test_the_cube_count_follows_from_the_visible_faces():
    for puzzle in puzzles("count_cubes"):
        colour = PAINTS[paint_of(puzzle.picture[110:650, 40:690])]
        tops = is_colour(puzzle.picture[110:650, 40:690], lighter(colour, 0.65)).astype(np.uint8)
        _, _, stats, centres = cv2.connectedComponentsWithStats(tops)
        centres, edge = centres[1:][stats[1:, 4] > 500], stats[1:][stats[1:, 4] > 500][0, 3] + 3
        # Along each screen column the tops come nearer as they get lower, which gives each one's place and height.
        x0 = centres[centres[:, 1].argmin(), 0]
        levels = []
        for shift in range(-3, 4):
            ys = sorted(y for x, y in centres if round((x - x0) / (0.87 * edge)) == shift)
            levels += [(abs(shift) / 2 + nearer) - y / edge for nearer, y in enumerate(ys)]
        heights = np.round(np.array(levels) - min(levels)) + 1
        assert heights.sum() == int(puzzle.key.blanks[0].answer)


def test_shapes_take_the_colour_of_the_same_shape_in_the_legend():
    for puzzle in puzzles("colour_by_legend"):
        legend = {paint_of(each): each for each in things(crop(puzzle.picture, Box(54, 118, 666, 216)))}
        for area in puzzle.key.areas:
            shape = silhouette(puzzle.picture, bounds(area.shape).grown(3))
            like = [n for n, each in legend.items() if unlikeness(silhouette(each, Box(0, 0, 999, 999)), shape) < 30]
            assert ["#" + bytes(PAINTS[name]).hex() for name in like] == ([area.colour] if area.colour else [])


@pytest.mark.parametrize(
    ("arguments", "cause"), [(("mase", 0), "no puzzle family"), (("maze", -1), "seed"), (("maze", 0, 6), "1 to 5")]
)
def test_a_bad_recipe_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        make_puzzle(*arguments)


def test_a_written_dataset_loads_with_its_keys(tmp_path):
    steps = []
    written = write_dataset(tmp_path / "set", 6, 3, 2, progress=lambda *step: steps.append(step))
    assert steps == [(done, 6) for done in range(1, 7)]
    assert written.tasks == load_dataset(tmp_path / "set").tasks
    for task in written.tasks:
        picture, key = load_picture(task.image), load_key(task.key_file)
        assert key.kind == task.kind and matches(key.fingerprint, picture)
        assert np.array_equal(load_picture(task.answer_image), answer_image(picture, key, task.prompt))
    row = json.loads((tmp_path / "set/meta_data.jsonl").read_text().splitlines()[-1])
    assert row["answerKey"] == f"keys/{row['taskId']}.json"
    assert make_puzzle(row["family"], row["seed"], row["difficulty"]).key == key


def test_neighbouring_seeds_share_no_puzzle(tmp_path):
    sets = [write_dataset(tmp_path / str(seed), 3, seed, 1, ["maze"]) for seed in (0, 1)]
    assert len({task.image.read_bytes() for each in sets for task in each.tasks}) == 6


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_the_same_dataset_is_written_over(tmp_path):
    task = write_dataset(tmp_path, 2, 0, 1, ["maze"]).tasks[0]
    before = contents(tmp_path)
    task.image.unlink()
    write_dataset(tmp_path, 2, 0, 1, ["maze"])
    with pytest.raises(InputError, match="other settings"):
        write_dataset(tmp_path, 2, 1, 1, ["maze"])
    assert contents(tmp_path) == before


def test_other_files_and_bad_arguments_are_refused_before_anything_is_written(tmp_path):
    (tmp_path / "meta_data.jsonl").write_text("mine")
    for out, count, families, cause in (
        (tmp_path, 1, None, "not empty"),
        (tmp_path / "meta_data.jsonl", 1, None, "as a folder"),
        (tmp_path / "new", 0, None, "count"),
        (tmp_path / "new", 1, ["maze", "sudoku"], "sudoku"),
    ):
        with pytest.raises(InputError, match=cause):
            write_dataset(out, count, 0, 1, families)
    assert contents(tmp_path) == {tmp_path / "meta_data.jsonl": b"mine"}
