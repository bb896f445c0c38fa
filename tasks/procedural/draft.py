"""What a family makes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import Key


class Draft(NamedTuple):
    picture: Picture
    key: Key  # It has no fingerprint yet.
    prompt: str
    # Where the parts of the question are printed, never what they show: solvers read that from the picture.
    landmarks: Mapping[str, Any] = MappingProxyType({})
