"""What the viewer opens, what it serves, and to whom."""

import json
import shutil
import socket
import threading
import time

import pytest
from werkzeug import Client, Response

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import decode_picture
from babygen_eval.view.server import Closable
from tests.app.view.run import MAZES, address, give
from tests.command import babygen

FIRST = MAZES[0]


def test_the_layers_and_the_picture_under_them_have_one_size(run, connect):
    client = connect(run.results)
    row = address(client, "solver", FIRST)
    names = ("aligned", "ink", "expected", "read", "fault")
    assert len({decode_picture(client.get(f"{row}/{name}").data).shape for name in names}) == 1


def test_without_an_answer_image_the_key_is_drawn(run, connect):
    for line in (run.data / "meta_data.jsonl").read_text("utf-8").splitlines():
        (run.data / json.loads(line)["answerImage"]).unlink()
    client = connect(run.results)
    row = address(client, "solver", FIRST)
    answer, solved, puzzle = (client.get(f"{row}/{name}").data for name in ("answer", "output", "puzzle"))
    assert answer == solved != puzzle
    assert "has changed" in client.get(row).json["warnings"][0]


def test_video_is_served_in_ranges(run, connect):
    client = connect(run.results)
    with client.get(address(client, "solver", MAZES[-1]) + "/video", headers={"Range": "bytes=10-99"}) as part:
        assert (part.status_code, part.data) == (206, run.output("solver", MAZES[-1]).read_bytes()[10:100])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_origins_are_refused(run, connect, headers):
    client = connect(run.results)
    row = address(client, "idler", FIRST)
    verdict = {"verdict": "correct", "hash": client.get(row).json["hash"]}
    assert client.get(row + "/output", headers=headers).status_code == 403
    assert client.post(row, json=verdict, headers=headers).status_code == 403
    assert not (run.results / "reviews.jsonl").exists()


def test_a_link_from_elsewhere_and_a_forwarded_port_are_let_in(run, connect):
    client = connect(run.results)
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.get("/api/rows", headers=forwarded).status_code == 200


def test_no_request_names_a_file(run, connect):
    client = connect(run.results)
    row = address(client, "solver", FIRST)
    for path in ("/summary.json", "/static/../app.py", "/static/%2e%2e%2fapp.py", f"{row}/..", f"{row}/video"):
        assert client.get(path).status_code == 404


def test_a_row_cannot_lead_out_of_its_folder(run, connect):
    inside = run.output("solver", MAZES[-1])
    shutil.copy(inside, run.root / "outside.webm")
    rows = run.results / "solver/round1/eval.jsonl"
    rows.write_text(rows.read_text("utf-8").replace(f"images/{inside.name}", "../../../outside.webm"), "utf-8")
    client = connect(run.results)
    assert client.get(address(client, "solver", MAZES[-1]) + "/video").status_code == 404


@pytest.mark.parametrize("scored_from", ["", "solver", "solver/round1"])
def test_moved_folders_are_found_with_options_and_the_report_keeps_its_pictures(run, connect, scored_from):
    root, run.generated = run.generated, run.generated / scored_from
    run.score()
    data, generated = run.data.rename(run.root / "puzzles"), root.rename(run.root / "outputs")
    manifest = (run.results / "manifest.json").read_bytes()
    client = connect(run.results, data, generated)
    assert client.get("/api/status").json["notes"] == []
    assert give(client, "solver", FIRST, "incorrect", "Moved").status_code == 200
    assert client.stop() is None
    report = (run.results / "report.html").read_text("utf-8")
    assert "Moved" in report and report.count("data:image/jpeg") >= 7
    assert (run.results / "manifest.json").read_bytes() == manifest


def test_without_the_outputs_the_evidence_still_shows_and_the_report_is_left_alone(run, connect):
    client = connect(run.results)
    give(client, "solver", FIRST, "incorrect")
    shutil.rmtree(run.generated)
    report, row = (run.results / "report.html").read_bytes(), address(client, "solver", FIRST)
    assert client.get("/api/status").json["notes"] == ["The outputs were not found; pass --generated to see them."]
    assert [client.get(f"{row}/{name}").status_code for name in ("output", "aligned", "ink")] == [404, 200, 200]
    assert give(client, "solver", MAZES[1], "incorrect").status_code == 409
    assert "report.html lacks the new verdicts" in client.stop()
    assert (run.results / "report.html").read_bytes() == report
    assert run.counts("solver")["overridden"] == 1


def test_official_results_open_read_only(official, connect):
    before, client = official.files(), connect(official.results, official.data, official.generated)
    assert client.get("/api/overview").json["models"] == [{"name": "solver", "label": "solver", "accuracy": 0.25}]
    assert client.get(address(client, "solver", FIRST) + "/output").status_code == 200
    assert "official toolkit" in give(client, "solver", FIRST, "incorrect").json["error"]
    assert "official toolkit" in client.post("/api/audit", json={"size": 2}).json["error"]
    client.stop()
    assert official.files() == before


def test_bad_input_is_named(official, connect):
    with pytest.raises(InputError, match="no such folder"):
        connect(official.root / "absent")
    with pytest.raises(InputError, match="holds no <model>"):
        connect(official.data)
    with pytest.raises(InputError, match="needs --data"):
        connect(official.results, generated=official.generated)


def test_stopping_waits_for_the_requests_under_way_and_takes_no_more():
    begun, ended = threading.Event(), threading.Event()

    def slow(environ, start_response):
        begun.set()
        time.sleep(0.2)
        ended.set()
        return Response()(environ, start_response)

    app = Closable(slow)
    threading.Thread(target=Client(app).get).start()
    begun.wait()
    app.close()
    assert ended.is_set() and Client(app).get().status_code == 503


def test_a_port_in_use_is_one_line_and_status_2(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = babygen("view", run.results, "--no-open", "--port", port)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: --port {port}: ") and done.stderr.count("\n") == 1
