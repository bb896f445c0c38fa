"""A seed is on record exactly where it was sent."""

import json

import pytest

from tests.app.generate.services import Fal, Omni, OpenAI, OpenRouter


def stored_seed(bench, name="run"):
    return json.loads((bench.out / name / "run.json").read_text())["seed"]


@pytest.mark.parametrize("kind", [OpenRouter, OpenAI, Omni])
def test_a_seed_that_is_never_sent_is_not_recorded_and_may_change(bench, kind):
    service = bench.serve(kind())
    assert bench.generate("--limit", 1, "--seed", 5).status == 0
    assert stored_seed(bench) is bench.records()[1].seed is None and b"seed" not in service.billable[0][2].body
    assert (bench.generate("--limit", 2, "--seed", 6).status, len(service.billable), stored_seed(bench)) == (0, 2, None)


def test_an_older_run_file_with_a_seed_that_was_never_sent_continues_under_any(bench):
    bench.serve(OpenRouter())
    bench.generate("--limit", 1)
    path = bench.out / "run/run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"seed": 5}))
    assert bench.generate("--dry-run").status == bench.generate("--seed", 6).status == 0
    assert (bench.states(), stored_seed(bench)) == (["done"] * 3, None)


def test_a_seed_that_is_sent_is_recorded_and_binds_the_name(bench):
    bench.serve(OpenRouter("404"))  # A mistyped start leaves records with no seed behind.
    assert bench.generate("--task", 3).status == 2
    bench.serve(Fal())
    assert (bench.generate("--limit", 1, "--seed", 5).status, stored_seed(bench)) == (0, 5)
    assert "seed was 5, not 6" in bench.generate("--seed", 6).err
    for path in bench.round().glob("*.jsonl"):
        path.unlink()
    assert "seed was 5, not 6" in bench.generate("--seed", 6).err


def test_a_users_function_has_a_seed_if_it_takes_one(bench):
    file = bench.folder / "mine.py"
    file.write_text(
        "def plain(image, prompt):\n    return image\n\ndef seeded(image, prompt, seed):\n    return image\n"
    )
    for name, seed in (("plain", None), ("seeded", 5)):
        assert bench.generate("--seed", 5, model=f"python:{file}:{name}", name=name).status == 0
        assert stored_seed(bench, name) == seed


def test_a_server_of_ones_own_gets_each_tasks_seed_where_an_option_asks(bench):
    seeds = {}
    for service, option, read in [
        (OpenRouter(), "extra_body.seed={seed}", lambda seen: seen.json["extra_body"]["seed"]),
        (OpenAI(), "noise_seed={seed}", lambda seen: int(OpenAI.form(seen)["noise_seed"])),
    ]:
        bench.serve(service)
        more = "--option", option, "--concurrency", 1
        assert bench.generate(*more, "--seed", 5, name=option[:5]).status == 0
        seeds[option] = [read(seen) for _, _, seen in service.billable]
        assert seeds[option] == [record.seed for record in bench.records(option[:5]).values()]
        assert stored_seed(bench, option[:5]) == 5 and "seed was 5" in bench.generate(*more, name=option[:5]).err
    first, second = seeds.values()
    assert first == second and len(set(first)) == 3
