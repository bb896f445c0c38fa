"""Every bundled key against its real puzzle, and against the answer that the benchmark's authors gave in words."""

import json
import re

import pytest

from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import decode_picture, encode_picture, fit, load_picture
from babygen_eval.tasks.keys.fingerprint import matches
from babygen_eval.tasks.keys.storage import bundled_key_file, load_key

ERRATA = {1651, 3838, 5786}  # The text answers another question, or is impossible. 8326's does too, but agrees.
ORDINALS = {"first": "1", "second": "2", "third": "3"}
SIDES = {"upper": "top", "top": "top", "middle": "middle", "bottom": "bottom", "left": "left", "right": "right"}


@pytest.fixture(scope="module")
def keyed(shared):
    tasks = load_dataset(shared / "babyvision-gen").tasks
    return [(task, load_key(bundled_key_file(task.id))) for task in tasks]


def numbers(text):
    return [ORDINALS.get(word, word) for word in re.findall(r"\d+|first|second|third", text.lower())]


def select_agrees(task, key, answer):
    options = [option for option in key.all_options() if option.role != "neutral"]
    right = [option.name for option in options if option.role == "right"]
    if answer["ansType"] == "choice":
        return right == [options[int(answer["choiceAns"])].name]
    text = answer["blankAns"]
    if task.subtype == "Count Same Patterns":
        return len(right) == int(text)
    if not right[0].startswith("row"):
        return right == re.findall(r"\d+|[A-Z]", text)
    cells = [numbers(name) for name in right]
    column_first = re.match(r"\w+ column|The \w+ one in", text)
    return numbers(text) == [number for cell in cells for number in (cell[::-1] if column_first else cell)]


def path_agrees(task, key, answer):
    if key.terrain in ("cells", "metro"):  # The text counts cells with both ends, and stations with neither.
        return key.routes()[0].cost == int(answer["blankAns"]) + (1 if key.terrain == "metro" else -1)
    if key.terrain == "maze":
        entrance = answer["options"][int(answer["choiceAns"])]
        sides = {SIDES[word] for word in re.findall(r"\w+", entrance.lower()) if word in SIDES}
        return set(key.start.split()) == (sides or {entrance})
    if answer["ansType"] == "choice":  # Asks about another line; the worked answer names this one's end too.
        return bool(re.search(rf"{key.start}\b[^.]*\b{dict(map(reversed, ORDINALS.items()))[key.end]}", answer["coT"]))
    items = answer["blankAns"].replace(" ", "").split(",")
    return f"{key.start}-{key.end}".replace(" ", "") in items if "-" in items[0] else key.end == items[0]


def text_agrees(task, key, answer):
    written = [blank.answer for blank in key.blanks]
    stated = re.findall(r"\w+", answer["blankAns"]) or [answer["blankAns"]]
    return written in (stated, stated + stated[:-1])  # One sum has its terms written under the figures as well.


def links_agrees(task, key, answer):
    pairs = re.findall(r"(\w)-(\w)", answer["blankAns"]) or [("pattern", n) for n in numbers(answer["blankAns"])]
    return sorted(pairs) == sorted((a.split()[-1], b.split()[-1]) for a, b in key.pairs)


def region_agrees(task, key, answer):
    places = [answer["blankAns"].lower().index(area.name) for area in key.areas]
    return places == sorted(places)


def test_every_key_agrees_with_the_text_answer_but_for_the_errata(keyed, shared):
    lines = (shared / "babyvision-gen/text_answers.jsonl").read_text(encoding="utf-8").splitlines()
    answers = {row["taskId"]: row for row in map(json.loads, lines)}
    agrees = dict(select=select_agrees, path=path_agrees, text=text_agrees, links=links_agrees, region=region_agrees)  # noqa: C408
    assert {task.id for task, key in keyed if not agrees[task.kind](task, key, answers[task.id])} == ERRATA
    assert {task.id for task, key in keyed if (key.note or "").startswith("Erratum")} == ERRATA | {8326}


def test_every_key_binds_to_its_puzzle_also_when_halved_and_compressed(keyed):
    for task, key in keyed:
        puzzle = load_picture(task.image)
        assert (key.kind, key.size) == (task.kind, puzzle.shape[1::-1]), task.id
        assert matches(key.fingerprint, puzzle), task.id
        assert matches(key.fingerprint, decode_picture(encode_picture(fit(puzzle, max(key.size) // 2), ".jpg", 60)))


def test_no_key_binds_to_another_puzzle_of_its_subtype(keyed):
    for task, _ in keyed:
        puzzle = fit(load_picture(task.image), 192)
        siblings = [(other, key) for other, key in keyed if other.subtype == task.subtype and other is not task]
        assert not [other.id for other, key in siblings if matches(key.fingerprint, puzzle)], task.id
