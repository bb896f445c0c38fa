import cv2
import numpy as np
import pytest

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.identity import identify
from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import fit, load_picture
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator import LOOKS, STYLES, reference_answer, repaint, restyle
from babygen_eval.tasks.simulator.typeface import print_text

CENTRE, RADIUS = (300, 260), 70


@pytest.fixture(scope="module")
def sheet():
    """A worksheet with a printed red ring, which is not ink."""
    puzzle = fit(make_puzzle("find_shadow", 3).picture, 512).copy()
    return Sheet(cv2.circle(puzzle, (100, 180), 30, (255, 0, 0), 3, cv2.LINE_AA))


def ringed(puzzle, colour=(230, 20, 20), centre=CENTRE, radius=RADIUS):
    return cv2.circle(puzzle.copy(), centre, radius, colour, 3, cv2.LINE_AA)


def assert_ink_is_the_ring(seen, centre=CENTRE, radius=RADIUS):
    rows, columns = np.nonzero(seen.ink)
    away = columns - seen.canvas.margin - centre[0] + 1j * (rows - seen.canvas.margin - centre[1])
    on_ring = np.abs(np.abs(away) - radius) < 5
    assert on_ring.mean() > 0.95
    assert len(np.unique(np.angle(away[on_ring], deg=True) // 15)) >= 21


@pytest.mark.parametrize("look", [look for look in LOOKS if look != "watermark"])
def test_only_the_new_stroke_is_ink_under_every_look(sheet, look):
    rng = np.random.default_rng(1)
    assert_ink_is_the_ring(observe(sheet, repaint(ringed(sheet.original), rng, look)))
    assert not observe(sheet, repaint(sheet.original, rng, look)).ink.any()


@pytest.mark.parametrize("colour", [(0, 0, 0), (0, 160, 0), (20, 40, 255), (255, 150, 0)])
def test_ink_of_any_colour_is_found_with_its_pen(sheet, colour):
    seen = observe(sheet, fit(ringed(sheet.original, colour), 1024))
    assert_ink_is_the_ring(seen)
    assert np.abs(np.subtract(seen.pens[0].colour, colour)).max() < 30


@pytest.mark.parametrize(("zoom", "turn"), [(0.55, 0), (1.2, 0), (0.9, 3)])
def test_large_zooms_and_small_turns_are_undone(sheet, zoom, turn):
    output = fit(ringed(sheet.original), 1024)
    matrix = cv2.getRotationMatrix2D((470, 500), turn, zoom)
    seen = observe(sheet, cv2.warpAffine(output, matrix, output.shape[1::-1], borderValue=(255, 255, 255)))
    assert seen.pens[0].mask[CENTRE[1] + 40 - RADIUS, CENTRE[0] + 40]
    assert identify(seen) in ("same", "redrawn")


@pytest.mark.parametrize("seed", range(8))
def test_a_grid_without_margins_is_not_fitted_a_cell_off(seed):
    grid = np.full((280, 512, 3), 255, np.uint8)
    for row, column in np.ndindex(14, 27):
        cv2.ellipse(grid, (9 + 19 * column, 10 + 20 * row), (6, 7), 0, 40, 320, (0, 0, 0), 2, cv2.LINE_AA)
    output = repaint(ringed(grid, centre=(199, 130), radius=30), np.random.default_rng(seed))
    rows, columns = np.nonzero(observe(Sheet(grid), output).pens[0].mask[:320])
    assert (columns.mean() - 40, rows.mean() - 40) == pytest.approx((199, 130), abs=4)


def test_solid_paint_does_not_bend_the_page():
    puzzle = make_puzzle("missing_piece", 1)
    seen = observe(Sheet(puzzle.picture), reference_answer(puzzle.picture, puzzle.key))
    assert np.abs(seen.transform.offsets).max() < 2


def test_other_pictures_are_not_this_puzzle(sheet):
    noise = np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8)
    others = [make_puzzle("maze", 0).picture, noise, noise * 0, noise * 0 + 255, noise[:1, :1], noise[:2]]
    assert [identify(observe(sheet, other)) for other in others] == ["other"] * 6


def test_a_shuffled_puzzle_is_rearranged(sheet):
    thirds = np.array_split(np.roll(sheet.original, 190, axis=1), 3)
    shuffled = np.vstack([np.roll(thirds[index], 140 * index, axis=1) for index in (2, 1, 0)])
    assert identify(observe(sheet, fit(shuffled, 1024))) == "rearranged"


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900, 3), (300, 300, 3)])
def test_a_blank_or_tiny_puzzle_fits_nothing(sheet, shape):
    assert identify(observe(Sheet(np.full(shape, 255, np.uint8)), sheet.original)) == "other"


def test_a_close_up_has_the_outputs_own_detail(sheet):
    seen = observe(sheet, fit(ringed(sheet.original), 4096))
    assert_ink_is_the_ring(seen)
    close = seen.close_up(Box(320, 210, 360, 250), zoom=2)
    assert close.shape == (80, 80, 3)
    assert np.abs(close[40, 40].astype(int) - (230, 20, 20)).max() < 25


def test_evidence_keeps_the_ink_exactly(sheet):
    seen = observe(sheet, ringed(sheet.original))
    stored = Evidence.of(seen, Judgement("correct", "match", "")).model_dump_json()
    assert (Evidence.model_validate_json(stored).ink_mask() == seen.ink).all()
    assert len(stored) < 4000


@pytest.mark.parametrize("style", [style for style in STYLES if style not in ("warped", "scattered")])
def test_only_the_new_stroke_is_ink_however_the_print_is_restyled(sheet, style):
    seen = observe(sheet, restyle(ringed(sheet.original), np.random.default_rng(0), style))
    assert identify(seen) == "same"
    assert np.count_nonzero(seen.ink & ~seen.canvas.fill(Box(*CENTRE, *CENTRE).grown(RADIUS + 60))) < 100


def thin_lines():
    page = np.full((512, 512, 3), 255, np.uint8)
    for x, y, radius in np.random.default_rng(0).integers((40, 40, 10), (470, 470, 35), (60, 3)).tolist():
        cv2.circle(page, (x, y), radius, (110, 110, 110), 1, cv2.LINE_AA)
    return page


def test_blurred_print_that_is_redrawn_crisply_is_no_ink():
    crisp = cv2.convertScaleAbs(thin_lines(), alpha=1.5, beta=-127)
    assert_ink_is_the_ring(observe(Sheet(cv2.GaussianBlur(crisp, (0, 0), 1)), ringed(crisp)))


def test_drift_too_local_for_the_stiff_spline_is_followed():
    page, (ys, xs) = thin_lines(), np.mgrid[:512, :512].astype(np.float32)
    output = cv2.remap(
        page, xs + 3 * np.sin(ys / 20), ys + 3 * np.sin(xs / 20), cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT
    )
    seen = observe(Sheet(page), output)
    assert seen.fit > 0.9 and not seen.ink.any()


def test_a_whitened_panel_does_not_join_the_stroke_that_crosses_it(sheet):
    page = sheet.original.copy()
    panel = page[170:350, 190:420]
    panel[(panel > 215).all(axis=2)] = (210, 215, 205)
    assert_ink_is_the_ring(observe(Sheet(page), ringed(sheet.original)))


def test_a_border_that_is_left_out_does_not_pull_the_fit():
    page = np.full((512, 512, 3), 255, np.uint8)
    for x in (130, 256, 380):
        cv2.circle(page, (x, x), 45, (190, 180, 90), -1, cv2.LINE_AA)
    framed = cv2.rectangle(page.copy(), (0, 0), (511, 511), (50, 170, 70), 26)
    seen = observe(Sheet(framed), ringed(cv2.rectangle(page, (13, 13), (498, 498), (170, 220, 180), 1)))
    assert identify(seen) == "same"
    assert np.abs(seen.transform.grid(seen.canvas)[:, 170, 170] - 130).max() < 1.5


@pytest.mark.parametrize("stretch", [1.1, 1.15, 1.2])
def test_a_stretched_grid_with_a_caption_keeps_its_rows(stretch):
    grid = np.full((431, 512, 3), 255, np.uint8)
    for row, column in np.ndindex(18, 21):
        print_text(grid, "M", (8 + 24 * column, 19 + 24 * row), (0, 0, 0), 15, 700)
    output = np.pad(ringed(grid, centre=(398, 85), radius=12), ((0, 36), (0, 0), (0, 0)), constant_values=255)
    print_text(output, "The answer is marked above, in red", (20, 456), (20, 20, 20), 22, 600)
    output = np.pad(output, ((150, 150), (20, 20), (0, 0)), constant_values=255)
    print_text(output, "made by a generator of pictures", (230, 755), (120, 120, 120), 20, 600)
    seen = observe(Sheet(grid), cv2.resize(output, None, fx=1.3, fy=1.3 * stretch))
    assert np.nonzero(seen.pens[0].mask[:400])[0].mean() - 40 == pytest.approx(85, abs=3)


def test_a_painted_last_grid_does_not_slide_the_page_up_by_one():
    page, rng = np.full((512, 288, 3), 240, np.uint8), np.random.default_rng(0)
    for top in (20, 145, 270, 395):
        page[top : top + 100, 90:190] = 0
        for row, column in rng.integers(0, 5, (3, 2)) * 20:
            page[top + row : top + row + 20, 90 + column : 110 + column] = (0, 110, 220)
    puzzle = page.copy()
    puzzle[396:494, 91:189] = 255
    puzzle[395:495:20, 90:190] = puzzle[395:495, 90:190:20] = 120
    seen = observe(Sheet(puzzle), cv2.GaussianBlur(page, (0, 0), 0.9))
    assert np.abs(seen.transform.grid(seen.canvas)[:, 240, 180] - (140, 200)).max() < 2


def test_a_puzzle_is_sampled_alike_wherever_its_arrays_lie_in_memory(shared):
    (task,) = (task for task in load_dataset(shared / "babyvision-gen").tasks if task.id == 5142)
    puzzle, held, found = load_picture(task.image), [], set()
    for size in np.random.default_rng(0).integers(1, 90_000, 40):
        held = [*held[-4:], np.empty(size, np.float32)]  # Moves the arrays that follow.
        found.add(Sheet(puzzle).samples(1).points.tobytes())
    assert len(found) == 1
