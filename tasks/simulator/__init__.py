"""A simulator of generators: right answers, near misses and non-answers drawn from any key, then repainted."""

from babygen_eval.tasks.simulator.answers import (
    MISTAKES,
    answer_image,
    draw_answer,
    draw_mistake,
    mistakes_for,
    reference_answer,
)
from babygen_eval.tasks.simulator.hand import Pen
from babygen_eval.tasks.simulator.junk import JUNK, draw_junk
from babygen_eval.tasks.simulator.looks import LOOKS, repaint
from babygen_eval.tasks.simulator.non_answers import NON_ANSWERS, draw_non_answer
from babygen_eval.tasks.simulator.restyling import STYLES, restyle
from babygen_eval.tasks.simulator.tampering import TAMPERINGS, tamper
from babygen_eval.tasks.simulator.tricks import TRICKS, play_trick

__all__ = [
    "JUNK",
    "LOOKS",
    "MISTAKES",
    "NON_ANSWERS",
    "STYLES",
    "TAMPERINGS",
    "TRICKS",
    "Pen",
    "answer_image",
    "draw_answer",
    "draw_junk",
    "draw_mistake",
    "draw_non_answer",
    "mistakes_for",
    "play_trick",
    "reference_answer",
    "repaint",
    "restyle",
    "tamper",
]
