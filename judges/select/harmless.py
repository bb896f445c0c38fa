"""Which of the measured pieces that are no mark can surely be ignored: writing, and slivers of print that drifted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from babygen_eval.judges.select import forms
from babygen_eval.judges.select.flooding import TILES
from babygen_eval.judges.select.layout import Layout
from babygen_eval.judges.select.mark import BOXY, LETTER, LIKE, OVAL, Mark, usual_mark
from babygen_eval.judges.select.profile import SPECK, Profile
from babygen_eval.judges.select.recognition import colours_of
from babygen_eval.judges.select.writing import COMPARABLE, HABIT, NUMBER, NUMBER_TO_MARK
from babygen_eval.judges.strokes import values_at
from babygen_eval.judges.vision.geometry import distance_to, plumpness
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import bounds, enclosing

_SPECKS = 40  # Pixels of ink that may go unexplained: too few for a third of the smallest broken ring.
_FEW_TILES = 0.35  # Share of the page's tiles that harmless pieces may lie in. The reader allows half.
_GENEROUS = 1.2  # Of an option's size: the radius of the widest ring round it.
_SECTORS, _SURROUNDED = 18, 0.45  # A caption beside an option takes a smaller share of the turn round it.
_RIM = 4  # Pixels round the gap, or round a mark's outline, that count as within it.
_TALL = 1.15  # Height over width of a digit. A dot or a small ring is rounder.
_WORD = 2  # Width over height of letters that have run together.
_SPACING, _SLANT = 0.9, 0.25  # Of a letter's size: how far along the line, and off it, its neighbours are looked for,
_TALLER = 2.2  # how much taller they may be,
_IN_A_WORD = 0.35  # and how much ink they have there, over its own.
_ARC = (0.45, 1.6)  # Solidity, and length over size, below both of which a piece may be an arc of a broken ring.
_MINOR = 0.9 * COMPARABLE  # Of a mark's width: a letter that stands alone is narrower.
_MARGIN = 0.015  # By which a hull from sampled pixels may be plumper than the reader's.
_BOLD = 0.7  # Of a disc's size. Bold writing that is taller has bowls that could pass for discs.
_SLIVER = 4  # Pixels across.
_ON_EDGES = 0.8  # Share of a sliver.


@dataclass(frozen=True)
class Leftovers:
    pieces: list[Profile]
    chosen: list[Mark]  # The marks that are on options.
    layout: Layout
    sheet: Sheet

    def are_harmless(self, unmeasured: float) -> bool:
        """Bar a few specks, which include the `unmeasured` pixels of ink in further pieces."""
        if any(piece.is_cut for piece in self.pieces) or self._tiles_reached() > _FEW_TILES * TILES**2:
            return False
        specks = unmeasured
        for piece in self.pieces:
            if not self._is_harmless(piece):
                specks += piece.area
                if piece.area >= SPECK or specks > _SPECKS:
                    return False
        return specks <= _SPECKS and not self._surround_an_option()

    def _surround_an_option(self) -> bool:
        """As the dashes of a dashed ring do, though each could be a letter."""
        if not (pieces := [each for each in self.pieces if not any(holds(mark, each) for mark in self.chosen)]):
            return False
        points, spanned = np.concatenate([each.points for each in pieces]), enclosing(each.box for each in pieces)
        for figure in (target.figure for target in self.layout.touching(spanned)):
            xs, ys = (points - figure.centre).T
            near = np.hypot(xs, ys) < _GENEROUS * figure.size + 2 * _RIM
            sectors = np.arctan2(ys[near], xs[near]) // (2 * np.pi / _SECTORS)
            if len(set(sectors.tolist())) > _SURROUNDED * _SECTORS:
                return True
        return False

    def _tiles_reached(self) -> float:
        frame, boxes = self.sheet.canvas.frame, [piece.box for piece in self.pieces]
        width, height = frame.width / TILES, frame.height / TILES
        centres = {((box.centre.x - frame.left) // width, (box.centre.y - frame.top) // height) for box in boxes}
        return len(centres) + sum(box.width // width + box.height // height for box in boxes)

    def _is_harmless(self, piece: Profile) -> bool:
        if self.layout.hole and piece.box.gap(gap := bounds(self.layout.hole).grown(_RIM)) == 0:
            if not self.chosen:
                return False  # It may be a painted piece.
            if piece.box.share_in(gap) > 0.99:
                return True
        return self._is_sliver(piece) or self._is_number(piece) or self._is_caption(piece)

    @cached_property
    def _usual(self) -> Mark | None:
        return usual_mark(self.chosen) if self.chosen else None

    def _as_mark(self, piece: Profile) -> Mark:
        return Mark("blot", piece.hull, piece.points, colours_of(piece), self.sheet)

    def _is_sliver(self, piece: Profile) -> bool:
        """A thin strip along printed edges, in a colour of the print and not of the pen. By an option, straight."""
        (short, long), is_thin = piece.sides, piece.width < _SLIVER / 2 + 1
        if long < 2 * _SLIVER or not (short <= _SLIVER or (is_thin and not self.layout.touching(piece.box))):
            return False
        strip = self._as_mark(piece)
        if strip.is_foreign or strip.is_red or (self._usual and strip.shares_pen(self._usual)):
            return False
        return bool(np.count_nonzero(values_at(self.sheet.flat, piece.points)) < (1 - _ON_EDGES) * len(piece.points))

    def _is_number(self, piece: Profile) -> bool:
        """Or a crumb of the stroke: small, by a mark, and on no other option unless it is plainly a digit."""
        box, tallest = piece.box, NUMBER * self.sheet.canvas.side
        if not self._usual or box.height > min(tallest, NUMBER_TO_MARK * self._usual.size) or box.width > 2 * tallest:
            return False
        if not self._as_mark(piece).shares_pen(self._usual):
            return False
        near = [mark for mark in self.chosen if mark.box.gap(box) < 2 * box.size]
        if any(holds(mark, piece) for mark in near):
            return True
        options = self.layout.touching(box)
        own = all(any(option.figure.contains(mark.box.centre) for mark in near) for option in options)
        return bool(near) and piece.area >= SPECK and (own or (box.height > _TALL * box.width and len(self.chosen) > 1))

    def _is_caption(self, piece: Profile) -> bool:
        """Clear of the options, and either in a word or too small to be another mark."""
        box, usual = piece.box, self._usual
        if box.height > LETTER * self.sheet.canvas.side or self.layout.touching(box):
            return False
        if piece.solidity < _ARC[0] and piece.length < _ARC[1] * box.size and box.width > box.height:
            return False
        if usual and usual.form == "fill" and box.height > _BOLD * usual.size and piece.solidity > _ARC[0]:
            return False
        if box.width > _WORD * box.height or self._crowding(piece) > _IN_A_WORD:
            return piece.area >= SPECK or self._has_letter_beside(piece)
        if not usual or (usual.is_small and len(self.chosen) < HABIT):
            return False  # Beside a mark that is itself as small as a letter, the reader weighs every shape.
        if piece.area < SPECK or not _is_no_fellow(piece, usual):
            return False
        may_be_a_tick = forms.tick_arms(piece.points, piece.width / 2, piece.size)
        return not (may_be_a_tick and self.layout.touching(box.grown(box.size)))  # A tick may stand beside its option.

    def _crowding(self, piece: Profile) -> float:
        reach = piece.box.grown(_SPACING * piece.size, _SLANT * piece.size)
        beside = (each for each in self.pieces if each is not piece and each.box.height < _TALLER * piece.size)
        return sum(each.area * each.box.share_in(reach) for each in beside) / piece.area

    def _has_letter_beside(self, piece: Profile) -> bool:
        return any(each.area >= SPECK and each.box.gap(piece.box) < each.box.height for each in self.pieces)


def _is_no_fellow(piece: Profile, usual: Mark) -> bool:
    """Whether it is much smaller than the marks, or is somewhat smaller and squarer or taller than a ring."""
    if min(piece.box.width, piece.box.height) < _MINOR * usual.sides[0]:
        return True
    is_angular = plumpness(piece.hull) > BOXY + _MARGIN or piece.box.height > (OVAL + 4 * _MARGIN) * piece.box.width
    return is_angular and piece.sides[0] < (LIKE - 4 * _MARGIN) * usual.sides[0]


def holds(mark: Mark, piece: Profile) -> bool:
    centre = piece.box.centre
    return mark.box.grown(_RIM).contains(centre) and distance_to(mark.outline, centre) < _RIM
