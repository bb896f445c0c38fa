import json
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from babygen_eval.runtime.shards import Shard
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import open_results
from babygen_eval.store.reviews import Review, record_review
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskFilter, load_dataset
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import encode_picture, load_picture
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.kinds import ANSWER_KINDS
from babygen_eval.tasks.simulator import reference_answer
from babygen_eval.vlm import rubrics
from babygen_eval.vlm.cache import CACHE_NAME
from babygen_eval.vlm.prompts import build_prompt
from babygen_eval.vlm.settings import Setup
from tests.app.vlm.bench import AMBIGUOUS, CV, FIRST, MISSING, PRESENT, SECOND, pictures_in, says
from tests.loopback import Loopback

ACCEPTED = CV | dict.fromkeys(AMBIGUOUS, "correct")


def test_the_vlm_sees_the_puzzle_the_answer_and_the_output(bench, agreeable):
    bench.score(agreeable)
    for seen in agreeable.posts:
        task = bench.task(bench.shown(seen)[1])
        puzzle, answer, _ = pictures_in(seen)
        assert np.array_equal(puzzle, load_picture(task.image))
        assert np.array_equal(answer, load_picture(task.answer_image))
        words = seen.json["messages"][0]["content"][-1]["text"]
        assert task.prompt in words
        assert "is a choice" in words
        assert (seen.json["temperature"], seen.json["response_format"]["type"]) == (0, "json_schema")
    decision = bench.rows()["painter", SECOND].decision
    assert (decision.by, decision.source, decision.explanation) == ("vlm", "eye", "Both ring B.")


def test_each_kind_has_a_rubric_of_its_own():
    assert len({rubrics.rubric(kind, "") for kind in (*ANSWER_KINDS, None)}) == len(ANSWER_KINDS) + 1


def test_without_an_answer_image_the_key_is_drawn(bench, agreeable):
    task = bench.task(SECOND)
    task.answer_image.unlink()
    bench.score(agreeable, filter=TaskFilter([str(SECOND)]))
    (seen,) = agreeable.posts
    assert np.array_equal(pictures_in(seen)[1], reference_answer(load_picture(task.image), load_key(task.key_file)))


def test_an_audit_changes_no_verdict_and_reports_agreement(bench):
    accepted = {("right", FIRST), ("painter", SECOND)}
    with Loopback(lambda seen: says(str(bench.shown(seen) in accepted))) as server:
        bench.score(server, "audit")
    assert Counter(map(bench.shown, server.posts)) == Counter(PRESENT)
    assert bench.verdicts() == CV
    assert {row.decision.by for row in bench.rows().values()} == {"cv"}
    found = bench.summary()["vlm"]["comparison"]
    assert (found["compared"], found["agreed"], found["only_cv_accepts"], found["only_vlm_accepts"]) == (3, 2, 1, 0)
    assert found["kappa"] == pytest.approx(0.4)  # (2/3 - 4/9) / (1 - 4/9)
    assert found["undecided_by_cv"] == {"correct": 1, "incorrect": 1}
    assert [(each["model"], each["taskId"], each["vlm"]) for each in found["disagreements"]] == [
        ("right", SECOND, "incorrect")
    ]
    assert {model: each["agreement"] for model, each in found["by_model"].items()} == {"right": 0.5, "idle": 1}
    assert found["by_kind"]["select"]["compared"] == 3
    text = (bench.out / "summary.txt").read_text(encoding="utf-8")
    assert all(part in text for part in ("66.7% of 3", "kappa 0.40", f"right/round1 task {SECOND}", "mode audit"))
    assert Summary(open_results(bench.out)).vlm == bench.summary()["vlm"]


def test_only_lets_the_vlm_decide_all_but_missing_outputs(bench, agreeable):
    bench.score(agreeable, "only")
    assert len(agreeable.posts) == len(PRESENT)
    assert bench.verdicts() == dict.fromkeys(PRESENT, "correct") | {MISSING: "incorrect"}
    assert {place for place, row in bench.rows().items() if row.decision.by == "vlm"} == PRESENT


def test_only_needs_an_answer_image_but_no_key(bench, agreeable):
    first, second = bench.dataset.tasks
    shutil.copy(first.image, first.answer_image)  # Nothing is marked, so no key follows from it.
    second.answer_image.unlink()
    bench.score(agreeable, "only", derive_keys=True, models=["right"])
    rows = bench.rows()
    assert [rows["right", task].opinions[0].reason for task in (FIRST, SECOND)] == ["no_key", "no_key"]
    assert [rows["right", task].verdict for task in (FIRST, SECOND)] == ["correct", "error"]
    assert len(agreeable.posts) == 1
    bench.score(derive_keys=True, models=["right"])
    row = bench.rows()["right", FIRST]
    assert (row.verdict, row.opinion("vlm").verdict) == ("error", "correct")


@pytest.mark.parametrize("has_key", [True, False])
def test_a_video_is_shown_by_its_answer_frame_and_cached(bench, agreeable, has_key):
    task, path = bench.task(FIRST), bench.output("right", FIRST)
    puzzle, answer = Image.open(task.image).convert("RGB"), Image.fromarray(load_picture(path))
    path.unlink()
    puzzle.save(path.with_suffix(".gif"), save_all=True, append_images=[answer], duration=[500, 1500])
    shutil.copy(task.image, task.answer_image)
    for _ in range(2):
        bench.score(agreeable, "only", derive_keys=not has_key, models=["right"], filter=TaskFilter([str(FIRST)]))
    (seen,) = agreeable.posts
    shown = pictures_in(seen)[2].astype(int)
    assert np.abs(shown - answer).mean() < np.abs(shown - puzzle).mean()
    assert (bench.rows()["right", FIRST].opinions[0].reason == "no_key") != has_key


def test_an_unreadable_output_is_not_sent(bench, agreeable):
    bench.output("right", FIRST).write_bytes(b"not a picture")
    bench.score(agreeable, "only", models=["right"])
    assert len(agreeable.posts) == 1
    assert bench.rows()["right", FIRST].decision.reason == "unreadable_output"


def test_each_scoring_gives_what_it_would_give_alone(bench, agreeable):
    bench.score(agreeable, "only")
    for mode, expected in (("ambiguous", ACCEPTED), ("audit", CV), ("ambiguous", ACCEPTED)):
        bench.score(agreeable, mode)
        assert bench.verdicts() == expected
    assert len(agreeable.posts) == len(PRESENT)
    with Loopback(lambda _: says("Perhaps.")) as other:
        bench.score(other, model="other")
    assert bench.verdicts() == CV
    bench.score()
    assert bench.verdicts() == CV
    assert (bench.summary()["vlm"], bench.summary()["vlm_judges"]) == (None, [])
    kept = [(each.source, each.verdict, each.binding) for each in bench.rows()["painter", SECOND].opinions[1:]]
    assert kept == [("other", "error", False), ("eye", "correct", False)]


def test_rows_outside_a_scoring_keep_their_vlm_and_it_is_named(bench, agreeable):
    bench.score(agreeable)
    bench.score(models=["right"])
    assert bench.verdicts() == ACCEPTED
    assert "decided by the VLM eye" in (bench.out / "summary.txt").read_text(encoding="utf-8")


def test_a_persons_verdict_wins_and_is_not_sent_as_ambiguous(bench, agreeable):
    place = ("painter", SECOND)
    record_review(bench.out, Review(task_id=SECOND, output_hash=bench.rows()[place].output_hash, verdict="incorrect"))
    bench.score(agreeable)
    assert [bench.shown(seen) for seen in agreeable.posts] == [("painter", FIRST)]
    bench.score(agreeable, "only")
    row = bench.rows()[place]
    assert (row.verdict, [each.by for each in row.opinions]) == ("incorrect", ["cv", "vlm", "human"])


def test_the_cache_is_by_pictures_model_and_rubric(bench, agreeable, monkeypatch):
    def requests(**settings):
        return bench.score(agreeable, "audit", models=["right"], **settings).summary.vlm["requests"]

    def touch(path):
        picture = load_picture(path).copy()
        picture[0, 0] = 200
        write_atomically(path, encode_picture(picture))

    shutil.copytree(bench.output("right", SECOND).parents[1], bench.output("right", SECOND, "round2").parents[1])
    assert (requests(), requests(), requests(model="other"), requests()) == (2, 0, 2, 0)
    for path in (bench.output("right", SECOND), bench.task(FIRST).answer_image, bench.task(FIRST).image):
        touch(path)
        assert requests() == 1
    monkeypatch.setattr(rubrics, "_ALWAYS", "Be strict.")
    assert requests() == 3
    assert len(agreeable.posts) == 10


def test_a_new_output_inherits_no_opinion(bench, agreeable):
    bench.score(agreeable)
    shutil.copy(bench.task(SECOND).image, bench.output("painter", SECOND))
    bench.score()
    assert bench.rows()["painter", SECOND].opinion("vlm") is None


def test_a_torn_cache_costs_one_request_and_a_newer_one_is_refused(bench, agreeable):
    bench.score(agreeable)
    cache = bench.out / CACHE_NAME
    cache.write_bytes(cache.read_bytes()[:-30])
    assert [bench.score(agreeable).summary.vlm["requests"] for _ in range(2)] == [1, 0]
    assert bench.verdicts() == ACCEPTED
    cache.write_text(json.dumps({"formatVersion": 99}))
    with pytest.raises(InputError, match="newer babygen-eval"):
        bench.score(agreeable)


def test_shards_share_the_work_and_the_cache(bench, agreeable):
    for share in ("1/2", "2/2"):
        bench.score(agreeable, shard=Shard.parse(share))
    assert bench.verdicts() == ACCEPTED
    bench.score(agreeable)
    assert Counter(map(bench.shown, agreeable.posts)) == Counter(AMBIGUOUS)


def test_the_vlm_is_told_where_a_longer_route_is_right(shared):
    tasks = {task.id: task for task in load_dataset(shared / "babyvision-gen").tasks}
    assert rubrics.ANY_ROUTE in build_prompt(tasks[1306], "bundled", Setup()).rubric
    assert rubrics.ANY_ROUTE not in build_prompt(tasks[8326], "bundled", Setup()).rubric
