"""A checkout works without symbolic links, and the judge's version follows the code that is imported."""

import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

from babygen_eval.scoring.versions import JUDGING_MODULES, judge_version
from tests.command import babygen, environment

ROOT = Path(__file__).resolve().parents[1]
LINKED = ("judges", "tasks")
PRINT_VERSION = "from babygen_eval.scoring.versions import judge_version; print(judge_version())"


@pytest.fixture
def checkout(tmp_path):
    """The package as `git -c core.symlinks=false clone` writes it: each link is a file that holds its target."""
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT / "babygen_eval", copy / "babygen_eval", ignore=shutil.ignore_patterns(*LINKED))
    for name in LINKED:
        shutil.copytree(ROOT / name, copy / name)
        (copy / "babygen_eval" / name).write_text(f"../{name}")
    return copy


def version_in(checkout):
    command, variables = [sys.executable, "-c", PRINT_VERSION], environment(PYTHONPATH=str(checkout))
    return subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True)


def test_the_commands_run(checkout):
    place = {"cwd": checkout, "env": {"PYTHONPATH": str(checkout)}}
    made = babygen("data", "make", "puzzles", "--family", "maze", "--count", 1, **place)
    assert made.returncode == 0, made.stderr
    checked = babygen("data", "check", "puzzles", **place)
    assert checked.returncode == 0, checked.stderr


def test_the_version_is_the_same_until_a_judge_changes(checkout):
    assert version_in(checkout).stdout.strip() == judge_version()
    (checkout / "judges/select/new_rule.py").write_text("LIMIT = 1\n")
    assert version_in(checkout).stdout.strip() not in ("", judge_version())


def test_a_moved_module_stops_the_version_from_being_computed(checkout):
    (checkout / "tasks/io/videos.py").rename(checkout / "tasks/io/clips.py")
    assert "babygen_eval.tasks.io.videos is missing" in version_in(checkout).stderr


@pytest.mark.skipif(not (ROOT / "babygen_eval/judges").is_dir(), reason="the import graph is built through the links")
def test_the_version_covers_the_code_that_the_judges_import():
    graph = grimp.build_graph("babygen_eval", cache_dir=None)
    covered = {module for module in graph.modules if f"{module}.".startswith(tuple(f"{m}." for m in JUDGING_MODULES))}
    imported = {each for module in covered for each in graph.find_modules_directly_imported_by(module)}
    decide_nothing = {
        "babygen_eval.store.rows",
        "babygen_eval.tasks.errors",
        "babygen_eval.tasks.io.dataset",  # What it reads is in each task's key hash.
        "babygen_eval.tasks.io.files",
    }
    assert imported - covered - decide_nothing == set()
