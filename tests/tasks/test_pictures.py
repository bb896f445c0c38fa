import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, PngImagePlugin

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io import pictures
from babygen_eval.tasks.io.pictures import decode_picture
from babygen_eval.tasks.io.profiles import conversion_to_srgb
from tests.colour_profiles import grey_inks_profile, linear_grey_profile, written_in
from tests.video_forms import AVIF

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


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "TIFF", AVIF])
@pytest.mark.parametrize("space", ["Display P3", "Adobe RGB"])
def test_a_colour_profile_is_converted_to_srgb(space, format):
    green = np.full((32, 48, 3), (90, 200, 60), np.uint8)
    numbers, profile = written_in(space, green)
    options = {"quality": 98} if format != "TIFF" else {}
    assert near(decode_picture(saved(Image.fromarray(numbers), format, icc_profile=profile, **options)), green)
    assert not near(numbers, green)


def test_a_profile_applies_to_palettes_and_under_transparency():
    numbers, profile = written_in("Adobe RGB", np.array([[(40, 180, 70)] * 3], np.uint8))
    palette = Image.fromarray(numbers).quantize()
    veiled = Image.fromarray(np.dstack([numbers, np.array([[255, 128, 0]], np.uint8)]))
    assert np.allclose(decode_picture(saved(palette, "PNG", icc_profile=profile)), (40, 180, 70), atol=2)
    seen = decode_picture(saved(veiled, "PNG", icc_profile=profile))
    assert np.allclose(seen, [[(40, 180, 70), (147, 217, 162), (255, 255, 255)]], atol=2)


@pytest.mark.parametrize(
    ("image", "format", "profile", "level"),
    [
        (Image.new("L", (8, 8), 128), "JPEG", linear_grey_profile(), 188),
        (Image.new("LA", (8, 8), (128, 255)), "PNG", linear_grey_profile(), 188),
        (Image.fromarray(np.full((8, 8), 128 * 257, np.uint16)), "PNG", linear_grey_profile(), 188),
        (Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG", grey_inks_profile(), 119),
        (Image.new("CMYK", (8, 8), (0, 0, 0, 0)), "TIFF", grey_inks_profile(), 255),
    ],
    ids=lambda _: "",
)
def test_grey_and_cmyk_profiles_are_converted(image, format, profile, level):
    assert np.allclose(decode_picture(saved(image, format, icc_profile=profile)), np.full((8, 8, 3), level), atol=2)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    "profile",
    [ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), b"junk", grey_inks_profile()],
    ids=["srgb", "damaged", "left-over"],
)
def test_an_srgb_or_unusable_profile_changes_no_pixel_and_is_not_applied(format, profile):
    image = Image.fromarray(COLOUR)
    data = saved(image, format, icc_profile=profile)
    np.testing.assert_array_equal(decode_picture(data), decode_picture(saved(image, format)))
    assert conversion_to_srgb(Image.open(io.BytesIO(data))) is None


@pytest.mark.parametrize("chunk", ["tEXt", "zTXt", "iTXt", "iCCP"])
def test_a_png_may_carry_megabytes_beside_its_pixels(chunk):
    numbers, profile = written_in("Adobe RGB", COLOUR)
    info = PngImagePlugin.PngInfo()
    if chunk == "iCCP":
        profile += bytes(3_000_000)
    else:
        info.add_text("workflow", ("→" if chunk == "iTXt" else "x") * 3_000_000, zip=chunk != "tEXt")
    data = saved(Image.fromarray(numbers), "PNG", pnginfo=info, icc_profile=profile)
    assert chunk.encode() in data
    assert np.allclose(decode_picture(data), COLOUR, atol=2)


def test_a_pillow_without_avif_says_what_to_install(monkeypatch):
    monkeypatch.setattr(pictures, "_READS_AVIF", False)
    with pytest.raises(MediaError, match=r"out\.png: this Pillow cannot read AVIF; run: pip install"):
        decode_picture(b"\0\0\0\x20ftypavis" + bytes(40), "out.png")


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
