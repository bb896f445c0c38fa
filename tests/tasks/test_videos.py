import io
import shutil

import numpy as np
import pytest
from PIL import Image

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io import video_limits
from babygen_eval.tasks.io.files import file_hash
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.io.videos import encode_video, frames_at, is_video, thumbnails, video_suffix
from tests.colour_profiles import written_in
from tests.video_forms import AVIF, H264, ffmpeg, sound, write_animation, write_clip, write_folder

COLOURS = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
FRAMES = [np.full((33, 48, 3), colour, np.uint8) for colour in COLOURS]


EVEN_FRAMES = [frame[:32] for frame in FRAMES for _ in range(8)]
TWO_SECONDS = "r" * 8 + "g" * 8 + "b" * 8


def shown(path):
    """The initial of each frame's colour."""
    return "".join("rgb"[frame[2, 2].argmax()] for frame in thumbnails(path, 4))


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
        (b"RIFF\0\0\0\0AVI LIST", ".avi"),
        (saved("MPO", 3), None),
        (saved("TIFF", 3), None),
    ],
    ids=lambda _: "",
)
def test_a_video_is_known_by_its_content(tmp_path, data, suffix):
    (path := tmp_path / "output").write_bytes(data)
    assert (video_suffix(io.BytesIO(data)), is_video(path)) == (suffix, suffix is not None)


@pytest.mark.parametrize("format", ["WEBP", "PNG", AVIF])
def test_an_animation_of_one_frame_is_a_picture(format):
    assert [video_suffix(io.BytesIO(saved(format, count))) for count in (1, 2)] == [None, f".{format.lower()}"]


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_encoded_frames_are_read_back_at_their_times(tmp_path, mode):
    frames = [np.asarray(Image.fromarray(frame).convert(mode)) for frame in FRAMES]
    (path := tmp_path / "clip.mp4").write_bytes(encode_video(frames, frames_per_second=2))
    read = dict(frames_at(path, [2, 8, 14]))
    assert [frame.shape for frame in read.values()] == [(34, 48, 3)] * 3
    assert np.abs(np.array([frame[16, 24] for frame in read.values()], int) - COLOURS).max() < 6


@pytest.mark.parametrize("format", ["WEBP", "PNG", AVIF, "GIF"])
@pytest.mark.parametrize(
    ("durations", "expected"), [([250, 1000, 500], "rrr" + "g" * 12 + "b" * 6), ([500, 20, 480], "r" * 6 + "b" * 6)]
)
def test_an_animations_frames_last_as_long_as_they_say(tmp_path, format, durations, expected):
    path = write_animation(tmp_path / "output", format, FRAMES, duration=durations)
    assert shown(path) == expected
    read = dict(frames_at(path, [11, 0, 1], long_side=96))
    assert {number: "rgb"[frame[9, 9].argmax()] for number, frame in read.items()} == {n: expected[n] for n in read}
    assert [frame.shape for frame in read.values()] == [(66, 96, 3)] * 3


@pytest.mark.parametrize("format", ["WEBP", "PNG", AVIF])
def test_frames_of_no_stated_length_are_all_shown_and_so_is_a_brief_last_one(tmp_path, format):
    assert shown(write_animation(tmp_path / "output", format, FRAMES)) == "rgbb"
    assert shown(write_animation(tmp_path / "output", format, FRAMES, duration=[100, 30, 20])) == "rgb"


def test_the_still_that_an_apng_offers_to_old_viewers_is_no_frame(tmp_path):
    assert shown(write_animation(tmp_path / "output", "PNG", FRAMES, duration=250, default_image=True)) == "gggbbb"


@pytest.mark.parametrize("format", ["WEBP", "PNG", AVIF])
def test_an_animations_frames_get_the_colours_of_a_still(tmp_path, format):
    numbers, profile = written_in("Adobe RGB", np.stack([FRAMES[0], FRAMES[0] * 0 + np.uint8([90, 200, 60])]))
    alpha = np.repeat(np.uint8([255, 0, 255]), 16) * np.ones((33, 1), np.uint8)
    frames = [np.dstack([each, alpha]) for each in numbers]
    path = write_animation(tmp_path / "output", format, frames, duration=500, icc_profile=profile)
    ((_, frame),) = frames_at(path, [11])
    assert np.allclose(frame[16, [6, 24]], [(90, 200, 60), (255, 255, 255)], atol=6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("longer sound.mp4", (*sound(10), *H264)),
        ("sound past the limit.mkv", (*sound(400), *H264, "-c:a", "pcm_u8")),
        ("shorter sound.mov", (*sound(0.5), *H264)),
        ("starts at ten seconds.mkv", (*H264, "-output_ts_offset", 10)),
        ("starts at an hour.mkv", (*H264, "-output_ts_offset", 3600)),
        ("after its sound.mp4", (*sound(7), *H264, "-vf", "setpts=PTS+5/TB", "-fps_mode", "passthrough")),
        ("variable rate.mkv", (*H264, "-vf", r"select=not(mod(n\,8))+eq(n\,23)", "-fps_mode", "vfr")),
        ("no stated length.webm", ("-c:v", "libvpx", "-live", 1)),
        ("reordered frames.avi", ("-c:v", "libx264", "-pix_fmt", "yuv420p")),
        ("piped.avi", ("-seekable", 0)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_clip_is_its_pictures_whatever_its_sound_and_clock(tmp_path, name, options):
    assert shown(write_clip(tmp_path / name, EVEN_FRAMES, *options)) == TWO_SECONDS


def test_a_clip_is_turned_and_trimmed_as_it_asks(tmp_path):
    source = write_clip(tmp_path / "source.mp4", EVEN_FRAMES, *H264)
    ffmpeg("-display_rotation", 90, "-ss", 1, "-i", source, "-c", "copy", path := tmp_path / "edited.mp4")
    assert shown(path) == TWO_SECONDS[12:]
    assert next(frames_at(path, [0]))[1].shape == (48, 32, 3)


@pytest.mark.parametrize(
    "form",
    [
        *("WEBP", "PNG", AVIF, "GIF"),
        (*sound(10), *H264, "-movflags", "faststart", "-f", "mp4"),
        (*H264, "-g", 6, "-movflags", "frag_keyframe+empty_moov", "-f", "mp4"),
        (*H264, "-f", "mp4"),
        (*H264, "-output_ts_offset", 10, "-f", "matroska"),
        ("-c:v", "mjpeg", "-f", "avi"),
    ],
    ids=lambda form: form if isinstance(form, str) else form[-1],
)
def test_a_video_that_is_cut_off_is_damaged(tmp_path, form):
    noise, path = list(np.random.default_rng(0).integers(0, 256, (24, 96, 96, 3), np.uint8)), tmp_path / "output"
    data = (
        write_animation(path, form, noise) if isinstance(form, str) else write_clip(path, noise, *form)
    ).read_bytes()
    for share in (0.3, 0.7):
        path.write_bytes(data[: int(share * len(data))])
        with pytest.raises(MediaError, match=r"output: (damaged|not a picture)"):
            shown(path) if is_video(path) else load_picture(path)


def test_a_download_that_ends_in_zeros_is_damaged(tmp_path):
    noise = list(np.random.default_rng(0).integers(0, 256, (24, 32, 32, 3), np.uint8))
    data = write_clip(path := tmp_path / "clip.mp4", noise, *H264, "-movflags", "faststart").read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(MediaError, match="damaged video"):
        shown(path)


@pytest.mark.parametrize("form", ["WEBP", "PNG", AVIF, "GIF", "clip", "folder"])
def test_a_video_past_a_limit_is_refused_before_any_frame_is_read(tmp_path, monkeypatch, form):
    path = tmp_path / "output.avi"
    if form in ("clip", "folder"):
        (write_clip if form == "clip" else write_folder)(path, EVEN_FRAMES)
    else:
        write_animation(path, form, FRAMES, duration=[250, 250, 1500])
    for limit, enough, message in (
        ("MAX_VIDEO_SECONDS", 2, "longer than the limit of 1 seconds"),
        ("MAX_FRAME_PIXELS", 2**16, "frames of more than the limit of 1 pixels"),
        ("MAX_VIDEO_BYTES", 2**20, "larger than the limit"),
    ):
        monkeypatch.setattr(video_limits, limit, 1)
        with pytest.raises(MediaError, match=message):
            next(thumbnails(path, 4))
        monkeypatch.setattr(video_limits, limit, enough)
    assert len(shown(path)) == 24


def test_a_folder_is_its_numbered_pictures_in_natural_order(tmp_path):
    folder = write_folder(tmp_path / "task", EVEN_FRAMES)
    (folder / "take2.png").mkdir()
    Image.fromarray(FRAMES[0]).resize((90, 20)).save(folder / "Frame100.JPG")
    assert is_video(folder) and shown(folder) == TWO_SECONDS + "r"
    assert [frame.shape for _, frame in frames_at(folder, [0, 24])] == [(32, 48, 3), (20, 90, 3)]
    assert [frame.shape for _, frame in frames_at(folder, [0, 24], long_side=24)] == [(16, 24, 3)] * 2


def test_a_folders_hash_follows_its_frames_and_their_order_alone(tmp_path):
    first = file_hash(write_folder(tmp_path / "task", FRAMES))
    folder = shutil.copytree(tmp_path / "task", tmp_path / "moved")
    (folder / "seed7.txt").unlink()
    (folder / "frame3.png").rename(folder / "frame30.png")
    assert file_hash(folder) == first
    (folder / "frame1.png").rename(folder / "frame4.png")
    assert file_hash(folder) != first


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mask1.png", "frame3.png and mask1.png are not frames of one series"),
        ("frame02.jpg", "frame02.jpg and frame2.png are not frames of one series"),
        ("frame4.png", "frame4.png: not a picture"),
    ],
)
def test_a_folder_that_would_have_to_be_guessed_at_is_refused(tmp_path, name, message):
    with pytest.raises(MediaError, match="no numbered pictures"):
        shown(tmp_path)
    (write_folder(tmp_path / "task", FRAMES) / name).write_bytes(b"something else")
    with pytest.raises(MediaError, match=message):
        shown(tmp_path / "task")
