import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import decode_picture

COLOUR = np.full((32, 48, 3), 255, np.uint8)
COLOUR[:16, :16], COLOUR[16:, 32:] = (204, 51, 51), (0, 0, 0)
GREY = np.full((32, 48), 200, np.uint8)
GREY[:16] = 60


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def near(picture, expected):
    return picture.shape == expected.shape and np.abs(picture.astype(int) - expected).mean() < 3


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        *(("RGB", format) for format in ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF")),
        *(("P", "PNG"), ("RGBA", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF")),
    ],
)
def test_every_colour_encoding_gives_the_same_picture(mode, format):
    assert near(decode_picture(saved(Image.fromarray(COLOUR).convert(mode), format, quality=98)), COLOUR)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_and_sixteen_bits_keep_their_levels(scale):
    assert near(decode_picture(saved(Image.fromarray(GREY * scale), "PNG")), np.dstack([GREY] * 3))
    assert near(decode_picture(cv2.imencode(".png", COLOUR[..., ::-1] * scale)[1].tobytes()), COLOUR)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(("orientation", "turns"), [(0, 0), (1, 0), (3, 2), (6, 1), (8, 3)])
def test_exif_orientation_is_applied(format, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert near(decode_picture(saved(Image.fromarray(np.rot90(COLOUR, turns)), format, exif=exif, quality=98)), COLOUR)


def test_red_under_zero_alpha_is_white():
    hidden = Image.new("RGBA", (8, 8), (255, 0, 0, 0))
    keyed = saved(hidden.convert("RGB"), "PNG", transparency=(255, 0, 0))
    assert (decode_picture(saved(hidden, "PNG")) == 255).all()
    assert (decode_picture(keyed) == 255).all()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"<html>", "not a picture"),
        (saved(Image.effect_noise((200, 200), 50).convert("RGB"), "JPEG")[:3000], "damaged"),
        (saved(Image.new("1", (9000, 9000)), "PNG"), "limit"),
        (saved(Image.new("1", (20000, 20000)), "PNG"), "limit"),
        (saved(Image.new("1", (60000, 3)), "PNG"), "a side longer than the limit"),
    ],
    ids=lambda _: "",
)
def test_faults_name_the_file_and_the_cause(data, message):
    with pytest.raises(MediaError, match=rf"out\.png: .*{message}"):
        decode_picture(data, "out.png")


@settings(max_examples=200)
@given(st.sampled_from(["PNG", "JPEG", "WEBP", "GIF", "BMP"]), st.integers(0, 400), st.binary(max_size=8))
def test_any_damage_gives_a_picture_or_a_clear_error(format, place, junk):
    data = saved(Image.fromarray(COLOUR), format)
    try:
        picture = decode_picture(data[:place] + junk + data[place + len(junk) :], "name")
    except MediaError as error:
        assert str(error).startswith("name: ")
    else:
        assert (picture.dtype, picture.ndim, picture.shape[2]) == (np.uint8, 3, 3)
