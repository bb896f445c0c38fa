"""Tasks by models: each puzzle, the outputs and their verdicts. Signs and frames repeat colour. Needs matplotlib."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from babygen_eval.report.drawing import WIDTH, wrapped
from babygen_eval.report.examples import Answer, Example
from babygen_eval.tasks.io.pictures import Picture

# Lengths are in inches.
_NARROWEST, _WIDEST = 0.9, 1.8  # Of a cell. Many models widen the figure.
_GAP, _CAPTION = 0.07, 0.4
_INSIDE_FRAME = 0.97  # So that the frame hides no part of the picture.
_CHARACTERS_AN_INCH = 16
_VERDICTS = {  # Sign, colour, and the frame's width and dashes.
    "correct": ("✓", "#0A6B38", 2.0, "-"),
    "incorrect": ("✗", "#B3261E", 0.6, "-"),
    "ambiguous": ("?", "#845400", 1.2, "--"),
    "error": ("!", "#53389E", 1.2, ":"),
}


def paper_figure(examples: Sequence[Example]) -> Figure:
    columns = 1 + len(examples[0].answers)
    side = min(max((WIDTH + _GAP) / columns - _GAP, _NARROWEST), _WIDEST)
    heights = [side * _shape(example) for example in examples]
    figure = Figure(figsize=(columns * (side + _GAP) - _GAP, sum(heights) + _CAPTION * len(examples)))
    width, top = figure.get_size_inches()
    whole, letters = top, int(side * _CHARACTERS_AN_INCH)
    for example, height in zip(examples, heights, strict=True):
        first, *others = (
            figure.add_axes((column * (side + _GAP) / width, (top - height) / whole, side / width, height / whole))
            for column in range(columns)
        )
        _show(first, example.puzzle, side / height, letters)
        first.spines[:].set(color="0.55", linewidth=0.6)
        _caption(first, wrapped(f"Task {example.task.id}", letters), [example.task.subtype], letters)
        for axes, answer in zip(others, example.answers, strict=True):
            _show(axes, answer.picture, side / height, letters)
            _verdict(axes, answer, letters)
        if example is examples[0]:
            for axes, name in zip((first, *others), ("Puzzle", *(each.model for each in example.answers)), strict=True):
                axes.set_title(wrapped(name, letters), fontsize=7.5, pad=4)
        top -= height + _CAPTION
    if any(answer.rounds > 1 for example in examples for answer in example.answers):
        note = "Each model's first round; in brackets, how many of its rounds are correct."
        figure.text(0, 0, note, fontsize=6, color="0.3", va="top")
    return figure


def _shape(example: Example) -> float:
    """Height over width of the row's cells: the typical picture's, within reason."""
    pictures = (example.puzzle, *(answer.picture for answer in example.answers))
    return min(max(median(each.shape[0] / each.shape[1] for each in pictures if not isinstance(each, str)), 0.5), 1.25)


def _show(axes: Axes, picture: Picture | str, across: float, letters: int) -> None:
    """Whole and centred in a cell that is `across` times as wide as it is high."""
    axes.set(xticks=[], yticks=[], xlim=(-across, across), ylim=(-1, 1))
    axes.spines[:].set_visible(True)
    if isinstance(picture, str):
        axes.set_facecolor("0.94")
        axes.text(0, 0, wrapped(picture, letters), fontsize=6.5, color="0.25", style="italic", ha="center", va="center")
    else:
        ratio = picture.shape[1] / picture.shape[0]
        up = _INSIDE_FRAME * min(1, across / ratio)
        axes.imshow(picture, extent=(-up * ratio, up * ratio, -up, up), aspect="auto")


def _verdict(axes: Axes, answer: Answer, letters: int) -> None:
    if answer.verdict is None:
        axes.spines[:].set_visible(False)
        return
    sign, colour, width, dashes = _VERDICTS[answer.verdict]
    axes.spines[:].set(color=colour, linewidth=width, linestyle=dashes)
    tally = f" ({answer.solved}/{answer.rounds})" * (answer.rounds > 1)
    weight = "bold" if answer.verdict == "correct" else "normal"
    _caption(axes, f"{sign} {answer.verdict}{tally}", answer.details, letters, color=colour, weight=weight)


def _caption(axes: Axes, line: str, details: Sequence[str], letters: int, **look: Any) -> None:
    place: dict[str, Any] = {"xy": (0.5, 0), "xycoords": "axes fraction", "textcoords": "offset points", "ha": "center"}
    axes.annotate(line, xytext=(0, -9), fontsize=7, **place, **look)
    small = "\n".join(wrapped(each, letters * 4 // 3, lines=2 // len(details)) for each in details)
    axes.annotate(small, xytext=(0, -11), fontsize=6, color="0.3", va="top", **place)
