"""Compare the joined pairs with the key's."""

import math

import cv2
import numpy as np

from babygen_eval.judges.judgement import Judgement, Reason, Verdict, line
from babygen_eval.judges.links.anchors import Anchors
from babygen_eval.judges.links.reading import Pair, read_links
from babygen_eval.judges.strokes import simplify, thin, values_at
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys import LinksKey

_STRAY = 36  # Canvas pixels. Shorter ink that joins nothing is a slip of the pen.
_BEST_WRONG = 0.9  # The score's ceiling for an answer that is not correct.
_MOST_NAMED, _MOST_DRAWN = 3, 40


def judge(key: LinksKey, seen: Observation) -> Judgement:
    """Correct when the lines join exactly the key's pairs."""
    places = {anchor.name: anchor.point for anchor in key.anchors}
    expected = tuple(line("expected", (places[a], places[b])) for a, b in key.pairs)
    anchors = Anchors(key.anchors)
    reading = read_links(anchors, seen)
    if reading is None:
        return Judgement("incorrect", "flooded", "The page is covered in ink.", figures=expected)
    between = anchors.between(reading.ink.shape)
    links = [link for link in reading.links if link.pairs]
    strays = [link for link in reading.links if not link.pairs and len(link.points) >= _STRAY]
    loose = [link for link in strays if values_at(between, link.points).mean() > 0.5]
    if not links and not loose:
        return Judgement("incorrect", "no_mark", "No line joins anything.", figures=expected)

    wanted = [frozenset(pair) for pair in key.pairs]
    allowed = {*wanted, *map(frozenset, key.given)}
    right = [link for link in links if link.pairs & allowed]
    wrong = [link for link in links if link not in right]
    undecided = [link for link in right if len(link.pairs) > 1]
    missing = [pair for pair in wanted if not any(pair in link.pairs for link in right)]
    extra = list(dict.fromkeys(frozenset(end[0] for end in link.ends) for link in wrong))

    figures = (
        *expected,
        *(line("read", simplify(link.points)) for link in (links + loose)[:_MOST_DRAWN]),
        *(line("fault", simplify(link.points)) for link in (wrong + loose + undecided)[:_MOST_DRAWN]),
    )

    def say(verdict: Verdict, reason: Reason, sentence: str) -> Judgement:
        score = 1 if verdict == "correct" else _partial_score(key, missing, len(extra) + len(loose) / 2, reading.ink)
        return Judgement(verdict, reason, sentence, score, figures)

    if extra and missing:
        return say("incorrect", "wrong_link", f"Joined {_name(key, extra)}; the answer has {_name(key, missing)}.")
    if extra:
        return say("incorrect", "extra_marks", f"Also joined {_name(key, extra)}.")
    if missing and loose:
        return say("incorrect", "incomplete", f"A line ends on nothing, and none joins {_name(key, missing)}.")
    if missing:
        return say("incorrect", "missing_marks", f"Did not join {_name(key, missing)}.")
    if any(any(link.ends) for link in loose):
        return say("incorrect", "extra_marks", "Every pair is joined, but a further line leads elsewhere.")
    if sum(len(link.points) for link in strays) > sum(len(link.points) for link in links):
        return say("incorrect", "extra_marks", "Every pair is joined, but most of the lines drawn join nothing.")
    if undecided:
        first, second, *_ = max(undecided[0].ends, key=len)
        return say("ambiguous", "unclear", f"A line ends between {first} and {second}.")
    if loose or _longest_patch(reading.unread & between) >= _STRAY:
        return say("ambiguous", "unclear", "Every pair is joined, but other ink lies among the lines.")
    return say("correct", "match", f"Joined {_name(key, wanted)}.")


def _partial_score(key: LinksKey, missing: list[Pair], wrong_lines: float, ink: Mask) -> float:
    """A wrong line costs a little, one beyond the key's number costs half, and needless ink dilutes the rest."""
    places = {anchor.name: anchor.point for anchor in key.anchors}
    needed = sum(math.dist(places[a], places[b]) for a, b in key.pairs if frozenset((a, b)) not in missing)
    economy = min(needed / max(int(thin(ink).sum()), 1), 1)
    share = 1 - (len(missing) + wrong_lines / 4) / len(key.pairs) - max(wrong_lines - len(missing), 0) / 2
    return round(min(max(share, 0) * economy**2, _BEST_WRONG), 3)


def _longest_patch(ink: Mask) -> float:
    contours, _ = cv2.findContours(ink.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return max((2 * cv2.minEnclosingCircle(contour)[1] for contour in contours), default=0)


def _name(key: LinksKey, pairs: list[Pair]) -> str:
    order = [anchor.name for anchor in key.anchors]
    names = [" to ".join(sorted(pair, key=order.index)) for pair in pairs]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
