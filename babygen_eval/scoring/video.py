"""Find the frame that holds a video's answer."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from babygen_eval.judges.evidence import VideoEvidence
from babygen_eval.judges.identity import identify
from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.steadiness import THUMBNAIL_SIDE, answer_candidates, measure_motion
from babygen_eval.judges.vision.observation import Observation, observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.videos import FRAME_RATE, frames_at, thumbnails

_STRIP_FRAMES = 8


def observe_video(
    path: Path, sheet: Sheet, judge: Callable[[Observation], Judgement]
) -> tuple[Observation, VideoEvidence]:
    """The end of the last steady stretch that still shows the puzzle. `judge` only dates the first right answer."""
    motions = measure_motion(thumbnails(path, THUMBNAIL_SIDE))
    number, seen = _last_showing_puzzle(path, sheet, answer_candidates(motions))
    strip = sorted({*_spread(0, len(motions) - 1), number})

    def first_right(numbers: Iterable[int]) -> int | None:
        right = (each for each, frame in frames_at(path, numbers) if judge(observe(sheet, frame)).verdict == "correct")
        return next(right, None)

    found = first_right(strip)
    if found:  # Look again, more finely, between that frame and the strip's one before.
        found = first_right(_spread(strip[strip.index(found) - 1] + 1, found))
    return seen, VideoEvidence(
        time=_seconds(number),
        first_right=None if found is None else _seconds(found),
        strip=tuple(map(_seconds, strip)),
    )


def _last_showing_puzzle(path: Path, sheet: Sheet, candidates: list[int]) -> tuple[int, Observation]:
    """Or the best candidate, if none shows it. Videos decode forwards, so they are tried in growing batches."""
    fallback = None
    for batch in (candidates[:1], candidates[1:5], candidates[5:]):
        latest = None
        for number, frame in frames_at(path, batch):
            seen = observe(sheet, frame)
            fallback = fallback or (number, seen)
            latest = latest if identify(seen) == "other" else (number, seen)
        if latest:
            return latest
    assert fallback is not None
    return fallback


def _spread(first: int, last: int) -> list[int]:
    return [round(each) for each in np.linspace(first, last, _STRIP_FRAMES).tolist()]


def _seconds(number: int) -> float:
    return round(number / FRAME_RATE, 3)
