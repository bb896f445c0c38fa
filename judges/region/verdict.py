"""Decide from the paint that was read, and never from the picture itself."""

import math

import numpy as np

from babygen_eval.judges.judgement import Judgement, area
from babygen_eval.judges.region.colours import OTHER_SHADE, Colour, distances, main_colours, name_of, parse
from babygen_eval.judges.region.faults import DOUBT, EMPTY, TOUCHED, Fault, check_bare, check_painted, colour_name
from babygen_eval.judges.region.patterns import pattern_paints
from babygen_eval.judges.region.reading import Reading, read_paint
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import RegionKey

_BLOT = 0.4  # Of the smallest area to be painted. Less paint than this elsewhere is a slip.
_LOGO = 0.01  # Of the page. A larger patch is paint in any colour, and no watermark.
_BEST_WRONG = 0.9  # The score's ceiling for an answer that is not correct.
_MOST_DRAWN = 12


def judge(key: RegionKey, seen: Observation) -> Judgement:
    """Correct when each area has the key's colour or pattern, and nothing else is painted."""
    return decide(key, read_paint(key.areas, seen), math.prod(seen.canvas.inner))


def decide(key: RegionKey, reading: Reading, page_size: int) -> Judgement:
    shown = list(zip(key.areas, reading.areas, strict=True))
    wanted = [(each, paint) for each, paint in shown if each.colour or each.pattern]
    bare = [(each, paint) for each, paint in shown if paint and not each.colour and not each.pattern]
    painted = [(each, paint) for each, paint in shown if paint and paint.cover * paint.inked >= EMPTY]
    figures = tuple(area("expected", each.shape, colour_name(each)) for each, _ in wanted[:_MOST_DRAWN]) + tuple(
        area("read", each.shape if each.slack is None else paint.box, name_of(paint.colour))
        for each, paint in painted[:_MOST_DRAWN]
    )
    if reading.background_cover > TOUCHED:
        return Judgement("incorrect", "flooded", "The background is painted over.", figures=figures)

    paints = [parse([each.colour]) if each.colour else pattern_paints(each.pattern) for each, _ in wanted]
    palette = np.unique(np.vstack(paints), axis=0)
    rivals = _rivals(palette, [paint.paper for _, paint in bare])
    flaws = [fault for each, paint in wanted if (fault := check_painted(each, paint, rivals))]
    smallest = min((np.count_nonzero(paint.inside) for _, paint in wanted if paint), default=page_size)
    others = [*bare, *((None, patch) for patch in reading.patches)]
    extras = [fault for pair in others if (fault := check_bare(*pair, palette, _BLOT * smallest, _LOGO * page_size))]
    if not extras and [fault.reason for fault in flaws] == ["missing_marks"] * len(wanted):
        return Judgement("incorrect", "no_mark", "Nothing is painted.", figures=figures)
    if not flaws and not extras:
        return Judgement("correct", "match", "Every area is painted as it should be, and no other.", 1, figures)

    # Paint where none belongs cancels right paint, so that painting everything does not pay; other ink dilutes it.
    right = 1 - sum(1 - fault.credit for fault in flaws) / len(wanted)
    wrong = len(extras) / max(min(len(wanted), len(bare)), 1)
    score = round(min(max(right - wrong, 0) * (1 - reading.stray_ink), _BEST_WRONG), 3)
    first, *more = faults = sorted(flaws + extras, key=Fault.gravity, reverse=True)
    figures += tuple(area("fault", fault.shape) for fault in faults[:_MOST_DRAWN] if fault.shape)
    sentence = first.sentence + (f", with {len(more)} more at fault." if more else ".")
    if first.excess < DOUBT:
        return Judgement("ambiguous", "unclear", sentence, score, figures)
    return Judgement("incorrect", first.reason, sentence, score, figures)


def _rivals(palette: Array, printed: list[Colour]) -> Array:
    """The colours that paint is told apart from: the key's, and those of the areas that stay as printed.

    A printed shade of one of the key's colours is that same paint, unless the puzzle has a scale of its shades.
    """
    colours = main_colours(np.array(sorted(set(printed)), np.uint8).reshape(-1, 3), 0)
    names, own = (
        [name_of(tuple(each)) for each in colours.tolist()],
        {name_of(tuple(each)) for each in palette.tolist()},
    )
    rivals = [palette]
    for colour, name in zip(colours, names, strict=True):
        is_paint = name in own and names.count(name) < 3 and distances(colour[None], palette).min() <= OTHER_SHADE
        if name != "white" and not is_paint:
            rivals.append(colour)
    return np.vstack(rivals)
