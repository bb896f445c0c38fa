import io

import numpy as np
import pytest
from PIL import Image

from babygen_eval import InputError
from babygen_eval.api.images import as_picture, as_pictures
from tests.colour_profiles import written_in

PICTURE = np.random.default_rng(0).integers(0, 256, (20, 24, 3), np.uint8)
UNIT = (0, 1)


@pytest.mark.parametrize(
    ("image", "value_range"),
    [
        (PICTURE, UNIT),
        (PICTURE, (-1, 1)),
        (Image.fromarray(PICTURE), UNIT),
        (PICTURE.transpose(2, 0, 1), UNIT),
        (PICTURE / 255, UNIT),
        ((PICTURE / 255).astype(np.float16).transpose(2, 0, 1), UNIT),
        (PICTURE / 127.5 - 1, (-1, 1)),
        (PICTURE.astype(np.float32), (0, 255)),
        (np.dstack([PICTURE, np.full((20, 24), 255, np.uint8)]), UNIT),
    ],
)
def test_every_form_gives_the_same_picture(image, value_range):
    picture = as_picture(image, value_range, "output")
    assert picture.dtype == np.uint8 and picture.flags.c_contiguous
    np.testing.assert_array_equal(picture, PICTURE)
    assert not np.shares_memory(picture, PICTURE)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float16", "bfloat16"])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_tensors_alone_and_as_a_batch(dtype, order):
    torch = pytest.importorskip("torch")
    expected = np.stack([PICTURE, 255 - PICTURE])
    batch = torch.from_numpy(expected).permute(order)
    if dtype != "uint8":
        batch = (batch / 255).to(getattr(torch, dtype)).requires_grad_()
    for images in (batch, list(batch)):
        np.testing.assert_array_equal(as_pictures(images, UNIT), expected)


def test_grey_transparent_and_turned_pictures_are_what_a_person_sees():
    grey = PICTURE[..., 0]
    for image in (grey, grey[None], grey[..., None], Image.fromarray((grey / 255).astype(np.float32))):
        np.testing.assert_array_equal(as_picture(image, UNIT, "output"), np.dstack([grey] * 3))
    assert (as_picture(np.zeros((4, 20, 24)), UNIT, "output") == 255).all()
    exif = Image.Exif()
    exif[0x0112] = 3
    Image.fromarray(PICTURE).save(file := io.BytesIO(), "PNG", exif=exif)
    np.testing.assert_array_equal(as_picture(Image.open(file), UNIT, "output"), PICTURE[::-1, ::-1])


def test_a_pil_images_colour_profile_is_converted_and_the_image_left_alone():
    numbers, profile = written_in("Display P3", np.full((20, 24, 3), (40, 180, 70), np.uint8))
    image = Image.fromarray(numbers)
    image.info["icc_profile"] = profile
    assert np.allclose(as_picture(image, UNIT, "output"), (40, 180, 70), atol=2)
    np.testing.assert_array_equal(image, numbers)


def test_a_decoder_may_overshoot_a_little():
    picture = as_picture(np.tile([-0.1, 1.1], (16, 8)), UNIT, "output")
    assert picture[0, :2, 0].tolist() == [0, 255]


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ([PICTURE, PICTURE / 127.5 - 1], r"images\[1\]: values run from -1 to 1, but value_range is \(0, 1\)"),
        ([PICTURE.astype(float)], "values run from 0 to 255"),
        ([np.where(PICTURE == 7, np.nan, 0.5)], "NaN"),
        ([PICTURE.astype(np.int64)], "the type is int64"),
        ([np.zeros((20, 24, 2), np.uint8)], "is not one picture"),
        ([PICTURE[None]], "is not one picture"),
        ([PICTURE[:3, :3]], "3 x 3"),
        ([None], "not NoneType"),
        (["output.png"], "`judge` takes files"),
        (PICTURE, r"pass one as \[image\]"),
        (Image.fromarray(PICTURE), "give a list"),
    ],
)
def test_what_would_have_to_be_guessed_is_refused(images, message):
    with pytest.raises(InputError, match=message):
        as_pictures(images, UNIT)
