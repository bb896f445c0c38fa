"""The page in headless Chromium, against ``babygen view`` in a process of its own."""

import json
import signal

from babygen_eval.store.reviews import read_reviews
from tests.app.view.pages import leaderboard_row, press
from tests.app.view.run import DOUBTED, MAZES, eventually


def test_cells_and_filters_lead_to_outputs(doubtful, serve, page, expect):
    page.goto(serve(doubtful.results).url)
    expect(leaderboard_row(page, "solver")).to_have_text(["solver", "1", "50.00%", "100.00%", "2", "2", "0", "0"])
    page.locator(".heat tr", has_text="Maze").get_by_role("link", name="50.0%").click()
    expect(page.locator(".card")).to_have_count(4)
    page.select_option("[name=verdict]", "ambiguous")
    expect(page.locator(".card")).to_have_count(2)
    page.reload()
    expect(page.locator(".card .verdict")).to_have_text(["ambiguous"] * 2)
    for field, value, count in (("reason", "missing_output", 1), ("round", "round1", 8), ("only", "disagree", 1)):
        page.get_by_role("link", name="Clear").click()
        expect(page.get_by_role("link", name="Clear")).to_have_count(0)
        page.select_option(f"[name={field}]", value)
        expect(page.locator("select.set")).to_have_count(1)
        expect(page.locator(".card")).to_have_count(count)
    page.locator(".card").click()
    expect(page.get_by_label("Verdict", exact=True)).to_contain_text("VLM: correct Looks right.")
    press(page, "t")
    expect(page.locator("main h2")).to_have_text(["idler 0 of 1 correct", "solver 1 of 1 correct"])


def test_layers_zoom_and_video(run, serve, page, expect):
    page.goto(serve(run.results).url + "#/output?model=solver")
    page.wait_for_function("() => document.images.length == 7 && [...document.images].every((i) => i.naturalWidth)")
    press(page, "1", "+")
    expect(page.locator("img.ink")).to_be_hidden()
    for name in ("Puzzle", "Output", "Overlay"):
        expect(page.get_by_alt_text(name)).to_have_css("transform", "matrix(1.5, 0, 0, 1.5, 0, 0)")
    press(page, "j", "ArrowRight", "j")
    expect(page.locator("img.ink")).to_be_hidden()
    expect(page.locator("img.fault")).to_be_visible()

    judged = run.stored("solver", MAZES[-1])["evidence"]["video"]["time"]
    assert judged >= 1  # The route appears after a second.
    stands_there = (
        "([video, time]) => video.paused && video.readyState >= 2 && Math.abs(video.currentTime - time) < 0.01"
    )
    video = page.wait_for_selector("video")
    page.wait_for_function(stands_there, arg=[video, judged])
    video.evaluate("(video) => { video.currentTime = 0; }")
    press(page, "p")
    page.wait_for_function("(video) => video.currentTime > 0.1", arg=video)
    press(page, "f")
    page.wait_for_function(stands_there, arg=[video, judged])
    page.wait_for_function("() => document.querySelector('.strip img').naturalWidth")


def test_overruling_by_keyboard_changes_the_summary_and_survives_a_rescore(doubtful, serve, page, expect):
    viewer = serve(doubtful.results)
    page.goto(viewer.url)
    press(page, "q", "n")
    page.keyboard.type("a clear exit")  # Its letters are keys too.
    press(page, "Enter", "x")
    expect(page.locator("h1")).to_have_text(f"Task {DOUBTED[1]}")
    press(page, "x", "u")
    expect(page.locator(".decision .verdict")).to_have_text("ambiguous")
    press(page, "c", "k")
    expect(page.locator(".explanation")).to_have_text("a clear exit")
    press(page, "q")
    expect(page.locator("h1")).to_have_text("Nothing is waiting here")
    press(page, "o")
    decided = ["solver", "1", "75.00%", "75.00%", "3", "0", "0", "0"]
    expect(leaderboard_row(page, "solver")).to_have_text(decided)
    eventually(lambda: doubtful.counts("solver")["correct"] == 3)

    viewer.send_signal(signal.SIGTERM)
    assert viewer.wait(60) == 0
    assert "a clear exit" in (doubtful.results / "report.html").read_text("utf-8")
    (doubtful.results / "solver/round1/eval.jsonl").unlink()
    assert doubtful.score().judged == 4
    assert [each["verdict"] for each in doubtful.stored("solver", DOUBTED[0])["opinions"]] == ["correct", "incorrect"]
    page.goto(serve(doubtful.results).url)
    expect(leaderboard_row(page, "solver")).to_have_text(decided)


def test_a_held_key_gives_one_verdict(run, serve, page, expect):
    page.goto(serve(run.results).url + "#/output?model=idler")
    press(page)
    for _ in range(3):
        page.keyboard.down("c")
        press(page)
    expect(page.locator("h1")).to_have_text(f"Task {MAZES[1]}")
    assert len(read_reviews(run.results)) == 1


def test_an_audit_is_blind_and_reports_the_error(run, serve, page, expect):
    url, asked = serve(run.results).url, []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(url + "#/audit")
    page.get_by_role("button", name="Draw the sample").click()
    expect(page.locator("h1")).to_have_text("Audit: 1 of 7")
    press(page, "x", "u", "c", "c")
    page.reload()
    expect(page.locator(".place")).to_have_text("2 answered")
    press(page, "c", "c", "c", "c")
    assert not [each for each in asked if "/api/" in each and "/api/audit" not in each and "/api/status" not in each]
    expect(page.locator(".verdict")).to_have_count(0)
    press(page, "c")
    expect(page.locator(".figure")).to_have_text(["42.9%", "87.5%"])  # 3 of 7 verdicts; 7 of 8 rows.
    expect(page.locator(".card")).to_have_count(3)


def test_users_text_stays_text(run, serve, page, expect):
    text, model = '<img src=x onerror="alert(1)"></script> {{7*7}} 迷宫', "<b>m&o #1?=é%20"
    meta = run.data / "meta_data.jsonl"
    rows = [json.loads(line) | {"generationPrompt": text, "subtype": text} for line in meta.read_bytes().splitlines()]
    meta.write_text("".join(json.dumps(row) + "\n" for row in rows))
    (run.generated / "idler").rename(run.generated / model)
    run.score(models=[model], report=False)
    page.goto(serve(run.results.rename(run.root / "<i>results")).url)
    expect(page.locator(".brand")).to_have_text("babygen <i>results")
    expect(page.locator(".heat th", has_text=text)).to_have_count(1)
    page.locator(".heat").get_by_role("link", name=model).click()
    expect(page.locator(".card")).to_have_count(4)
    press(page, "j")
    page.get_by_label("Note").fill(text)
    press(page, "Enter", "c", "k")
    expect(page.locator(".prompt, .explanation")).to_have_text([text, text])
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_official_results_show_but_take_no_verdict(official, serve, page, expect):
    page.goto(serve(official.results).url + "#/output")
    expect(page.locator("#notes")).to_contain_text("read-only")
    expect(page.locator(".explanation")).to_have_text("The official judge said True.")
    expect(page.locator(".absent").first).to_contain_text("pass --data")
    expect(page.locator(".choice.correct")).to_be_disabled()
