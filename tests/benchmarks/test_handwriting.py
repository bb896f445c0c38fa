"""The handwriting benchmark."""

from collections import Counter

import numpy as np
from PIL import ImageFont

from babygen_eval.judges.vision.sheet import Sheet
from benchmarks import handwriting


def test_the_handwriting_benchmark_judges_each_blank_against_its_lookalikes(tmp_path):
    (font := tmp_path / "default.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    found = Counter(handwriting.trials(font, "digits", Sheet(handwriting.worksheet()), np.random.default_rng(0)))
    assert found[True, "correct"] >= 11
    assert (found.total(), found[False, "correct"]) == (24, 0)
