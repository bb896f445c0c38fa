"""A command imports only what it needs: the large libraries take longer to import than these commands to run."""

import subprocess
import sys

import pytest

from tests.command import environment

NEVER_NEEDED = {"openai", "flask", "scipy", "skimage", "matplotlib", "onnxruntime", "torch", "ray"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "babygen_eval", *map(str, arguments)]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in modules
    return modules


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["run", "--help"]])
def test_help_imports_no_large_library(arguments):
    assert imported_by(*arguments) & {"numpy", *NEVER_NEEDED} == set()


def test_an_unchanged_scoring_imports_no_judge(run):
    run.score()
    assert imported_by(*run.arguments, "--no-report") & {"babygen_eval.judges.dispatch", *NEVER_NEEDED} == set()
