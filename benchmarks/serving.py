"""Compare `babygen serve` under several clients with `Reward` in the calling process: throughput, and scores."""

from babygen_eval.runtime.workers import use_one_thread

use_one_thread()

import base64
import json
import statistics
import subprocess
import sys
import time
import urllib.request
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from babygen_eval import Reward
from babygen_eval.tasks.io.pictures import Picture, decode_picture, encode_picture
from babygen_eval.tasks.procedural import SUITE, Recipe, make_puzzle
from babygen_eval.tasks.simulator import draw_answer, draw_mistake, mistakes_for, repaint
from benchmarks.common import print_table, run

_GROUP = 8  # Outputs for each puzzle, and in each request.


def _outputs(recipe: Recipe) -> list[Picture]:
    """Right answers and near misses in turn, at about 1024 px."""
    puzzle, rng = make_puzzle(*recipe), np.random.default_rng(recipe.seed)
    picture, key = puzzle.picture, puzzle.key
    return [
        repaint(
            draw_mistake(picture, key, rng.choice(mistakes_for(key)), rng) if n % 2 else draw_answer(picture, key, rng),
            rng,
        )
        for n in range(_GROUP)
    ]


def _post(url: str, body: bytes) -> list[float]:
    request = urllib.request.Request(f"{url}/v1/rewards", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as reply:
        return [each["score"] for each in json.load(reply)["rewards"]]


def _rate(work: Callable[[], list[float]]) -> float:
    started = time.perf_counter()
    return len(work()) / (time.perf_counter() - started)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--format", choices=(".png", ".jpg"), default=".png")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--no-strict", action="store_true")
    options = parser.parse_args()

    recipes = [Recipe(family, 0, 3) for family in SUITE]
    groups = [
        [(recipe._asdict(), encode_picture(each, options.format)) for each in _outputs(recipe)] for recipe in recipes
    ]
    items = ([{"task": task, "image": base64.b64encode(file).decode()} for task, file in group] for group in groups)
    bodies = [json.dumps({"items": each}).encode() for each in items]
    tasks, files = zip(*(pair for group in groups for pair in group), strict=True)
    pictures = list(map(decode_picture, files))

    command = [sys.executable, "-m", "babygen_eval", "serve", "--port=0", f"--workers={options.workers}"]
    with (
        subprocess.Popen(command + ["--no-strict"] * options.no_strict, stdout=subprocess.PIPE, text=True) as server,
        Reward(workers=options.workers, strict=not options.no_strict) as reward,
        ThreadPoolExecutor(options.clients) as clients,
    ):
        try:
            assert server.stdout
            post = partial(_post, server.stdout.readline().strip())
            ways: dict[str, Callable[[], list[float]]] = {
                "Reward": lambda: [each.score for each in reward(tasks, pictures)],
                "babygen serve": lambda: [score for scores in clients.map(post, bodies) for score in scores],
            }
            scores = [work() for _ in range(3) for work in ways.values()]  # Also until each worker knows each puzzle.
            rates = [[_rate(work) for work in ways.values()] for _ in range(options.repeats)]
        finally:
            server.terminate()
    medians = [statistics.median(each) for each in zip(*rates, strict=True)]
    rows = [(name, f"{rate:.1f}", f"{rate / medians[0]:.0%}") for name, rate in zip(ways, medians, strict=True)]
    print_table(
        f"{len(pictures)} outputs; the median of {options.repeats} runs", ("", "Images a second", "Share"), rows
    )
    same = all(each == scores[0] for each in scores)
    print("\nThe scores are the same." if same else "\nThe scores differ.")
    return int(not same)


if __name__ == "__main__":
    run(main)
