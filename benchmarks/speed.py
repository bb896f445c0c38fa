"""Print what judging costs, as multiples of the time that merely decoding an output takes on the same machine."""

from babygen_eval.runtime.workers import use_one_thread

use_one_thread()

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.vision.align import Page, align
from babygen_eval.judges.vision.observation import observe
from babygen_eval.scoring.answers import prepare_task
from babygen_eval.store.layout import find_rounds
from babygen_eval.tasks.io.dataset import Task, load_dataset
from babygen_eval.tasks.io.pictures import load_picture
from benchmarks.common import parser_for, print_table

Outputs = dict[Task, list[Path]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    megabytes: float  # Peak, of the largest process.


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


def stages(outputs: Outputs) -> dict[str, Counter[str]]:
    """CPU seconds of each stage, for each answer kind."""
    spent: dict[str, Any] = defaultdict(Counter)
    for task, paths in outputs.items():
        prepared, preparing = timed(prepare_task, task)
        spent[prepared.key.kind]["Prepare"] += preparing
        for path in paths:
            picture, decoding = timed(load_picture, path)
            seen, observing = timed(observe, prepared.sheet, picture)
            _, aligning = timed(lambda sheet, output: align(sheet, Page(sheet, output)), prepared.sheet, picture)
            judgement, judging = timed(prepared.judge, seen)
            _, storing = timed(Evidence.of, seen, judgement)
            seconds = {"Decode": decoding, "Align": aligning, "Warp and ink": observing - aligning}
            spent[prepared.key.kind].update(seconds | {"Judge": judging, "Evidence": storing})
    return spent


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--copies", type=int, default=10, help="of the case set in the large run; 0 skips it")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    cases = options.shared / "cases" / "drawn"
    tasks = load_dataset(cases / "data").tasks
    rounds = find_rounds(cases / "generated", tasks)
    outputs = {task: [path for each in rounds for path in each.outputs.get(task.id, [])] for task in tasks}
    count = sum(map(len, outputs.values()))

    with tempfile.TemporaryDirectory() as scratch:

        def score(generated: Path, out: str, workers: int = 1) -> Usage:
            settings = "--no-report", "--workers", workers, "--device", options.device
            return command("score", generated, "--data", cases / "data", "--out", Path(scratch, out), *settings)

        # Commands come first: a child's peak memory starts from its parent's.
        floor = min(timed(decode_all, outputs)[1] for _ in range(3))
        runs = {"score, from nothing": (1, score(cases / "generated", "small"))}
        runs["score again, unchanged"] = 1, score(cases / "generated", "small")
        for copy in range(options.copies):
            shutil.copytree(rounds[-1].model_folder, Path(scratch, "many", f"copy{copy}"), copy_function=_link)
        for workers in (1, 2) if options.copies else ():
            large = score(Path(scratch, "many"), f"large{workers}", workers)
            runs[f"score {options.copies} copies, {workers} worker(s)"] = options.copies, large
        for folder, _, _ in os.walk(scratch):  # Copies of a read-only folder cannot be removed as they are.
            Path(folder).chmod(0o700)
    helping = min(command("--help").wall for _ in range(5))
    print(f"Decode floor (1x): {1000 * floor / count:.2f} ms an output, on {count} outputs. --help: {helping:.2f} s.")
    rows = [
        [name, copies * count, f"{used.cpu / floor / copies:.1f}x", f"{used.wall:.1f} s", f"{used.megabytes:.0f} MB"]
        for name, (copies, used) in runs.items()
    ]
    baseline = timed(plain_baseline, outputs)[1]
    rows.append(["plain baseline", count, f"{baseline / floor:.1f}x", f"{baseline:.1f} s", "-"])
    print_table("Whole processes", ["Run", "Outputs", "CPU time", "Wall time", "Peak memory"], rows)

    spent = stages(outputs)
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


if __name__ == "__main__":
    main()
