"""A verdict as the API hands it out: with its overlay, drawn when it is asked for."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

from PIL import Image

from babygen_eval.judges.judgement import Verdict
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Picture, encode_picture

_CELL_WIDTH = 520  # Pixels that an overlay takes in a notebook.


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """The verdict on one output. In a notebook cell it shows its overlay."""

    verdict: Verdict  # correct, incorrect, ambiguous or error.
    reason: str  # A stable code, such as `wrong_option`.
    explanation: str  # One sentence for a person.
    score: float  # From 0 to 1, and 1 only when correct.
    # The parts of a strict reward's `score`, each from 0 to 1; otherwise None.
    answer_score: float | None = None  # What `score` is when not strict.
    print_score: float | None = None  # How intact the page is, apart from the answer.
    mark_score: float | None = None  # How well the answer's colour and form follow the prompt.
    _draw: Callable[[], Picture] = field(repr=False, compare=False)

    def overlay(self) -> Image.Image:
        """The output with the evidence drawn on it. Raises `InputError` if its file is gone or has changed."""
        return Image.fromarray(self._draw())

    def _caption(self) -> str:
        return f"score {self.score:.2f}"

    def _repr_html_(self) -> str:
        try:
            data = base64.b64encode(encode_picture(self._draw(), ".jpg")).decode()
            picture = f'<img alt="Overlay" style="max-width:100%" src="data:image/jpeg;base64,{data}">'
        except MediaError as error:
            picture = f"<i>No overlay: {escape(str(error))}.</i>"
        return (
            f'<figure style="margin:0 0 1em;max-width:{_CELL_WIDTH}px">{picture}<figcaption>'
            f"<b>{self.verdict}</b> <code>{escape(self.reason)}</code> {escape(self.explanation)}<br>"
            f"<small>{escape(self._caption())}</small></figcaption></figure>"
        )

    def _repr_png_(self) -> bytes | None:
        try:
            return encode_picture(self._draw())
        except MediaError:
            return None
