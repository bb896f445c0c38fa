"""Decide from the paint that was read, and never from the picture itself."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from babygen_eval.judges.judgement import Judgement, area
from babygen_eval.judges.region.colours import OTHER_SHADE, Colour, distances, main_colours, name_of, parse, passes_for
from babygen_eval.judges.region.faults import DOUBT, EMPTY, TOUCHED, Fault, check_bare, check_painted, colour_name
from babygen_eval.judges.region.patterns import pattern_paints
from babygen_eval.judges.region.reading import Paint, Reading, read_paint
from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import RegionKey
from babygen_eval.tasks.keys.region import Area

_BLOT = 0.4  # Of the smallest area to be painted. Less paint than this elsewhere is a slip.
_LOGO = 0.01  # Of the page. A larger patch is paint in any colour, and no watermark.
_BEST_WRONG = 0.9  # The score's ceiling for an answer that is not correct.
_MOST_DRAWN = 12


def judge(key: RegionKey, seen: Observation) -> Judgement:
    return Rule(key, seen.canvas).weigh(read_paint(key.areas, seen))[0]


class Rule:
    """Correct when each area has the key's colour or pattern, and nothing else is painted."""

    def __init__(self, key: RegionKey, canvas: Canvas) -> None:
        self.key, self._logo = key, _LOGO * math.prod(canvas.inner)
        wanted = [each for each in key.areas if each.colour or each.pattern]
        paints = [parse([each.colour]) if each.colour else pattern_paints(each.pattern) for each in wanted]
        self.palette = np.unique(np.vstack(paints), axis=0)
        self._expected = tuple(area("expected", each.shape, colour_name(each)) for each in wanted[:_MOST_DRAWN])
        self._rivals: dict[frozenset[Colour], Array] = {}

    def smallest_patch(self, paints: Sequence[Paint | None]) -> float:
        """The pixels from which solid paint in one of the key's colours counts, where none belongs."""
        shown = zip(self.key.areas, paints, strict=True)
        return min(
            [self._logo, *(_BLOT * paint.size for each, paint in shown if paint and (each.colour or each.pattern))]
        )

    def weigh(self, reading: Reading) -> tuple[Judgement, list[float]]:
        """The judgement, and every measure that it rests on, as a multiple of its limit."""
        shown = list(zip(self.key.areas, reading.areas, strict=True))
        wanted = [(each, paint) for each, paint in shown if each.colour or each.pattern]
        bare = [(each, paint) for each, paint in shown if paint and not each.colour and not each.pattern]
        painted = [(each, paint) for each, paint in shown if paint and paint.cover * paint.inked >= EMPTY]
        figures = self._expected + tuple(
            area("read", each.shape if each.slack is None else paint.box, name_of(paint.colour))
            for each, paint in painted[:_MOST_DRAWN]
        )
        if reading.background_cover > TOUCHED:
            return Judgement("incorrect", "flooded", "The background is painted over.", figures=figures), []

        if (printed := frozenset(paint.paper for _, paint in bare)) not in self._rivals:
            self._rivals[printed] = _rivals(self.palette, printed)
        rivals, limits = self._rivals[printed], (self.smallest_patch(reading.areas), self._logo)
        right = self._right_shares([(each, paint) for each, paint in wanted if paint and each.colour], rivals)
        checks = [check_painted(each, paint, rivals, right.get(each.name, 0)) for each, paint in wanted]
        others = [*bare, *((None, patch) for patch in reading.patches)]
        elsewhere = [fault for pair in others if (fault := check_bare(*pair, self.palette, *limits))]
        excesses = [fault.excess for faults in (*checks, elsewhere) for fault in faults]
        flaws = [fault for faults in checks if (fault := max(faults, key=Fault.gravity)).excess > 1 or not fault.shape]
        extras = [fault for fault in elsewhere if fault.excess > 1]
        if not extras and [fault.reason for fault in flaws] == ["missing_marks"] * len(wanted):
            return Judgement("incorrect", "no_mark", "Nothing is painted.", figures=figures), excesses
        if not flaws and not extras:
            sentence = "Every area is painted as it should be, and no other."
            return Judgement("correct", "match", sentence, 1, figures), excesses

        # Paint where none belongs cancels right paint, so that painting everything does not pay; other ink dilutes it.
        earned = 1 - sum(1 - fault.credit for fault in flaws) / len(wanted)
        lost = len(extras) / max(min(len(wanted), len(bare)), 1)
        score = round(float(min(max(earned - lost, 0) * (1 - reading.stray_ink), _BEST_WRONG)), 3)
        first, *more = faults = sorted(flaws + extras, key=Fault.gravity, reverse=True)
        figures += tuple(area("fault", fault.shape) for fault in faults[:_MOST_DRAWN] if fault.shape)
        sentence = first.sentence + (f", with {len(more)} more at fault." if more else ".")
        if first.excess < DOUBT:
            return Judgement("ambiguous", "unclear", sentence, score, figures), excesses
        return Judgement("incorrect", first.reason, sentence, score, figures), excesses

    def _right_shares(self, wanted: list[tuple[Area, Paint]], rivals: Array) -> dict[str, float]:
        """By the area's name, the share of its paint that passes for the key's colour."""
        by_paper = defaultdict(list)  # Coloured print that has come back in another shade is not paint.
        for each, paint in wanted:
            if len(paint.colours):
                by_paper[() if name_of(paint.paper) == "white" else paint.paper].append((each, paint))
        shares = {}
        for paper, group in by_paper.items():
            answers, first = list(dict.fromkeys(str(each.colour) for each, _ in group)), 0
            others = np.vstack([rivals, np.reshape(paper, (-1, 3))]).astype(np.uint8)
            passes = passes_for(np.vstack([paint.colours for _, paint in group]), parse(answers), others)
            for each, paint in group:
                own = passes[first : (first := first + len(paint.colours)), answers.index(str(each.colour))]
                shares[each.name] = float(own.mean() if paint.shares is None else paint.shares[own].sum())
        return shares


def _rivals(palette: Array, printed: frozenset[Colour]) -> Array:
    """The colours that paint is told apart from: the key's, and those of the areas that stay as printed.

    A printed shade of one of the key's colours is that same paint, unless the puzzle has a scale of its shades.
    """
    colours = main_colours(np.array(sorted(printed), np.uint8).reshape(-1, 3), 0)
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
