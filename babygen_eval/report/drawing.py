"""What the charts and the figure share: their look, their labels and their files. Needs matplotlib."""

import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.leaderboard import model_name
from babygen_eval.runtime.printable import printable
from babygen_eval.stats.accuracy import ModelAccuracy

WIDTH = 6.5  # Inches: the text of a one-column paper.
_STYLE: dict[str, Any] = {
    "font.size": 8,
    "text.parse_math": False,  # A model's name may hold dollar signs.
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "babygen",  # With the dates left out below, the same results give the same bytes.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.88",
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
}
_METADATA: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
SERIES = (  # Colour (Okabe and Ito's, safe for the colour-blind), hatch, dashes, marker.
    ("#0072B2", "", "-", "o"),
    ("#E69F00", "////", "--", "s"),
    ("#009E73", "....", "-.", "^"),
    ("#CC79A7", "xxxx", ":", "D"),
    ("#56B4E9", "\\\\\\\\", (0, (6, 1, 1, 1, 1, 1)), "v"),
    ("#D55E00", "----", (0, (8, 3)), "X"),
)


def render(drawings: Mapping[str, Callable[[], Figure]], suffixes: Sequence[str]) -> tuple[dict[str, bytes], list[str]]:
    """Files by name, and a note if the font fell short."""
    files = {}
    with style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for name, draw in drawings.items():
            figure = draw()
            for suffix in suffixes:
                figure.savefig(
                    file := BytesIO(), format=suffix, dpi=300, metadata=_METADATA[suffix], bbox_inches="tight"
                )
                files[f"{name}.{suffix}"] = file.getvalue()
    lacking = any("missing from font" in str(warning.message) for warning in caught)
    return files, ["The charts' font lacks some characters of the names, which show as boxes."] * lacking


def percent_axis(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def legend(figure: Figure, keys: Sequence[Any], labels: list[str], title: str | None = None) -> None:
    longest = max(len(line) for label in labels for line in label.splitlines() or [""])
    columns = min(max(125 // (longest + 8), 1), len(labels))
    figure.legend(keys, labels, loc="outside lower center", ncols=columns, title=title, handlelength=2.8, fontsize=7)


def model_labels(models: Sequence[ModelAccuracy], analysis: Analysis) -> list[str]:
    """A chart travels without footnotes, so a label says where its judge or its tasks set it apart."""
    conditions = [analysis.conditions[each.model] for each in models]
    judges, tasks = {each.judge for each in conditions}, {each.tasks for each in conditions}
    labels = []
    for each in models:
        judge = analysis.conditions[each.model].judge
        parts = [each.model]
        if len(judges) > 1 and "VLM" in judge and not each.published:
            parts.append("VLM-judged" if judge.startswith("VLM") else "CV and VLM")
        parts += [f"{each.overall.tasks} tasks"] * (len(tasks) > 1) + each.remarks
        labels.append(wrapped(", ".join(parts), 48))
    return labels


def chance_looks(models: Iterable[str], analysis: Analysis) -> list[tuple[ModelAccuracy, str, dict[str, Any]]]:
    """Chance on the tasks of these models, each with its label and the style of its line."""
    chances = {(each := analysis.chance_beside(model)).model: each for model in models}
    return [
        (each, wrapped(model_name(each, {}).text, 48), {"color": "0.3", "lw": 0.9, "ls": (0, (6 / (1 + index), 2))})
        for index, each in enumerate(chances.values())
    ]


def wrapped(text: str, width: int, lines: int = 4) -> str:
    return textwrap.fill(printable(text), width, max_lines=lines, placeholder="…")
