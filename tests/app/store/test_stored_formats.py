"""What a release has stored must open, whole, in every later one. Never regenerate these folders; add new ones."""

import json
import shutil
from pathlib import Path

import pytest

from babygen_eval.pipeline.score import ScoreSettings, score_outputs
from babygen_eval.report.pictures import row_overlay
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import open_results
from babygen_eval.tasks.io.dataset import load_dataset
from tests.small_run import read_lines

DECISIONS = [("correct", "cv"), ("incorrect", "cv"), ("correct", "human"), ("correct", "cv"), ("correct", "cv")]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "format1")


def decisions(results):
    return [(row.verdict, row.decision.by) for _, _, row in results.rows()]


def test_format_1_opens_with_every_field_and_overlay(folder):
    results = open_results(folder / "results")
    assert decisions(results) == DECISIONS
    for stored, (*place, row) in zip(
        read_lines(folder / "results/model/round1/eval.jsonl"), results.rows(), strict=True
    ):
        assert stored.items() <= row.stored().items()
        assert max(row_overlay(row, results.output_path(*place, row)).shape) == 888
    summary = json.loads((folder / "results/summary.json").read_text())
    assert (
        Summary(results).stored()["models"]["model"]["counts"].items() >= summary["models"]["model"]["counts"].items()
    )


def test_format_1_keys_and_reviews_serve_a_new_scoring(folder):
    settings = ScoreSettings(workers=1, report=False)
    (folder / "results/model/round1/eval.jsonl").unlink()
    scored = score_outputs(folder / "generated", load_dataset(folder / "data"), folder / "results", settings)
    assert (decisions(scored.results), scored.summary.key_sources) == (DECISIONS, {"dataset": 5})
