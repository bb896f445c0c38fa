"""The notebooks and the manual's examples, run on the demo's data."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.command import environment, run_examples

ROOT = Path(__file__).resolve().parents[3]
NOTEBOOKS = {  # What each needs, and what its cells must show.
    "score-and-inspect": (None, ["Accuracy on 18 tasks", "<b>incorrect</b>", "<b>correct</b>", "data:image/jpeg"]),
    "evaluate-a-checkpoint": ("diffusers", ["done=3", "tiny-pix2pix", "puzzle_replaced", "tensor([0., 0.])"]),
    "compare-models": ("matplotlib", ["scripted-expert leads", "accuracy.tex", "data:image/jpeg", "image/png"]),
}


def test_notebooks_are_stored_without_outputs():
    stored = {path.stem: nbformat.read(path, 4) for path in (ROOT / "notebooks").glob("*.ipynb")}
    assert stored.keys() == NOTEBOOKS.keys()
    for notebook in stored.values():
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs(name, beside_demo, tmp_path):
    needed, expected = NOTEBOOKS[name]
    if needed and not find_spec(needed):
        pytest.skip(f"needs {needed}")
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])  # The kernel is plain `python`.
    env = environment(PATH=path, IPYTHONDIR=str(tmp_path))
    env["OMP_NUM_THREADS"] = "1"  # Beside another test, torch's threads spend minutes waiting for each other.
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute(cwd=beside_demo, env=env)
    shown = str([cell.outputs for cell in notebook.cells if cell.cell_type == "code"])
    assert [text for text in expected if text not in shown] == []


def test_the_manuals_examples_run(beside_demo):
    printed = run_examples(ROOT / "docs" / "python-api.md", beside_demo)
    for text in (
        str([1.0] * 18),
        str(["no_mark"] * 4),
        "1.0 1.0 1.0 1.0",
        "18 requests would be sent",
        "scripted-expert leads",
    ):
        assert text in printed
    assert (beside_demo / "overlay.png").is_file()
