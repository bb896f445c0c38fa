import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import decode_picture, encode_picture, fit
from babygen_eval.tasks.keys.drawing import draw_key
from babygen_eval.tasks.keys.fingerprint import matches
from babygen_eval.tasks.keys.storage import BUNDLED, format_key, load_key, parse_key
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle

SQUARE = {
    "format": 1,
    "kind": "path",
    "size": [100, 100],
    "terrain": "maze",
    "reach": 5,
    "start": "a",
    "end": "c",
    "nodes": {"a": [0, 0], "b": [10, 0], "c": [10, 10]},
    "edges": [
        {"a": "a", "b": "b"},
        {"a": "c", "b": "b"},
        {"a": "a", "b": "c", "via": [[0, 10]]},
        {"a": "a", "b": "c", "via": [[0, 15], [10, 15]]},
    ],
}


def key(**changes):
    return parse_key(json.dumps(SQUARE | changes), "7.json")


def test_every_equally_short_route_is_valid_and_slack_admits_more():
    assert {route.points for route in key().routes()} == {((0, 0), (10, 0), (10, 10)), ((0, 0), (0, 10), (10, 10))}
    assert [route.cost for route in key(slack=0.5).routes()] == [20, 20, 30]


def test_mapping_moves_points_and_scales_lengths():
    moved = key(end_zone=[8, 8, 12, 12]).mapped((2, 2), (1, 3))
    assert (moved.nodes["c"], moved.end_zone, moved.reach, moved.size) == ((21, 23), (17, 19, 25, 27), 10, (100, 100))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format 2 is unknown"),
        ({"kind": "essay"}, "not a key"),
        ({"end": "z"}, "no node 'z'"),
        ({"edges": []}, "no route"),
        ({"reach": -1}, "reach"),
        ({"raech": 1}, "raech"),
    ],
)
def test_a_faulty_key_is_refused_by_name(changes, message):
    with pytest.raises(InputError, match=rf"7\.json: .*{message}"):
        key(**changes)


@settings(max_examples=150)
@given(st.sampled_from(list(SQUARE)), st.recursive(st.none() | st.floats() | st.text(), st.lists, max_leaves=4))
def test_any_value_gives_a_key_or_a_clear_error(field, value):
    try:
        assert key(**{field: value}).routes()
    except InputError as error:
        assert str(error).startswith("7.json: ")


@pytest.mark.parametrize("family", WORKSHEETS)
def test_a_key_binds_to_its_own_picture_only_and_can_be_drawn(family):
    puzzle, sibling = make_puzzle(family, 1), make_puzzle(family, 2)
    assert matches(puzzle.key.fingerprint, decode_picture(encode_picture(fit(puzzle.picture, 400), ".jpg", 60)))
    assert not matches(puzzle.key.fingerprint, sibling.picture)
    assert (draw_key(puzzle.picture, puzzle.key) == (0, 170, 60)).all(axis=2).any()


def test_all_280_bundled_keys_load_and_round_trip():
    keys = [load_key(path) for path in BUNDLED.glob("*.json")]
    assert len(keys) == 280
    assert all(each.fingerprint and parse_key(format_key(each)) == each for each in keys)
