"""Print how often the judges agree with known verdicts, with real and synthetic outputs kept apart."""

from babygen_eval.runtime.workers import use_one_thread

use_one_thread()

import tempfile
from dataclasses import replace
from pathlib import Path

from babygen_eval.pipeline.score import ScoreSettings, score_outputs
from babygen_eval.tasks.io.dataset import Dataset, load_dataset
from babygen_eval.tasks.io.files import read_rows
from benchmarks import simulation
from benchmarks.cases import Case, list_misjudged, show
from benchmarks.common import run

# Title, folder under cases/, and whether keys are derived. The others are judged without their answer images.
CASE_SETS = {
    "nanobanana": ("Real: NanoBanana-Pro on this benchmark, bundled keys", "nanobanana", False),
    "peers": ("Real: other generators on other benchmarks, derived keys", "peers", True),
    "wild": ("Real: more generators on other benchmarks, derived keys", "wild", True),
    "drawn": ("Synthetic: drawn cases, bundled keys", "drawn", False),
    "drawn-derived": ("Synthetic: drawn cases, derived keys", "drawn", True),
    "pens": ("Synthetic: other pens, hands and captions, bundled keys", "pens", False),
    "damaged": ("Synthetic: damaged pages, junk and erased options, bundled keys", "damaged", False),
}


def case_dataset(folder: Path, derive: bool) -> Dataset:
    """A set without data of its own answers some of the benchmark's puzzles."""
    dataset = load_dataset(folder / "data" if (folder / "data").is_dir() else folder.parents[1] / "babyvision-gen")
    if derive:
        return dataset
    return replace(dataset, tasks=tuple(replace(task, answer_image=None) for task in dataset.tasks))


def judge_case_set(folder: Path, derive: bool, workers: int) -> list[Case]:
    dataset = case_dataset(folder, derive)
    with tempfile.TemporaryDirectory() as out:
        settings = ScoreSettings(derive_keys=derive, workers=workers, report=False)
        models = score_outputs(folder / "generated", dataset, Path(out), settings).results.models
    cases = []
    for _, case in read_rows(folder / "expected.jsonl"):
        row = models[case["model"]][case["round"]][case["taskId"]]
        name = f"{case['round']}/{case['taskId']}"
        labels = case["expect"], case.get("or")
        cases.append(Case(name, folder.name, str(row.kind), row.verdict, row.decision.reason, *labels))
    return cases


def main() -> None:
    options = simulation.parse_options(__doc__, [*CASE_SETS, *simulation.SETS])
    for name in options.only:
        if name in simulation.SETS:
            simulation.show_set(name, options)
            continue
        title, folder, derive = CASE_SETS[name]
        if not (path := options.shared / "cases" / folder).is_dir():
            print(f"There is no {path}, so {name} is left out.")
            continue
        show(title, cases := judge_case_set(path, derive, options.workers))
        if options.list:
            list_misjudged(cases)


if __name__ == "__main__":
    run(main)
