"""What the forms of the 3D Views puzzle have in common."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.kit.page import Panel


class ViewQuestion(NamedTuple):
    solid: Panel
    options: Sequence[Panel]
    right: int
    settings: Sequence[str]  # Wordings of what the solid is.
    is_from_above: bool
    landmarks: Callable[[Box], dict[str, Any]]  # Given where the solid's panel lies on the page.


def option_side(count: int) -> int:
    """The most pixels that each of so many options may take each way."""
    return {3: 168, 4: 146}.get(count, 124)
