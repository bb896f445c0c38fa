"""Print, by answer kind, what a torch device takes off the CPU. It needs no data, and uses a GPU if there is one."""

from babygen_eval.runtime.workers import keep_freed_memory, use_one_thread

use_one_thread()

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, get_args

import numpy as np

from babygen_eval.api.images import as_pictures
from babygen_eval.judges.backends import open_backend
from babygen_eval.judges.devices import choose_device
from babygen_eval.judges.evidence import Judged
from babygen_eval.scoring.answers import PreparedTask, prepare_puzzle, prepare_task
from babygen_eval.scoring.batch import judge_batch
from babygen_eval.store.layout import find_rounds
from babygen_eval.tasks import simulator
from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.pictures import resize
from babygen_eval.tasks.kinds import AnswerKind
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.procedural.families import DIFFICULTIES
from benchmarks.accuracy import CASE_SETS, case_dataset
from benchmarks.common import parser_for, print_table, run

torch = import_extra("torch", "gpu")

from torch.utils._pytree import tree_leaves

from babygen_eval.judges.torch_backend.measuring import Measurer
from benchmarks.operations import Operations

BATCH, SIDE = 64, 1024
_RIGHT, _WRONG = 3, 4  # With one unmarked page, the eight outputs for each puzzle.
_LAUNCH = 10e-6  # Seconds of CPU that one operation is taken to cost where there is no GPU to ask.
_UNIT = (0, 1)


def simulated_batch(kind: str, seed: int, size: int = BATCH) -> tuple[list[PreparedTask], Any]:
    """Outputs as a trainer has them: one float tensor, with several samples for each puzzle."""
    outputs = list(islice(_simulated(kind, seed), size))
    pictures = torch.from_numpy(np.stack([resize(picture, SIDE, SIDE) for _, picture in outputs]))
    return [task for task, _ in outputs], pictures.permute(0, 3, 1, 2).contiguous() / 255


def _simulated(kind: str, seed: int) -> Iterator[tuple[PreparedTask, Any]]:
    rng = np.random.default_rng(seed)
    for family in cycle(name for name, family in WORKSHEETS.items() if family.kind == kind):
        puzzle = make_puzzle(family, int(rng.integers(10**6)), int(rng.choice(DIFFICULTIES)))
        picture, key = puzzle.picture, puzzle.key
        drawn = [picture, *(simulator.draw_answer(picture, key, rng) for _ in range(_RIGHT))]
        mistakes = rng.choice(simulator.mistakes_for(key), _WRONG).tolist()
        drawn += [simulator.draw_mistake(picture, key, name, rng) for name in mistakes]
        task = prepare_puzzle(picture, key)
        yield from ((task, simulator.repaint(each, rng)) for each in drawn)


class Trial:
    """Judges batches with ``cpu`` and with one device, and adds up what each took."""

    def __init__(self, device: str) -> None:
        self.device, self.totals = device, defaultdict[str, float](float)
        backend: Any = open_backend(device)  # Its two stages are wrapped while they are timed.
        self._backend = backend
        self.is_gpu = self._backend.measure.device.type != "cpu"

    def add_tensors(self, tasks: list[PreparedTask], images: Any) -> None:
        there = images.to(self._backend.measure.device)
        for _ in range(1 + self.is_gpu):  # Puzzles are prepared and sent once, and a GPU loads its kernels.
            judge_batch(list(zip(tasks, as_pictures(there, _UNIT, keep_tensors=True), strict=True)), self.device)
        judge_batch(list(zip(tasks, as_pictures(images, _UNIT), strict=True)))
        self._compare(tasks, lambda: as_pictures(images, _UNIT), lambda: as_pictures(there, _UNIT, keep_tensors=True))
        self._count(tasks, there)

    def add_files(self, tasks: list[PreparedTask], paths: list[Path]) -> None:
        judge_batch([(tasks[0], paths[0])], self.device)
        self._compare(tasks, lambda: paths, lambda: paths)

    def _compare(
        self, tasks: list[PreparedTask], for_cpu: Callable[[], list[Any]], for_device: Callable[[], list[Any]]
    ) -> None:
        started = time.process_time()
        exact = judge_batch(list(zip(tasks, for_cpu(), strict=True)))
        self.totals["cpu"] += time.process_time() - started

        backend, measure, decide = self._backend, self._backend.measure, self._backend.decide
        backend.measure, backend.decide = self._as_tensor_work(measure), self._counting(decide)
        try:
            started, wall = time.process_time(), time.perf_counter()
            judged = judge_batch(list(zip(tasks, self._as_tensor_work(for_device)(), strict=True)), self.device)
            self._add(left=time.process_time() - started, wall=time.perf_counter() - wall)
        finally:
            backend.measure, backend.decide = measure, decide
        self._add(outputs=len(tasks), same=sum(map(_agree, exact, judged)))

    def _as_tensor_work(self, work: Callable[..., Any]) -> Callable[..., Any]:
        """Neither the arithmetic of torch's CPU device nor waiting for a GPU is time left on the CPU."""

        def excused(*arguments: Any) -> Any:
            started = time.process_time()
            result = work(*arguments)
            if self.is_gpu:
                started = time.process_time()
                torch.accelerator.synchronize()
            self.totals["left"] -= time.process_time() - started
            return result

        return excused

    def _counting(self, decide: Callable[[Any], list[Judged | None]]) -> Callable[[Any], list[Judged | None]]:
        def counted(items: Any) -> list[Judged | None]:
            results = decide(items)
            self.totals["decided"] += sum(map(bool, results))
            return results

        return counted

    def _count(self, tasks: list[PreparedTask], images: Any) -> None:
        """Measuring is counted on the `meta` device, which takes the whole batch as a GPU does and computes nothing."""
        measure, operations = Measurer(torch.device("meta")), Operations()
        with operations:
            pictures = as_pictures(images, _UNIT, keep_tensors=True)
        items = [(task.compiled, each.to("meta")) for task, each in zip(tasks, pictures, strict=True) if task.compiled]
        if items:
            measure(items)
            with operations:
                self.totals["received"] += sum(each.nbytes for each in tree_leaves(measure(items)))
        self._add(batches=1, operations=operations.launched.total(), sent=operations.bytes_sent)
        self.totals["left"] += 0 if self.is_gpu else _LAUNCH * operations.launched.total()

    def _add(self, **amounts: float) -> None:
        for name, amount in amounts.items():
            self.totals[name] += amount

    def row(self) -> dict[str, str]:
        totals, count = self.totals, self.totals["outputs"]
        row = {
            "Outputs": f"{count:.0f}",
            "Decided on the device": f"{totals['decided'] / count:.0%}",
            "As with cpu": f"{totals['same']:.0f}",
            "cpu, ms": f"{1000 * totals['cpu'] / count:.1f}",
            "CPU time left, ms": f"{1000 * totals['left'] / count:.1f} ({totals['left'] / totals['cpu']:.0%})",
        }
        if batches := totals["batches"]:
            received = totals["received"] + (count - totals["decided"]) * 3 * SIDE**2
            row["Operations"] = f"{totals['operations'] / batches:,.0f}"
            row["kB sent"] = f"{totals['sent'] / batches / 1e3:.0f}"
            row["MB received"] = f"{received / batches / 1e6:.1f}"
        if self.is_gpu:
            row["Outputs a second"] = f"{count / totals['wall']:.0f}, against {count / totals['cpu']:.0f} on one core"
        return row


def _agree(ours: Judged, theirs: Judged) -> bool:
    return (ours.judgement.verdict, ours.judgement.reason) == (theirs.judgement.verdict, theirs.judgement.reason)


def _show(title: str, trials: dict[str, Trial]) -> None:
    rows = {kind: trial.row() for kind, trial in trials.items()}
    header = ["Kind", *next(iter(rows.values()))]
    print_table(title, header, [[kind, *row.values()] for kind, row in rows.items()])


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--device", help="by default cuda if there is one, else torch-cpu")
    parser.add_argument("--kind", nargs="+", choices=get_args(AnswerKind), default=get_args(AnswerKind))
    parser.add_argument("--batches", type=int, default=1, help=f"of {BATCH} simulated outputs, for each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", nargs="+", default=(), choices=CASE_SETS, help="also judge these case sets' files")
    options = parser.parse_args()
    device = choose_device(options.device or ("cuda" if torch.cuda.is_available() else "torch-cpu"))
    if device == "cpu":
        raise InputError("--device cpu is what the others are compared with; give a torch device")
    torch.set_num_threads(1)
    keep_freed_memory()

    trials = {kind: Trial(device) for kind in options.kind}
    for (kind, trial), number in product(trials.items(), range(options.batches)):
        trial.add_tensors(*simulated_batch(kind, options.seed + number))
    if options.batches:
        _show(f"Simulated tensors of {SIDE} px in batches of {BATCH}, on {device}", trials)
    for name in options.cases:
        _, folder, derive = CASE_SETS[name]
        trials = {}
        for task, paths in _case_files(options.shared / "cases" / folder, derive):
            if task.key.kind in options.kind:
                trials.setdefault(task.key.kind, Trial(device)).add_files([task] * len(paths), paths)
        _show(f"The files of {name}, on {device}", trials)


def _case_files(folder: Path, derive: bool) -> Iterator[tuple[PreparedTask, list[Path]]]:
    tasks = case_dataset(folder, derive).tasks
    rounds = find_rounds(folder / "generated", tasks)
    for task in tasks:
        if paths := [path for each in rounds for path in each.outputs.get(task.id, [])]:
            yield prepare_task(task, derive), paths


if __name__ == "__main__":
    run(main)
