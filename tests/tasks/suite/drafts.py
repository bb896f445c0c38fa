"""What the solvers share. A solver sees the picture, the prompt and where things are, never the key's answer."""

import os
import zlib
from functools import cache

import numpy as np

from babygen_eval.tasks.keys.geometry import bounds


def seed_count(usual):
    """For each difficulty. BABYGEN_SEEDS=50 proves the keys widely, which takes too long for every run."""
    return int(os.environ.get("BABYGEN_SEEDS", usual))


@cache
def draft(draw, seed, difficulty=3):
    """The puzzle that `make_puzzle` gives for the family of that function, with its landmarks."""
    return draw(np.random.default_rng([zlib.crc32(draw.__name__.encode()), difficulty, seed]), difficulty)


def crop(picture, shape):
    left, top, right, bottom = (round(side) for side in bounds(shape))
    return picture[top:bottom, left:right]


def offered(key):
    return [option for option in key.all_options() if option.role != "neutral"]


def right_places(key):
    return {place for place, option in enumerate(offered(key)) if option.role == "right"}
