"""`babygen serve` in a process of its own, called over loopback."""

import base64
import http.client
import json
import pickle
import runpy
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np
import psutil
import pytest
from PIL import Image

from babygen_eval import Reward, load_dataset, make_puzzle
from babygen_eval.tasks.io.pictures import decode_picture, encode_picture, load_picture
from babygen_eval.tasks.procedural import FAMILIES, write_dataset
from babygen_eval.tasks.simulator import answer_image, play_trick
from tests.command import BABYGEN, babygen, environment

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
MAZE = {"family": "maze", "seed": 7, "difficulty": 3}
FIELDS = ("verdict", "reason", "explanation", "score", "answer_score", "print_score", "mark_score")


@contextmanager
def serving(*arguments, **variables):
    command, env = [*BABYGEN, "serve", "--port", "0", *map(str, arguments)], environment(**variables)
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            with httpx2.Client(base_url=process.stdout.readline().strip(), timeout=120, trust_env=False) as client:
                client.process, client.url = psutil.Process(process.pid), str(client.base_url).rstrip("/")
                yield client
                children = client.process.children()
        finally:
            process.terminate()
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(children, 1)[1])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    dataset = write_dataset(tmp_path_factory.mktemp("served") / "data", 3, families=["find_shadow"])
    dataset.tasks[2].image.write_bytes(b"damaged")
    return dataset


@pytest.fixture(scope="module")
def server(data):
    with serving("--data", data.source, "--workers", 2) as client:
        yield client


@pytest.fixture(scope="module")
def maze():
    puzzle = make_puzzle(**MAZE)
    drawn = puzzle.picture, puzzle.key, puzzle.prompt
    return puzzle, answer_image(*drawn), play_trick(*drawn, "other_pen", None)


def item(task, picture, suffix=".png"):
    return {"task": task, "image": base64.b64encode(encode_picture(picture, suffix)).decode()}


def rewards(client, items, **options):
    reply = client.post("/v1/rewards", json={"items": items}, **options)
    assert reply.status_code == 200, reply.text
    return reply.json()["rewards"]


def test_ids_and_recipes_get_the_scores_of_a_strict_reward(server, data, maze):
    (puzzle, right, blue), tasks = maze, load_dataset(data.source).tasks[:2]
    names = [MAZE, 100001, MAZE, "100002", MAZE]
    pictures = [right, load_picture(tasks[0].answer_image), blue, load_picture(tasks[1].image), puzzle.picture]
    served = rewards(server, list(map(item, names, pictures)))
    assert served == [
        {name: getattr(each, name) for name in FIELDS} for each in Reward(tasks, strict=True)(names, pictures)
    ]
    assert [each["score"] for each in served] == [1, 1, 0.8, 0, 0]
    assert server.get("/health").status_code == 200 and rewards(server, []) == []


def test_a_bad_image_or_puzzle_is_one_error_entry(server, maze):
    good = item(MAZE, maze[1], ".webp")
    as_url = good | {"image": "data:image/jpeg;base64," + item(MAZE, maze[1], ".jpg")["image"]}
    cut, pickled = item(MAZE, maze[1])["image"][:4000], base64.b64encode(pickle.dumps(maze[1])).decode()
    bad = [good | {"image": image} for image in ("", "x", "é", None, [1], cut, pickled)]
    served = rewards(server, [good, *bad, good | {"task": 100003}, as_url])
    assert [each["reason"] for each in served] == ["match", *["unreadable_output"] * 7, "unreadable_puzzle", "match"]
    assert {(each["verdict"], each["score"]) for each in served[1:-1]} == {("error", 0)}


def test_a_trainer_gets_the_puzzles(server, data, maze):
    made, stored = server.post("/v1/puzzles", json={"items": [{"task": MAZE}, {"task": 100001}]}).json()["puzzles"]
    assert np.array_equal(decode_picture(base64.b64decode(made["image"])), maze[0].picture)
    assert (made["prompt"], made["subtype"], stored["prompt"]) == (maze[0].prompt, "Maze", data.tasks[0].prompt)
    listed = server.get("/v1/tasks").json()
    assert listed["ids"] == [100001, 100002, 100003] and [each["family"] for each in listed["families"]] == [*FAMILIES]


def test_a_bad_request_is_refused_with_its_cause(server):
    def asking(task):
        return json.dumps({"items": [{"task": MAZE, "image": ""}, {"task": task, "image": ""}]})

    for body, status, cause in (
        (pickle.dumps({"items": []}), 400, "not JSON"),
        ("[" * 100_000, 400, "not JSON"),
        ("[]", 400, '"items"'),
        ('{"items": [{"task": 1}]}', 400, 'items[0] must be an object with "task" and "image"'),
        (asking(445), 400, "items[1].task: there is no task 445"),
        (asking(None), 400, "an id, or a recipe"),
        (asking({"family": "sudoku", "seed": 1}), 400, "no puzzle family 'sudoku'"),
        (asking({"family": "maze"}), 400, "seed must be a whole number"),
        (asking(MAZE | {"difficulty": 9}), 400, "1 to 5"),
        (asking(MAZE | {"level": 1}), 400, "no 'level'"),
        (json.dumps({"items": [{}] * 513}), 413, "limit of 512"),
    ):
        reply = server.post("/v1/rewards", content=body)
        assert reply.status_code == status and cause in reply.json()["error"]
    for headers in ({"Origin": "http://example.org"}, {"Host": "example.org"}):
        assert server.post("/v1/rewards", json={"items": []}, headers=headers).status_code == 403
    connection = http.client.HTTPConnection(server.base_url.host, server.base_url.port, timeout=10)
    connection.request("POST", "/v1/rewards", headers={"Content-Length": str(2**30)})
    assert connection.getresponse().status == 413  # Before any of the body is sent.
    connection.close()


def test_no_request_is_lost_when_a_worker_is_killed(server, maze):
    def workers():
        return [each for each in server.process.children() if "spawn_main" in " ".join(each.cmdline())]

    items, before = [item(MAZE, maze[1]), item(MAZE, maze[2])] * 2, workers()
    with ThreadPoolExecutor(8) as clients:
        replies = clients.map(lambda _: [each["score"] for each in rewards(server, items)], range(10))
        first = next(replies)
        before[0].kill()
        assert [first, *replies] == [[1, 0.8] * 2] * 10
    assert len(before) == len(workers()) == 2 and before[0] not in workers()


def test_a_token_is_required_once_it_is_set_and_strictness_can_be_dropped(maze, monkeypatch):
    with serving("--workers", 1, "--no-strict", BABYGEN_SERVE_TOKEN="open-sesame") as server:
        for headers in ({}, {"Authorization": "Bearer open-sesamE"}):
            assert server.post("/v1/rewards", json={"items": []}, headers=headers).status_code == 401
        assert server.get("/health").status_code == 200
        monkeypatch.setenv("BABYGEN_SERVE_TOKEN", "open-sesame")
        reward = runpy.run_path(EXAMPLES / "babygen_client.py")["babygen_reward"](server.url)
        assert reward([Image.fromarray(maze[2])], [""], [{"task": MAZE}]) == ([1], {"reasons": ["match"]})
        with pytest.raises(RuntimeError, match="the server has no --data"):
            reward([Image.fromarray(maze[2])], [""], [{"task": 445}])


def test_it_does_not_start_on_an_open_host_without_a_token_or_on_a_port_in_use():
    refused = babygen("serve", "--host", "0.0.0.0")
    assert (refused.returncode, refused.stdout) == (2, "") and "BABYGEN_SERVE_TOKEN" in refused.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = babygen("serve", "--port", taken.getsockname()[1])
    assert refused.returncode == 2 and "in use" in refused.stderr


def test_the_example_samples_from_a_tiny_pipeline_and_its_client_needs_nothing_of_ours(
    server, maze, tmp_path, monkeypatch, capsys
):
    pytest.importorskip("diffusers")
    import torch

    from tests.app.generate import tiny

    tiny.pix2pix().save_pretrained(tmp_path / "tiny")
    monkeypatch.syspath_prepend(EXAMPLES)
    arguments = f"--url {server.url} --rounds 2 --group 2 --size 32 --steps 2".split()
    monkeypatch.setattr(sys, "argv", ["sampling_loop.py", str(tmp_path / "tiny"), *arguments])
    reward = runpy.run_path(EXAMPLES / "sampling_loop.py")["reward"]
    assert capsys.readouterr().out.count("rewards [0.0, 0.0], advantages [0.0, 0.0]") == 2  # It draws noise.
    batch = torch.from_numpy(np.stack(maze[1:])).permute(0, 3, 1, 2).bfloat16() / 255
    assert reward(batch, [""] * 2, [{"task": MAZE}] * 2)[0] == [1, 0.8]
    assert not any("babygen_eval" in file.read_text("utf-8") for file in EXAMPLES.glob("*.py"))
