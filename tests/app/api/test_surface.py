"""The public names and signatures are a promise. A change here that is not an addition breaks users' code."""

import dataclasses
import inspect
import pkgutil
import subprocess
import sys

import pytest

import babygen_eval
from babygen_eval.api.results import ResultRow
from babygen_eval.generate.status import RunSummary
from babygen_eval.tasks.io.dataset import Dataset, Task
from babygen_eval.tasks.procedural import Puzzle
from tests.command import environment

SIGNATURES = {
    "load_dataset": "(source=None, *, key_dir=None)",
    "make_puzzle": "(family, *, seed, difficulty=2)",
    "judge": "(task, output, *, keys='auto', value_range=(0, 1), device='cpu')",
    "Reward": "(tasks=(), *, keys='auto', value_range=(0, 1), cache_size=32, device='cpu', strict=False, workers=1)",
    "Reward.close": "(self)",
    "Reward.__call__": "(self, tasks, images)",
    "generate_outputs": "(model, data=None, *, out, name=None, rounds=3, task=None, subtype=None, limit=None, "
    "sample=None, seed=0, options=None, size=None, base_url=None, device='auto', dtype='auto', "
    "lora=None, transformer=None, with_lora=None, quantize=None, device_map=None, dry_run=False)",
    "score_outputs": "(generated, data=None, *, out, keys='auto', key_dir=None, only_model=None, name=None, "
    "task=None, "
    "subtype=None, limit=None, sample=None, workers=1, device='auto', report=True, overwrite=False, prune=False, "
    "vlm=None, vlm_url=None, vlm_mode=None, vlm_rubric=None, vlm_protocol=None, vlm_max_tokens=None, lpips=False, "
    "lpips_net=None, lpips_weights=None)",
    "open_results": "(folder, *, generated=None)",
    "compare": "(results, *, data=None, out=None, published=False, baseline=None)",
    "Results.rows": "(self, *, model=None, round=None, task=None, subtype=None, verdict=None, reason=None)",
    "Judgement.overlay": "(self)",
}
FIELDS = {
    babygen_eval.Judgement: "verdict reason explanation score answer_score print_score mark_score",
    ResultRow: "model round task_id type subtype decided_by output lpips_repaint lpips_piece",
    Dataset: "tasks",
    Task: "id type subtype prompt kind image",
    Puzzle: "picture prompt type subtype",
    RunSummary: "name done refused failed to_request to_collect",
}


def in_new_process(code):
    done = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_public_names():
    assert set(babygen_eval.__all__) == {name.partition(".")[0] for name in SIGNATURES} | {"InputError"}
    assert set(dir(babygen_eval)) == {*babygen_eval.__all__, "__version__"}
    assert all(getattr(babygen_eval, name).__doc__ for name in babygen_eval.__all__)
    assert not hasattr(babygen_eval, "evaluate")


@pytest.mark.parametrize(("name", "promised"), SIGNATURES.items())
def test_signatures(name, promised):
    found = babygen_eval
    for part in name.split("."):
        found = getattr(found, part)
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(found).parameters.values()]
    assert str(inspect.Signature(parameters)) == promised


@pytest.mark.parametrize(("kind", "promised"), FIELDS.items())
def test_fields_of_returned_values(kind, promised):
    assert set(promised.split()) <= {field.name for field in dataclasses.fields(kind)}


def test_no_sub_module_can_replace_a_name():
    assert not {module.name for module in pkgutil.iter_modules(babygen_eval.__path__)} & set(babygen_eval.__all__)


def test_importing_the_package_imports_nothing_else():
    code = "import sys, typing, importlib; old = set(sys.modules); import babygen_eval; print(set(sys.modules) - old)"
    assert in_new_process(code) == "{'babygen_eval'}"


def test_no_name_and_no_array_imports_torch():
    code = """
import sys
from babygen_eval import *
puzzle = make_puzzle("find_shadow", seed=0)
print(Reward()(puzzle, [puzzle.picture / 255])[0].reason, "torch" in sys.modules)
"""
    assert in_new_process(code) == "no_mark False"
