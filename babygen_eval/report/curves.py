"""Accuracy over training steps. Needs matplotlib."""

from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.drawing import SERIES, WIDTH, chance_looks, legend, model_labels, percent_axis, wrapped
from babygen_eval.stats.accuracy import Accuracy, ModelAccuracy

_PANELS_ACROSS = 4
_Keys = dict[str, Any]  # What the legend shows for each label.


def overall_curve(analysis: Analysis) -> Figure:
    return _curves(analysis, [""], 3.2)


def type_curves(analysis: Analysis) -> Figure:
    swept = {model for sweep in analysis.sweeps for model in sweep.models}
    types = sorted({group.type for each in analysis.models if each.model in swept for group in each.types})
    return _curves(analysis, types, 0.7 + 1.8 * ceil(len(types) / _PANELS_ACROSS))


def _curves(analysis: Analysis, types: list[str], height: float) -> Figure:
    """A panel for each type, on one scale; the empty name stands for all tasks."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    rows = ceil(len(types) / _PANELS_ACROSS)
    columns = ceil(len(types) / rows)
    panels: list[Axes] = []
    keys: _Keys = {}
    for index, type_name in enumerate(types):
        first = panels[0] if panels else None
        panels.append(axes := figure.add_subplot(rows, columns, index + 1, sharex=first, sharey=first))
        keys |= _draw_panel(axes, analysis, type_name)
        if type_name:
            axes.set_title(wrapped(type_name, 112 // columns), fontsize=7.5)
        axes.set_xlabel("Training step")
        axes.set_ylabel("" if index % columns else "Accuracy, with 95% interval")
        axes.tick_params(labelleft=not index % columns)
        axes.grid(axis="y")
    top = max(axes.dataLim.y1 for axes in panels)
    panels[0].set_ylim(0, min(max(1.06 * top, 0.05), 1.02))
    panels[0].xaxis.set_major_locator(MaxNLocator(8 if columns == 1 else 3, steps=[1, 2, 5, 10], integer=True))
    panels[0].xaxis.set_major_formatter(EngFormatter(sep=""))
    if min(analysis.steps.values()) < panels[0].get_xlim()[1] / 4:  # A resumed run's curve would be squeezed.
        panels[0].set_xlim(left=min(panels[0].get_xlim()[0], 0))
    percent_axis(panels[0])
    legend(figure, list(keys.values()), list(keys))
    return figure


def _draw_panel(axes: Axes, analysis: Analysis, type_name: str) -> _Keys:
    models = {each.model: each for each in analysis.models}
    labels = dict(zip(models, model_labels(analysis.models, analysis), strict=True))
    keys: _Keys = {}
    extras: _Keys = {}
    for sweep, (colour, _, dashes, marker) in zip(analysis.sweeps, SERIES, strict=False):
        points = {name: found for name in sweep.models if (found := _accuracy(models[name], type_name))}
        steps, means = [analysis.steps[name] for name in points], [each.mean for each in points.values()]
        lows, highs = ([(each.interval or (each.mean,) * 2)[end] for each in points.values()] for end in (0, 1))
        axes.fill_between(steps, lows, highs, facecolor=(colour, 0.16), linewidth=0)
        look: dict[str, Any] = {"color": colour, "marker": marker, "ms": 3.5, "clip_on": False, "zorder": 3}
        (keys[wrapped(sweep.name, 48)],) = axes.plot(steps, means, ls=dashes, lw=1.2, **look)
        for name, each in points.items():
            if remarks := models[name].remarks:
                (hollow,) = axes.plot(analysis.steps[name], each.mean, ls="", mfc="white", **look)
                hollow.set_markersize(5)
                keys[wrapped(f"{sweep.name}, {', '.join(remarks)}", 48)] = hollow
            if each.upper_bound > each.mean:
                axes.plot(analysis.steps[name], each.upper_bound, "_", color=colour, ms=5, mew=0.7, clip_on=False)
                extras["at most"] = Line2D([], [], ls="", marker="_", color="0.3", ms=5)
    if analysis.baseline and (level := _accuracy(models[analysis.baseline], type_name)):
        keys[f"baseline: {labels[analysis.baseline]}"] = axes.axhline(level.mean, color="black", lw=0.7)
    for chance, label, line in chance_looks((sweep.models[0] for sweep in analysis.sweeps[: len(SERIES)]), analysis):
        if level := _accuracy(chance, type_name):
            keys[label] = axes.axhline(level.mean, **line, zorder=2.6, clip_on=False)
    return keys | extras


def _accuracy(model: ModelAccuracy, type_name: str) -> Accuracy | None:
    return next((each for each in (model.overall, *model.types) if each.type == type_name), None)
