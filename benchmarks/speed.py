"""Print what judging costs, as multiples of the time that merely decoding an output takes on the same machine."""

from babygen_eval.runtime.workers import use_one_thread

use_one_thread()

import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import cv2

from babygen_eval.judges.dispatch import judge_by_probes
from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.vision.observation import Registration
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.scoring.answers import prepare_task
from babygen_eval.store.layout import find_rounds
from babygen_eval.tasks.io.dataset import Task, load_dataset
from babygen_eval.tasks.io.pictures import Picture, load_picture
from benchmarks.common import parser_for, print_table, require_data, run
from benchmarks.simulation import write_outputs

_PUZZLES, _ROUNDS = 77, 7

Outputs = dict[Task, list[Path]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    megabytes: float  # Peak, of the largest process.


@dataclass(frozen=True)
class Workload:
    data: Path
    generated: Path
    tasks: Sequence[Task]
    filter: tuple[str, ...] = ()  # The options that make `score` take only these tasks.


def command(*arguments: object) -> Usage:
    started = time.perf_counter()
    line = [sys.executable, "-m", "babygen_eval", *map(str, arguments)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(line)} ended with status {process.returncode}")
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - started, used.ru_utime + used.ru_stime, megabytes)


def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def decode_all(outputs: Outputs) -> None:
    for paths in outputs.values():
        for path in paths:
            cv2.imread(str(path))


def plain_baseline(outputs: Outputs) -> None:
    """Decode, resize to the puzzle at 512 pixels, and take the CIELAB difference. It aligns and judges nothing."""
    from skimage import color, transform

    for task, paths in outputs.items():
        puzzle = load_picture(task.image)
        shape = [round(side * 512 / max(puzzle.shape)) for side in puzzle.shape[:2]]
        printed = color.rgb2lab(transform.resize(puzzle, shape))
        for path in paths:
            color.deltaE_cie76(printed, color.rgb2lab(transform.resize(load_picture(path), shape)))


def _registered(sheet: Sheet, picture: Picture) -> Registration:
    registration = Registration(sheet, picture)
    _ = registration.first_fit
    return registration


def stages(outputs: Outputs) -> dict[str, Counter[str]]:
    """CPU seconds of each stage, for each answer kind."""
    spent: dict[str, Any] = defaultdict(Counter)
    for task, paths in outputs.items():
        prepared, preparing = timed(prepare_task, task)
        spent[prepared.key.kind]["Prepare"] += preparing
        for path in paths:
            picture, decoding = timed(load_picture, path)
            registration, aligning = timed(_registered, prepared.sheet, picture)
            _, warping = timed(getattr, registration, "first")
            judgement, measuring = timed(judge_by_probes, prepared.compiled, registration.first)
            seen, reading = registration.first, 0.0
            if judgement is None:
                (seen, judgement), reading = timed(prepared.read, registration)
            _, storing = timed(Evidence.of, seen, judgement)
            seconds = {"Decode": decoding, "Align": aligning, "Warp and ink": warping, "Probes": measuring}
            spent[prepared.key.kind].update(seconds | {"Readers": reading, "Evidence": storing})
    return spent


def simulated_workload(data: Path, generated: Path) -> Workload:
    """As many puzzles and outputs as the drawn cases have, with the puzzles spread over the dataset."""
    tasks = load_dataset(data).tasks
    chosen = [tasks[index] for index in sorted({n * len(tasks) // _PUZZLES for n in range(_PUZZLES)})]
    write = partial(write_outputs, model_folder=generated / "simulated", rounds=_ROUNDS)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # Drawing here would count in the peak memory.
        list(pool.map(write, chosen))
    return Workload(data, generated, chosen, ("--task", ",".join(str(task.id) for task in chosen)))


def choose_workload(options: Namespace, scratch: Path) -> Workload:
    if options.data is None and (drawn := options.shared / "cases" / "drawn").is_dir():
        return Workload(drawn / "data", drawn / "generated", load_dataset(drawn / "data").tasks)
    data = require_data(options)
    print(f"The outputs are simulated, on puzzles of {data}.")
    return simulated_workload(data, scratch / "generated")


def show_commands(workload: Workload, outputs: Outputs, floor: float, options: Namespace, scratch: Path) -> None:
    def score(generated: Path, out: str, workers: int = 1) -> Usage:
        settings = "--no-report", "--workers", workers, "--device", options.device, *workload.filter
        return command("score", generated, "--data", workload.data, "--out", scratch / out, *settings)

    runs = {"score, from nothing": (1, score(workload.generated, "small"))}
    runs["score again, unchanged"] = 1, score(workload.generated, "small")
    model_folder = find_rounds(workload.generated, workload.tasks)[-1].model_folder
    for copy in range(options.copies):
        shutil.copytree(model_folder, scratch / "many" / f"copy{copy}", copy_function=_link)
    for folder, _, _ in os.walk(scratch):  # Copies of a read-only folder cannot be removed as they are.
        Path(folder).chmod(0o700)
    for workers in (1, 2) if options.copies else ():
        large = score(scratch / "many", f"large{workers}", workers)
        runs[f"score {options.copies} copies, {workers} worker(s)"] = options.copies, large
    count = sum(map(len, outputs.values()))
    helping = min(command("--help").wall for _ in range(5))
    print(f"Decode floor (1x): {1000 * floor / count:.2f} ms an output, on {count} outputs. --help: {helping:.2f} s.")
    rows = [
        [name, copies * count, f"{used.cpu / floor / copies:.1f}x", f"{used.wall:.1f} s", f"{used.megabytes:.0f} MB"]
        for name, (copies, used) in runs.items()
    ]
    baseline = timed(plain_baseline, outputs)[1]
    rows.append(["plain baseline", count, f"{baseline / floor:.1f}x", f"{baseline:.1f} s", "-"])
    print_table("Whole processes", ["Run", "Outputs", "CPU time", "Wall time", "Peak memory"], rows)


def show_stages(outputs: Outputs, floor: float) -> None:
    spent, count = stages(outputs), sum(map(len, outputs.values()))
    counts = Counter(str(task.kind) for task, paths in outputs.items() for _ in paths) + Counter(all=count)
    spent["all"] = sum(spent.values(), Counter())
    names = list(spent["all"])
    rows = [
        [
            kind,
            counts[kind],
            *(f"{s / counts[kind] / (floor / count):.1f}x" for s in (*map(each.__getitem__, names), each.total())),
        ]
        for kind, each in spent.items()
    ]
    print_table("By stage and answer kind, on the CPU", ["Kind", "Outputs", *names, "Total"], rows)


def _link(source: str, target: str) -> None:
    Path(target).symlink_to(Path(source).resolve())


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--copies", type=int, default=10, help="of the outputs in the large run; 0 skips it")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workload = choose_workload(options, Path(scratch))
        rounds = find_rounds(workload.generated, workload.tasks)
        outputs = {task: [path for each in rounds for path in each.outputs.get(task.id, [])] for task in workload.tasks}
        floor = min(timed(decode_all, outputs)[1] for _ in range(3))
        show_commands(workload, outputs, floor, options, Path(scratch))  # First: a child's peak starts from ours.
        show_stages(outputs, floor)


if __name__ == "__main__":
    run(main)
