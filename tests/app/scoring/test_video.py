import tracemalloc

import cv2
import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from babygen_eval.report.pictures import film_strip
from babygen_eval.store.outputs import judged_picture
from babygen_eval.tasks.io.dataset import TaskFilter

RATE = 12
SIZE = (480, 480)


def write_video(path, frames):
    if path.suffix == ".gif":
        first, *rest = (Image.fromarray(frame) for frame in frames)
        first.save(path, save_all=True, append_images=rest, duration=80)
        return
    codec = ("libvpx", "-deadline", "realtime") if path.suffix == ".webm" else ("libx264", "-preset", "ultrafast")
    extra = ["-movflags", "faststart"] if path.suffix == ".mp4" else []
    writer = imageio_ffmpeg.write_frames(
        str(path), SIZE, fps=RATE, codec=codec[0], bitrate="3M", output_params=[*codec[1:], *extra]
    )
    writer.send(None)
    for frame in frames:
        writer.send(np.ascontiguousarray(frame))
    writer.close()


@pytest.fixture
def shots(run):
    pictures = {"puzzle": run.puzzle(0), "right": run.right(0), "wrong": run.wrong(0), "other": run.puzzle(1)}
    shots = {name: cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA) for name, picture in pictures.items()}
    bars = np.random.default_rng(0).integers(0, 2, (1, 8, 3), np.uint8) * 255
    return shots | {"black": shots["puzzle"] * 0, "bars": cv2.resize(bars, SIZE, interpolation=cv2.INTER_NEAREST)}


def judge(run, frames, suffix=".mp4"):
    run.output(0).unlink(missing_ok=True)
    write_video(run.output(0, suffix=suffix), frames)
    return run.score(filter=TaskFilter(limit=1)).results.models["model"]["round1"][100001]


def played(shots, script):
    return [shots[name] for name, count in map(str.split, script.split(",")) for _ in range(int(count))]


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".mov", ".gif"])
def test_each_format_is_judged_at_its_end_and_dates_the_first_right_frame(run, shots, suffix):
    row = judge(run, played(shots, "puzzle 12, right 12"), suffix)
    assert row.verdict == "correct"
    assert row.evidence["video"]["time"] == pytest.approx(1.9, abs=0.15)
    assert row.evidence["video"]["first_right"] == pytest.approx(1, abs=0.1)
    path = run.output(0, suffix=suffix)
    assert np.abs(judged_picture(row, path).astype(int) - shots["right"]).mean() < 4
    assert film_strip(row, path).shape[1] > 7 * 176


@pytest.mark.parametrize(
    ("script", "reason", "was_right"),
    [
        ("puzzle 6, right 8, black 10", "match", True),
        ("puzzle 6, right 8, bars 8, other 8", "match", True),
        ("puzzle 6, wrong 8, right 8", "match", True),
        ("puzzle 6, right 12, puzzle 6", "no_mark", True),
        ("puzzle 6, right 12, wrong 6", "wrong_option", True),
        ("puzzle 18, right 1", "no_mark", True),
        ("other 18", "puzzle_replaced", False),
        ("black 18", "puzzle_replaced", False),
    ],
)
def test_the_answer_is_the_last_steady_stretch_that_shows_the_puzzle(run, shots, script, reason, was_right):
    row = judge(run, played(shots, script))
    assert (row.decision.reason, "first_right" in row.evidence["video"]) == (reason, was_right)


def test_a_fade_to_black_is_skipped(run, shots):
    fade = [(shots["right"] * share).astype(np.uint8) for share in np.linspace(1, 0, 18)]
    row = judge(run, played(shots, "puzzle 6, right 6") + fade)
    assert (row.verdict, row.evidence["video"]["time"]) == ("correct", pytest.approx(1, abs=0.1))


def test_a_pen_that_draws_until_the_last_frame_is_judged_at_the_end(run, shots):
    rows = np.flatnonzero((shots["right"] != shots["puzzle"]).any(axis=(1, 2)))
    cuts = np.linspace(rows[0], rows[-1] + 1, 14).astype(int)
    drawing = [np.vstack([shots["right"][:cut], shots["puzzle"][cut:]]) for cut in cuts]
    assert judge(run, played(shots, "puzzle 8") + drawing).verdict == "correct"


def test_a_video_that_is_cut_short_is_an_error_not_an_unmarked_puzzle(run, shots):
    noise = np.random.default_rng(0).integers(0, 12, (48, *SIZE, 1), np.uint8).repeat(3, axis=3)
    judge(run, [cv2.subtract(*pair) for pair in zip(played(shots, "puzzle 40, right 8"), noise, strict=True)])
    path = run.output(0, suffix=".mp4")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    run.score()
    assert (run.rows()[0]["verdict"], run.rows()[0]["reason"]) == ("error", "unreadable_output")


def test_memory_does_not_grow_with_length(run, shots):
    def peak(count):
        tracemalloc.start()
        judge(run, played(shots, f"puzzle {count}, right {count}"))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    short = peak(12)
    assert peak(150) < 1.2 * short


@pytest.mark.parametrize("gains", [[2.4] * 5, [1.3, 1.6, 1.9, 2.2, 2.5, 2.5]], ids=["suddenly", "gradually"])
@pytest.mark.parametrize(("shot", "verdict"), [("right", "correct"), ("wrong", "incorrect")])
def test_last_frames_that_are_oversaturated_keep_the_verdict(run, shots, gains, shot, verdict):
    vivid = [cv2.transform(shots[shot], gain * np.eye(3) + (1 - gain) / 3) for gain in gains]
    assert judge(run, played(shots, f"puzzle 8, {shot} 10") + vivid).verdict == verdict
