import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babygen_eval.vlm.replies import NoVerdictError, read_as_authors, read_completion, read_verdict
from tests.loopback import chat_reply


@pytest.mark.parametrize("verdict", [True, False])
@pytest.mark.parametrize(
    "form",
    [
        "Word",
        " word.\n",
        "**Word**",
        '{"match": word}',
        '{"seen": "It says true, or false.", "match": word}',
        '```json\n{"seen": null, "match": word}\n```',
        "<think>True? False?</think>\nWord",
        "True? False?\n</think>\n\nWord",
        '</think>```json\n{"match": word}```',
        '{"seen": "It reads </think>True", "match": word}',
    ],
)
def test_a_plain_verdict_is_read(form, verdict):
    assert read_verdict(form.replace("Word", str(verdict)).replace("word", str(verdict).lower())).match is verdict


@pytest.mark.parametrize(
    "text",
    [
        *("", " \n", "Not true.", "True or False", "True?", "True. No, false.", "Untrue", "yes", "1", '"true"', "```"),
        *('{"match":"false"}', '{"match":"true"}', '{"match": 1}', '{"match": null}', '{"match": tr', "{}"),
        *('{"match": false, "match": true}', '{"match": false} {"match": true}', '[{"match": true}]'),
        *('{"answer": {"match": true}}', 'I would not say {"match": true}', "<think>True", "<think>True</think>"),
        *("True</think>", "</think>", "Hmm.</think>Not true.", "Hmm.</think>False</think>True"),
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_anything_else_is_no_verdict(text):
    with pytest.raises(NoVerdictError):
        read_verdict(text)


@pytest.mark.parametrize("ending", ["length", "content_filter", "error", "tool_calls"])
def test_a_reply_that_did_not_end_by_itself_is_no_verdict(ending):
    body = chat_reply("True")
    body["choices"][0]["finish_reason"] = ending
    with pytest.raises(NoVerdictError, match=ending):
        read_completion(body)


def test_a_refusal_outweighs_the_content():
    body = chat_reply("True")
    body["choices"][0]["message"]["refusal"] = "I cannot help."
    with pytest.raises(NoVerdictError, match="cannot help"):
        read_completion(body)


def test_content_in_parts_is_read_without_the_reasoning():
    parts = [{"type": "reasoning", "text": "True"}, {"type": "text", "text": "False"}]
    assert read_completion(chat_reply(parts)).match is False


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("False, not TRUE", "correct"), ("Construed", "correct"), ("False, I fear", "incorrect"), ("No", "error")],
)
def test_the_authors_rule_looks_for_true_and_then_for_false(text, verdict):
    assert read_as_authors(chat_reply(text)) == verdict


NAMES = st.sampled_from(["choices", "message", "content", "finish_reason", "error", "refusal", "type", "text"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("abc {}", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(VALUES)
def test_a_body_of_any_shape_fails_cleanly(value):
    for body in (value, {"choices": [value]}, {"choices": [{"message": value}]}, chat_reply(value)):
        assert read_as_authors(body) == "error"
        with pytest.raises(NoVerdictError):
            read_completion(json.loads(json.dumps(body)))
