import cv2
import numpy as np
import pytest

from babygen_eval.judges import links
from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.links.anchors import Anchors
from babygen_eval.judges.strokes import resample
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks import simulator
from babygen_eval.tasks.keys import LinksKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.links import Anchor
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator.typeface import print_text
from tests.judges.link_drawings import RED, STYLES, draw, straight


class Worksheet:
    """A dot at each place, and a triangle beside it on the side away from the middle."""

    def __init__(self, places, pairs, given=(), figures=True):
        self.picture = np.full((500, 600, 3), 255, np.uint8)
        print_text(self.picture, "Join them", (200, 36), (60, 60, 60), 28, 400)
        anchors = []
        for name, (x, y) in places.items():
            cv2.circle(self.picture, (x, y), 6, (70, 70, 70), -1, cv2.LINE_AA)
            left = x + 24 if x > 300 else x - 64
            if figures:
                corners = np.int32([(left, y + 18), (left + 40, y + 18), (left + 20, y - 18)])
                cv2.fillPoly(self.picture, [corners], (120, 200, 210), cv2.LINE_AA)
            figure = Box(left, y - 18, left + 40, y + 18) if figures else None
            anchors.append(Anchor(name=name, point=Point(x, y), figure=figure))
        self.key = LinksKey(size=(600, 500), anchors=anchors, pairs=pairs, given=given)
        self.sheet = Sheet(self.picture)

    def joined(self, pairs, *more):
        return draw(self.picture, [*straight(self.key, pairs), *more])

    def judge(self, output, key=None):
        return links.judge(self.sheet.canvas.place(key or self.key), observe(self.sheet, output))

    def derive(self, answer):
        return parse_key(format_key(self.sheet.canvas.lift(links.derive(observe(self.sheet, answer), ""))))


ROWS = {name: (150 if name.isdigit() else 450, 100 + 110 * (n % 4)) for n, name in enumerate("1234ABCD")}
PAIRS = [("1", "C"), ("2", "A"), ("3", "D"), ("4", "B")]
SWAPPED = [("1", "D"), ("2", "A"), ("3", "C"), ("4", "B")]
SPOKES = [("hub", "A"), ("hub", "C"), ("hub", "D")]
COLUMNS = Worksheet(ROWS, PAIRS)
FAN = Worksheet({"hub": (150, 250)} | {name: (480, 150 + 50 * n) for n, name in enumerate("ABCDE")}, SPOKES)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("page", "wrong"), [(COLUMNS, SWAPPED), (FAN, [*SPOKES, ("hub", "B")])])
def test_the_pairs_decide_and_the_style_does_not(style, page, wrong):
    rng = np.random.default_rng(1)
    assert page.judge(style(page.picture, page.key, page.key.pairs, rng)).verdict == "correct"
    assert page.judge(style(page.picture, page.key, wrong, rng)).verdict == "incorrect"


@pytest.mark.parametrize(
    ("pairs", "more", "reason", "sentence"),
    [
        (PAIRS, [], "match", "Joined 1 to C, 2 to A, 3 to D and 4 to B."),
        ([], [], "no_mark", "No line joins anything."),
        (PAIRS[1:], [], "missing_marks", "Did not join 1 to C."),
        ([*PAIRS, ("1", "A")], [], "extra_marks", "Also joined 1 to A."),
        ([("1", "B"), *PAIRS[1:]], [], "wrong_link", "Joined 1 to B; the answer has 1 to C."),
        (PAIRS[1:], [[(150, 100), (330, 232)]], "incomplete", "A line ends on nothing, and none joins 1 to C."),
        (PAIRS, [[(150, 100), (340, 100)]], "extra_marks", "Every pair is joined, but a further line leads elsewhere."),
        (PAIRS, [[(220, 100), (370, 100)]], "unclear", "Every pair is joined, but other ink lies among the lines."),
    ],
)
def test_reasons(pairs, more, reason, sentence):
    judgement = COLUMNS.judge(COLUMNS.joined(pairs, *more))
    assert (judgement.reason, judgement.explanation) == (reason, sentence)


def test_a_caption_does_not_matter():
    page = COLUMNS.joined(PAIRS)
    print_text(page, "These lines join the matching shapes", (140, 470), RED, 18, 700)
    assert COLUMNS.judge(page).verdict == "correct"


def test_a_printed_example_may_be_drawn_again_or_not():
    page = Worksheet(ROWS, PAIRS[1:], given=PAIRS[:1])
    assert page.judge(page.joined(PAIRS)).verdict == page.judge(page.joined(PAIRS[1:])).verdict == "correct"


def test_an_end_between_two_anchors_is_ambiguous():
    judgement = FAN.judge(FAN.joined(SPOKES[1:], [(150, 250), (524, 175)]))
    assert (judgement.verdict, judgement.reason) == ("ambiguous", "unclear")


def test_lines_may_branch_from_one_trunk():
    tree = [[(150, 250), (480, 250)], [(480, 150), (350, 150), (350, 300), (480, 300)]]
    assert FAN.judge(FAN.joined([], *tree)).verdict == "correct"
    assert FAN.judge(FAN.joined([], *tree, [(350, 200), (480, 200)])).explanation == "Also joined hub to B."


def test_two_lines_that_meet_short_of_a_dot_both_end_there():
    lines = [[(180, 250), (480, y)] for y in (150, 300)]
    assert FAN.judge(FAN.joined([], *lines)).explanation == "Did not join hub to C."


def test_an_elbowed_line_is_followed_round_its_corners():
    whole = [[(150, 100), (340, 100), (340, 320), (450, 320)]]
    parted = [[(150, 100), (332, 100)], [(340, 108), (340, 320), (450, 320)]]
    for elbow in (whole, parted):
        assert COLUMNS.judge(COLUMNS.joined(PAIRS[1:], *elbow)).verdict == "correct"


def test_a_line_is_followed_under_print_of_its_own_colour_but_print_alone_joins_nothing():
    page = Worksheet(ROWS, PAIRS[:1])
    cv2.rectangle(page.picture, (270, 160), (330, 260), RED, -1)
    page.sheet = Sheet(page.picture)
    assert page.judge(page.joined(PAIRS[:1])).verdict == "correct"
    assert page.judge(page.picture).reason == "no_mark"


def test_a_loop_joins_each_dot_on_its_way():
    places = {"a": (100, 100), "b": (300, 100), "c": (500, 100), "d": (480, 420), "e": (300, 300), "f": (120, 420)}
    loop, other = (list(zip(order, order[1:] + order[0], strict=True)) for order in ("abcdef", "abecdf"))
    page = Worksheet(places, loop, figures=False)
    for key in (page.key, page.derive(page.joined(loop))):
        assert len(key.pairs) == 6
        assert page.judge(page.joined(loop), key).verdict == "correct"
        assert page.judge(page.joined(other), key).reason == "wrong_link"


def test_hedging_earns_less_than_an_honest_half():
    everything = [(a, b) for a in "1234" for b in "ABCD"]
    half, hedged, nothing = (COLUMNS.judge(COLUMNS.joined(pairs)) for pairs in (PAIRS[:2], everything, []))
    assert (half.score, hedged.score, nothing.score, hedged.verdict) == (0.5, 0, 0, "incorrect")
    assert FAN.judge(FAN.joined([("hub", name) for name in "ABCDE"])).score < FAN.judge(FAN.joined(SPOKES[:1])).score


def test_the_evidence_has_all_three_layers():
    assert {figure.layer for figure in COLUMNS.judge(COLUMNS.joined(SWAPPED)).figures} == {"read", "expected", "fault"}


def test_a_derived_key_knows_figures_and_the_options_left_out():
    key = FAN.derive(FAN.joined(SPOKES))
    to_figures = [[(106, 250), (524, y)] for y in (150, 250, 300)]
    assert key.derived
    assert FAN.judge(FAN.joined([], *to_figures), key).verdict == "correct"
    assert FAN.judge(FAN.joined([("hub", "B"), *SPOKES[1:]]), key).reason == "wrong_link"


def test_no_key_is_derived_from_an_unmarked_answer():
    with pytest.raises(UnusableAnswerError, match="no mark"):
        FAN.derive(FAN.picture)


@pytest.mark.parametrize("difficulty", [1, 4])
def test_simulated_outputs_with_exact_and_derived_keys(difficulty):
    picture, key = (puzzle := make_puzzle("match_pairs", 3, difficulty)).picture, puzzle.key
    sheet, rng = Sheet(picture), np.random.default_rng(difficulty)
    keys = sheet.canvas.place(key), links.derive(observe(sheet, simulator.reference_answer(picture, key)), "")
    outputs = [(simulator.draw_answer(picture, key, rng), "correct") for _ in range(3)]
    outputs += [(simulator.draw_mistake(picture, key, name, rng), "incorrect") for name in simulator.mistakes_for(key)]
    outputs += [(simulator.draw_non_answer(picture, key, name, rng), "incorrect") for name in simulator.NON_ANSWERS]
    for output, verdict in outputs:
        seen = observe(sheet, simulator.repaint(output, rng))
        assert [links.judge(each, seen).verdict for each in keys] == [verdict] * 2


def test_a_line_ends_on_its_dot_though_another_brushes_past():
    narrow = Worksheet({name: (230 if x < 300 else 370, y) for name, (x, y) in ROWS.items()}, [("1", "B"), ("4", "A")])
    bowed = [(230, 430), (310, 330), (350, 255), (366, 205), (371, 160), (370, 100)]
    assert narrow.judge(narrow.joined([("1", "B")], bowed)).reason == "match"


def test_two_hundred_rings_are_a_flood_and_are_not_traced():
    output = COLUMNS.joined(PAIRS)
    for centre in np.random.default_rng(0).integers(30, 470, (200, 2)).tolist():
        cv2.circle(output, centre, 22, RED, 1, cv2.LINE_AA)
    assert COLUMNS.judge(output).reason == "flooded"


def test_a_line_traced_round_the_tip_of_its_arrowhead_still_points_ahead():
    line = resample(np.float32([(150, 100), (420, 100), (411, 108)]), 1)
    assert Anchors(COLUMNS.key.anchors).meant_by(line) == ("A",)


def test_a_title_near_a_dot_is_no_part_of_its_derived_figure():
    page = Worksheet(ROWS, PAIRS)
    page.picture[:45] = 255
    cv2.rectangle(page.picture, (230, 20), (440, 50), (120, 60, 170), -1)
    page.sheet = Sheet(page.picture)
    left, right = page.derive(page.joined(PAIRS)).anchors[:2]
    assert right.figure.left > (left.point.x + right.point.x) / 2
