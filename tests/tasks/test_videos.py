import io

import numpy as np
import pytest
from PIL import Image

from babygen_eval.tasks.io.videos import encode_video, frames_at, is_video, video_suffix

COLOURS = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
FRAMES = [np.full((33, 48, 3), colour, np.uint8) for colour in COLOURS]


def saved(format, count):
    first, *rest = map(Image.fromarray, FRAMES[:count])
    first.save(file := io.BytesIO(), format, save_all=True, append_images=rest)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        (b"\0\0\0\x18ftypisom", ".mp4"),
        (b"\0\0\0\x14ftypqt  ", ".mov"),
        (b"\0\0\0\x08wide\0\0\0\0mdat", ".mov"),
        (b"\x1aE\xdf\xa3\x9fB\x86\x81", ".webm"),
        (saved("GIF", 3), ".gif"),
        (saved("GIF", 1), None),
        (saved("AVIF", 1), None),
        (saved("AVIF", 3), None),
        (saved("PNG", 1), None),
    ],
    ids=lambda _: "",
)
def test_a_video_is_known_by_its_content(tmp_path, data, suffix):
    (path := tmp_path / "output").write_bytes(data)
    assert (video_suffix(io.BytesIO(data)), is_video(path)) == (suffix, suffix is not None)


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_encoded_frames_are_read_back_at_their_times(tmp_path, mode):
    frames = [np.asarray(Image.fromarray(frame).convert(mode)) for frame in FRAMES]
    (path := tmp_path / "clip.mp4").write_bytes(encode_video(frames, frames_per_second=2))
    read = dict(frames_at(path, [2, 8, 14]))
    assert [frame.shape for frame in read.values()] == [(34, 48, 3)] * 3
    assert np.abs(np.array([frame[16, 24] for frame in read.values()], int) - COLOURS).max() < 6
