"""Each form of an output gets its verdict, and shows the judged frame wherever it is shown."""

import shutil

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from babygen_eval import Reward, judge, make_puzzle
from babygen_eval.report.pictures import draw_overlays, film_strip, row_overlay
from babygen_eval.store.outputs import judged_picture
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.dataset import TaskFilter
from babygen_eval.tasks.io.pictures import FORMATS, decode_picture, resize
from babygen_eval.tasks.io.videos import frames_at, plays_in_browsers
from babygen_eval.tasks.simulator import reference_answer
from babygen_eval.view.app import Viewer
from babygen_eval.view.live import LiveResults
from babygen_eval.view.sources import Sources
from babygen_eval.view.writeback import WriteBack
from tests.app.view.run import address
from tests.colour_profiles import written_in
from tests.small_run import SmallRun
from tests.video_forms import write_form

TASK = 100001
SIZE = (400, 400)
FORMS = ["WEBP", "PNG", *{"AVIF"} & {*FORMATS}, "avi", "folder", "late-mkv", "long-sound"]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """One model for each form, which draws the right answer after a second. Another rubs it out again."""
    run = SmallRun.write(tmp_path_factory.mktemp("forms"))
    shutil.rmtree(run.generated)
    run.before, run.after = resize(run.puzzle(0), *SIZE), resize(run.right(0), *SIZE)
    for form in FORMS:
        write_form(form, run.output(0, form), run.before, run.after)
    write_form("WEBP", run.output(0, "eraser"), run.after, run.before)
    run.stored = run.score(filter=TaskFilter(limit=1)).results
    return run


def stored(run, model):
    row = run.stored.models[model]["round1"][TASK]
    return row, run.stored.output_path(model, "round1", row)


def shows_the_answer(run, picture):
    marked = cv2.absdiff(run.before, run.after).max(axis=2) > 100
    return cv2.absdiff(resize(picture, *SIZE), run.after)[marked].mean() < 30


@pytest.mark.parametrize("form", FORMS)
def test_it_is_judged_and_drawn_at_its_end(scored, form):
    row, path = stored(scored, form)
    assert (row.verdict, row.evidence["video"]["time"], row.evidence["video"]["first_right"]) == ("correct", 1.917, 1)
    assert shows_the_answer(scored, judged_picture(row, path)) and not shows_the_answer(scored, scored.before)
    assert film_strip(row, path).shape == (176 + 25, 8 * (176 + 6), 3)


def test_a_first_frame_that_is_right_earns_nothing(scored):
    assert stored(scored, "eraser")[0].decision.reason == "no_mark"


def test_a_folders_overlay_stands_above_its_strip_until_a_frame_changes(scored, tmp_path):
    row, path = stored(scored, "folder")
    ((_, page),) = draw_overlays(
        scored.stored, [each for each in scored.stored.rows() if each[0] == "folder"], ".png", 1
    )
    overlay = row_overlay(row, path)
    np.testing.assert_array_equal(decode_picture(page)[: len(overlay)], overlay)
    assert len(decode_picture(page)) > len(overlay)
    (shutil.copytree(path, tmp_path / "copy") / "frame3.png").unlink()
    with pytest.raises(MediaError, match="has changed"):
        row_overlay(row, tmp_path / "copy")


@pytest.mark.parametrize("form", ["WEBP", "folder"])
def test_judge_takes_its_path(scored, form):
    row, path = stored(scored, form)
    judgement = judge(scored.tasks[0], str(path))
    assert (judgement.verdict, judgement.score) == ("correct", row.decision.score)
    assert judgement.overlay().size == row_overlay(row, path).shape[1::-1]


@pytest.mark.parametrize("form", ["WEBP", "folder", "late-mkv", "long-sound"])
def test_the_viewer_plays_it_on_the_judges_clock(scored, tmp_path, form):
    live = LiveResults(scored.results)
    sources = Sources(live.snapshot().results)
    write_back = WriteBack(live, sources)
    client = Viewer(live, sources, write_back).app().test_client()
    row = address(client, form, TASK)
    assert client.get(row).json["video"] and client.get(row + "/strip").status_code == 200
    with client.get(row + "/video") as whole, client.get(row + "/video", headers={"Range": "bytes=10-99"}) as part:
        assert (part.status_code, part.data) == (206, whole.data[10:100])
        (played := tmp_path / "played.mp4").write_bytes(whole.data)
    write_back.finish()
    assert [shows_the_answer(scored, frame) for _, frame in frames_at(played, [11, 12])] == [False, True]
    is_original = form != "folder" and played.read_bytes() == stored(scored, form)[1].read_bytes()
    assert is_original == (form == "long-sound")
    assert plays_in_browsers(played)


def test_right_colours_under_a_profile_are_right_and_so_is_a_png_with_a_workflow(tmp_path):
    puzzle = make_puzzle("colour_by_legend", seed=0, difficulty=5)
    numbers, profile = written_in("ProPhoto", reference_answer(puzzle.picture, puzzle.key))
    info = PngImagePlugin.PngInfo()
    info.add_text("workflow", "{}" * 1_500_000, zip=True)
    Image.fromarray(numbers).save(path := tmp_path / "answer.png", icc_profile=profile, pnginfo=info, compress_level=1)
    with Image.open(path) as image:
        with_profile, without = Reward()(puzzle, [image, numbers])
    assert judge(puzzle, path).verdict == with_profile.verdict == "correct" != without.verdict
