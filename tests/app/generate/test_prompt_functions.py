"""``--prompt-template FILE.py:FUNCTION``."""

import json

import pytest

from babygen_eval.generate.prompts import load_wrapper
from babygen_eval.tasks.io.dataset import load_dataset
from tests.app.generate.conftest import PUZZLES
from tests.app.generate.services import OpenRouter

FIRST, SECOND, THIRD = (words for _, words in PUZZLES)


def function(bench, body, before=""):
    (bench.folder / "words.py").write_text(f"{before}\ndef build(row):\n    {body}\n")
    return "--prompt-template", f"{bench.folder}/words.py:build"


def prompts(service):
    return sorted(each[1] for each in service.billable)


def test_the_function_gets_the_row_and_its_text_is_sent_as_it_is(bench):
    service = bench.serve(OpenRouter())
    option = function(bench, "print('called'); return f\"{row['taskId']} {row['image']} {{prompt}}\\n\"")
    result = bench.generate(*option, "--json")
    assert json.loads(result.out)["runs"][0]["done"] == 3
    assert prompts(service) == [f"{number} images/p{number}.png {{prompt}}\n" for number in (1, 2, 3)]
    assert bench.records()[2].prompt == "2 images/p2.png {prompt}\n"
    assert json.loads((bench.out / "run/run.json").read_text())["prompt"] == "words.py:build"


def test_shards_filters_and_edits_that_change_no_prompt_continue_a_folder(bench):
    service = bench.serve(OpenRouter())
    body = "return ['Odd: ', 'Even: '][row['taskId'] % 2 == 0] + row['generationPrompt']"
    for number, choice in enumerate((["--shard", "1/3"], ["--task", 3], ["--shard", "2/3"], ["--shard", "3/3"])):
        assert bench.generate(*function(bench, body, f"# Edit {number}."), *choice).status == 0
    assert prompts(service) == sorted([f"Odd: {FIRST}", f"Even: {SECOND}", f"Odd: {THIRD}"])
    bench.write_tasks(4)
    assert (bench.generate(*function(bench, body)).status, len(service.billable)) == (0, 4)


def test_a_changed_function_continues_no_folder_even_on_other_tasks(bench):
    service = bench.serve(OpenRouter())
    from_file = "return open(__file__[:-2] + 'txt').read() + row['generationPrompt']"
    (bench.folder / "words.txt").write_text("A: ")
    bench.generate(*function(bench, from_file), "--task", 1)
    (bench.folder / "words.txt").write_text("B: ")
    assert "another prompt (words.py:build" in bench.generate(*function(bench, from_file), "--task", 2).err
    assert bench.generate(*function(bench, "return 'A: ' + row['generationPrompt']"), "--task", 2).status == 0
    assert "another prompt" in bench.generate(*function(bench, "return 'C: ' + row['generationPrompt']")).err
    assert "another prompt" in bench.generate().err
    assert prompts(service) == [f"A: {FIRST}", f"A: {SECOND}"]


@pytest.mark.parametrize(("last", "cause"), [("1 / 0", "raised ZeroDivisionError"), ("None", "not NoneType")])
def test_a_fault_on_a_chosen_task_stops_everything_before_it_begins(bench, last, cause):
    service = bench.serve(OpenRouter())
    option = function(bench, f"return 'Solve it.' if row['taskId'] < 3 else {last}")
    for more in ([], ["--dry-run"], ["--shard", "1/3"]):
        result = bench.generate(*option, *more)
        assert result.status == 2 and "words.py:build, task 3: " in result.err and cause in result.err
    assert (bench.server.seen, bench.out.exists()) == ([], False)
    assert (bench.generate(*option, "--limit", 2).status, prompts(service)) == (0, ["Solve it."] * 2)


def test_a_script_without_its_function_is_not_taken_for_a_template(bench):
    bench.serve(OpenRouter())
    flag, reference = function(bench, "return f'{prompt}'")
    assert "name the function too" in bench.generate(flag, reference.removesuffix(":build")).err


def test_an_encoder_may_cut_only_what_follows_the_tasks_own_words(bench):
    tasks = load_dataset(bench.data).tasks
    function(bench, "return 'Do: ' + (row['generationPrompt'] if row['taskId'] == 1 else 'that') + ', neatly'")
    wrapper = load_wrapper(bench.folder / "words.py:build", tasks, tasks)
    needed = [prompt.text[: prompt.task_end] for prompt in map(wrapper.wrap, tasks[:2])]
    assert needed == [f"Do: {FIRST}", "Do: that, neatly"]
