"""Bar and radar charts for a paper. Hatching, dashes and markers repeat what colour says. Needs matplotlib."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.curves import overall_curve, type_curves
from babygen_eval.report.drawing import SERIES, WIDTH, chance_looks, legend, model_labels, percent_axis, render, wrapped
from babygen_eval.stats.accuracy import Accuracy, ModelAccuracy

_WHISKER = {"fmt": "none", "ecolor": "black", "elinewidth": 0.7, "capsize": 1.8, "capthick": 0.7}
_RADAR_SPOKES = range(3, 41)  # Fewer enclose no area, and more cannot be read.
_MOST_TYPES = 12


def draw_charts(analysis: Analysis) -> tuple[dict[str, bytes], list[str]]:
    """Files by name, and notes on what could not be drawn."""
    measured = analysis.measured
    best = sorted(measured, key=lambda each: -each.overall.mean)[: len(SERIES)]
    shown = [each for each in measured if each in best]
    notes = [f"The charts by type and subtype show the best {len(shown)} models."] if shown != measured else []
    subtypes = sorted(set.intersection(*({(group.type, group.subtype) for group in each.subtypes} for each in shown)))
    types = sorted({group.type for each in shown for group in each.types})
    drawings: dict[str, Callable[[], Figure]] = {"accuracy": partial(_accuracy_bars, analysis)}
    if len(types) <= _MOST_TYPES:
        drawings["types"] = partial(_type_bars, analysis, shown, types)
    else:
        notes.append(f"No chart by type: it has room for {_MOST_TYPES} types.")
    if len(subtypes) in _RADAR_SPOKES:
        drawings["radar"] = partial(_radar, analysis, shown, subtypes)
    else:
        notes.append(f"No radar chart: it needs {_RADAR_SPOKES[0]} to {_RADAR_SPOKES[-1]} shared subtypes.")
    if analysis.sweeps:
        drawings["steps"] = partial(overall_curve, analysis)
        if len(types) <= _MOST_TYPES:
            drawings["steps_by_type"] = partial(type_curves, analysis)
    if len(analysis.sweeps) > len(SERIES):
        notes.append(f"The charts over steps show the first {len(SERIES)} of {len(analysis.sweeps)} sweeps.")
    files, font_notes = render(drawings, ("pdf", "svg", "png"))
    return files, notes + font_notes


def _accuracy_bars(analysis: Analysis) -> Figure:
    chances = chance_looks(analysis.runs, analysis)
    models = [*analysis.models, *(chance for chance, _, _ in chances)]
    labels = [*model_labels(analysis.models, analysis), *(label for _, label, _ in chances)]
    figure = Figure(figsize=(WIDTH, 0.9 + 0.3 * len(models)), layout="constrained")
    axes = figure.add_subplot()
    looks: dict[str, dict[str, Any]] = {
        "accuracy, with 95% interval": {"facecolor": "#7FB8DC"},
        "at most: undecided rows as correct": {"facecolor": "white", "linestyle": ":"},
        "published, VLM-judged": {"facecolor": "0.92", "hatch": "////"},
        "chance: one ring at random": {"facecolor": "0.55"},
    }
    ours, bound, theirs, guessed = looks
    used, reach = {ours}, 0.05
    for place, each in enumerate(models):
        overall, look = each.overall, theirs if each.published else ours if each.rounds else guessed
        if overall.upper_bound > overall.mean:
            axes.barh(place, overall.upper_bound, 0.62, edgecolor="black", linewidth=0.6, **looks[bound])
            used.add(bound)
        axes.barh(place, overall.mean, 0.62, edgecolor="black", linewidth=0.6, **looks[look])
        used.add(look)
        if overall.interval:
            axes.errorbar(overall.mean, place, xerr=_whisker(overall), **_WHISKER)  # type: ignore[arg-type]
        column = axes.get_yaxis_transform()
        axes.annotate(f"{overall.mean:.1%}", (1, place), (34, 0), column, "offset points", ha="right", va="center")
        reach = max(reach, overall.upper_bound, overall.interval.high if overall.interval else 0)
    if len(chances) == 1:
        axes.axvline(models[-1].overall.mean, **chances[0][2])
    axes.set_yticks(range(len(models)), labels)
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, min(reach * 1.04, 1)), ylim=(len(models) - 0.5, -0.5), xlabel="Accuracy")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    keys = [Patch(edgecolor="black", linewidth=0.6, label=name, **look) for name, look in looks.items() if name in used]
    figure.legend(handles=keys, loc="outside lower center", ncols=2 if len(keys) > 3 else 3, fontsize=7)
    return figure


def _type_bars(analysis: Analysis, models: Sequence[ModelAccuracy], types: Sequence[str]) -> Figure:
    labels = model_labels(models, analysis)
    figure = Figure(figsize=(WIDTH, 3.0), layout="constrained")
    axes = figure.add_subplot()
    width = 0.8 / max(len(models), 2)
    keys: list[Artist] = []
    for index, (each, (colour, hatch, _, _)) in enumerate(zip(models, SERIES, strict=False)):
        look: dict[str, Any] = {"facecolor": (colour, 0.75), "hatch": hatch, "edgecolor": "black", "linewidth": 0.6}
        keys.append(Patch(**look))
        for group in each.types:
            place = types.index(group.type) + (index - (len(models) - 1) / 2) * width
            axes.bar(place, group.upper_bound, width, fill=False, linestyle=":", linewidth=0.6)
            axes.bar(place, group.mean, width, **look)
            axes.errorbar(place, group.mean, yerr=_whisker(group), **_WHISKER)  # type: ignore[arg-type]
    for chance, label, line in chance_looks((each.model for each in models), analysis):
        levels = {group.type: group.mean for group in chance.types}
        places, means = np.arange(len(types)), [levels.get(name, np.nan) for name in types]
        keys.append(axes.plot([places - 0.46, places + 0.46], [means, means], **line, zorder=3, clip_on=False)[0])
        labels.append(label)
    axes.set_xticks(range(len(types)), [wrapped(name, 80 // max(len(types), 4)) for name in types])
    axes.tick_params(axis="x", length=0)
    axes.set(ylim=(0, min(max(axes.get_ylim()[1], 0.05), 1.02)), xlim=(-0.5, len(types) - 0.5))
    axes.set_ylabel("Accuracy, with 95% interval")
    percent_axis(axes)
    axes.grid(axis="y")
    if any(each.overall.upper_bound > each.overall.mean for each in models):
        keys.append(Patch(fill=False, linestyle=":", linewidth=0.6))
        labels.append("at most")
    legend(figure, keys, labels)
    return figure


def _radar(analysis: Analysis, models: Sequence[ModelAccuracy], subtypes: Sequence[tuple[str, str]]) -> Figure:
    labels = model_labels(models, analysis)
    figure = Figure(figsize=(WIDTH, 5.4), layout="constrained")
    axes = figure.add_subplot(polar=True, theta_offset=np.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * np.pi, len(subtypes) + 1)
    groups = [{(group.type, group.subtype): group for group in each.subtypes} for each in models]
    lines = []
    for found, (colour, _, dashes, marker) in zip(groups, SERIES, strict=False):
        means = [found[name].mean for name in (*subtypes, subtypes[0])]
        lines += axes.plot(angles, means, color=colour, ls=dashes, marker=marker, ms=3.5, lw=1.2, clip_on=False)
    peaks = np.array([max(found[name].mean for found in groups) for name in subtypes])
    for chance, label, line in chance_looks((each.model for each in models), analysis):
        levels = {(group.type, group.subtype): group.mean for group in chance.subtypes}
        means = [levels.get(name, 0) for name in (*subtypes, subtypes[0])]
        peaks = np.maximum(peaks, means[:-1])
        axes.fill(angles, means, facecolor=("0.5", 0.15))
        lines += axes.plot(angles, means, **line, zorder=1.9)
        labels.append(label)
    top = max(np.ceil(10 * peaks.max()) / 10, 0.1)
    emptiest = int(np.argmin(peaks + np.roll(peaks, -1)))
    axes.set_ylim(0, top)
    axes.set_rorigin(-0.12 * top)  # type: ignore[attr-defined]  # Zeros lie on a ring, where they can be told apart.
    axes.set_rlabel_position(360 * (emptiest + 0.5) / len(subtypes))  # type: ignore[attr-defined]
    percent_axis(axes)
    axes.tick_params(axis="y", labelsize=6.5, labelcolor="0.3")
    axes.set_yticks(scale := [tick for tick in axes.get_yticks() if 0 < tick <= top + 1e-9])
    axes.set_yticklabels([f"{tick:.0%}" for tick in scale], ha="center", va="center", backgroundcolor="white")
    axes.set_xticks(angles[:-1], [""] * len(subtypes))
    for angle, name in zip(angles, subtypes, strict=False):
        across, up = np.sin(angle), np.cos(angle)
        tasks = "/".join(dict.fromkeys(str(found[name].tasks) for found in groups))
        axes.annotate(
            wrapped(f"{name[1]} ({tasks})", 15 if abs(across) < 0.35 else 26),
            (angle, top),
            (6 * across, 6 * up),
            textcoords="offset points",
            ha="center" if abs(across) < 0.01 else "left" if across > 0 else "right",
            va="center" if abs(up) < 0.5 else "bottom" if up > 0 else "top",
            fontsize=7,
            annotation_clip=False,
        )
    axes.spines[:].set_color("0.7")
    legend(figure, lines, labels, "Accuracy by subtype (number of tasks)")
    return figure


def _whisker(accuracy: Accuracy) -> list[list[float]]:
    low, high = accuracy.interval or (accuracy.mean, accuracy.mean)
    return [[max(accuracy.mean - low, 0)], [max(high - accuracy.mean, 0)]]
