"""In a browser, a person's verdicts and notes are never lost, or put on another output."""

import shutil
import signal

import pytest

from babygen_eval.pipeline import results_writer
from babygen_eval.report.caveats import caveats
from babygen_eval.store.reviews import read_reviews
from tests.app.view.pages import drawn, press, slow_down, write_note
from tests.app.view.run import DOUBTED, MAZES, eventually

QUEUE, IDLER = "#/output?verdict=ambiguous", "#/output?model=idler"


def said(run):
    return {task: (each.verdict, each.note) for (task, _), each in read_reviews(run.results).items()}


def test_a_second_tab_is_told_of_a_verdict_and_undoes_only_its_own(doubtful, host, page, expect):
    url, other = host(doubtful.results) + QUEUE, page.context.new_page()
    for tab in (page, other):
        tab.goto(url)
        drawn(tab)
    write_note(page, "reaches the exit")
    press(page, "Enter", "c")
    press(other, "x")
    expect(other.get_by_role("alert")).to_contain_text(
        "marked correct in another tab or viewer, with the note “reaches the exit”"
    )
    expect(other.locator(".decision .verdict")).to_have_text("correct")
    press(other, "u")
    assert said(doubtful) == {DOUBTED[0]: ("correct", "reaches the exit")}

    press(other, "x")  # Now that it has been seen, it can be overruled.
    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("since been marked incorrect elsewhere")
    assert said(doubtful) == {DOUBTED[0]: ("incorrect", "reaches the exit")}
    other.reload()
    press(other, "u")
    assert said(doubtful) == {DOUBTED[0]: ("correct", "reaches the exit")}


def test_a_verdict_on_a_replaced_output_is_told_everywhere(run, host, page, expect):
    url = host(run.results)
    page.goto(url + IDLER)
    write_note(page, "faint, but there")
    press(page, "Enter", "c")
    run.replace("idler", MAZES[0])
    run.score()
    told = caveats(run.score().summary)[0]  # Not only by the scoring that found it.
    assert "earlier version of the output" in told and f"idler/round1 task {MAZES[0]}" in told
    press(page, "o")
    page.get_by_role("link", name=told).click()
    page.locator(".card", has_text="earlier version").click()
    expect(page.locator("main .caveats")).to_contain_text("marked it correct and noted “faint, but there”")
    press(page, "x", "o")
    expect(page.locator("main")).not_to_contain_text("earlier version")


@pytest.mark.parametrize("during", ["merge_scoring", "publish"])
def test_verdicts_given_while_another_model_is_scored_reach_the_files(run, serve, page, monkeypatch, during):
    viewer, step = serve(run.results), getattr(results_writer, during)

    def review_and_stop_first(*arguments):
        if viewer.poll() is None:
            page.goto(viewer.url + IDLER)
            press(page, "c")
            viewer.send_signal(signal.SIGTERM)
            assert viewer.wait(60) == 0
        return step(*arguments)

    monkeypatch.setattr(results_writer, during, review_and_stop_first)
    run.score(models=["solver"])
    assert (run.counts("idler")["correct"], run.stored("idler", MAZES[0])["decidedBy"]) == (1, "human")
    assert "a person decided 1 row" in (run.results / "report.html").read_text("utf-8")


def test_a_note_is_saved_however_its_output_is_left(run, host, page, expect):
    url = host(run.results) + IDLER
    ways = {
        "enter": lambda: press(page, "Enter"),
        "j": lambda: press(page, "Tab", "j"),
        "next": page.get_by_role("link", name="Next").click,
        "escape": lambda: press(page, "Escape", "Escape"),
        "reload": page.reload,
    }
    for name, leave in ways.items():
        page.goto("about:blank")
        page.goto(url)
        page.get_by_label("Note").fill(name)
        leave()
        eventually(lambda name=name: said(run) == {MAZES[0]: (None, name)})
    expect(page.get_by_label("Note")).to_have_value("reload")
    expect(page.locator(".decision .tag")).to_have_text("CV judge")
    press(page, "c", "u", "x", "k", "w")
    assert said(run) == {MAZES[0]: (None, "reload")}


def test_a_note_that_cannot_be_sent_stays_in_the_tab(run, host, page, expect):
    page.goto(host(run.results) + IDLER)
    page.route("**/note", lambda route: route.abort())
    write_note(page, "kept")
    press(page, "Enter", "j")
    expect(page.locator("#toast")).to_contain_text("not saved yet")
    page.unroute("**/note")
    press(page, "k", "j")
    assert said(run) == {MAZES[0]: (None, "kept")}


def test_on_a_slow_line_a_notes_letters_are_no_shortcuts(run, host, page, expect):
    page.goto(host(run.results) + IDLER)
    drawn(page)
    slow_down(page, 150)
    page.keyboard.type("cnexcess clutter, check x", delay=40)
    expect(page.get_by_label("Note")).to_have_value("excess clutter, check x")
    press(page, "Enter")
    eventually(lambda: len(said(run)) == 2)
    page.keyboard.type("xnquick\n")  # All of it before the next output is there.
    eventually(lambda: len(said(run)) == 3)
    drawn(page)
    page.keyboard.type("xnon the last, as no exact output follows\n", delay=30)
    eventually(lambda: "follows" in str(said(run)))
    assert list(said(run).values()) == [
        ("correct", ""),
        ("incorrect", "excess clutter, check x"),
        ("incorrect", "quick on the last, as no exact output follows"),
    ]


def start_audit(page, url):
    page.goto(url + "#/audit")
    page.get_by_label("Model").select_option("idler")
    page.get_by_role("button", name="Draw the sample").click()
    page.get_by_text("Audit: 1 of 3").wait_for()


def test_the_audit_shows_and_keeps_a_note(run, host, page, expect):
    start_audit(page, host(run.results))
    write_note(page, "no line")
    press(page, "Enter", "c", "k")
    expect(page.get_by_label("Note")).to_have_value("no line")
    press(page, "x")
    assert list(said(run).values()) == [("incorrect", "no line")]


def test_the_audit_follows_corrections_and_its_last_answer_can_be_undone(run, host, page, expect):
    start_audit(page, host(run.results))
    press(page, "c", "c", "x")
    expect(page.locator("h1")).to_have_text("Audit findings")
    press(page, "u")
    expect(page.locator("h1, .place")).to_have_text(["Audit: 3 of 3", "2 answered"])
    press(page, "x")
    findings = page.url
    for key, answered, disagreements in (("x", 3, 1), ("w", 2, 0)):
        page.locator(".card").first.click()
        page.get_by_label("Your verdict").wait_for()
        press(page, key)
        page.goto(findings)
        expect(page.locator("main")).to_contain_text(f"{answered} of 3 answered")
        expect(page.locator(".card")).to_have_count(disagreements)
    expect(page.locator("main .caveats")).to_contain_text("1 answer that you changed")


def test_an_audit_ends_without_a_deleted_output(run, host, page, expect):
    start_audit(page, host(run.results))
    run.output("idler", MAZES[1]).unlink()
    page.goto(page.url.partition("?")[0])
    page.reload()
    press(page, "x", "x")
    expect(page.locator("main .caveats")).to_contain_text("Left out: 1 output")
    expect(page.get_by_role("link", name="Continue")).to_have_count(0)


def test_undo_passes_over_a_replaced_output(run, host, page, expect):
    page.goto(host(run.results) + IDLER)
    press(page, "c", "c")
    run.replace("idler", MAZES[1])
    run.score(report=False)
    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("was replaced")
    press(page, "u")
    assert said(run) == {MAZES[0]: (None, ""), MAZES[1]: ("correct", "")}


def test_a_verdict_moves_on_names_its_twins_and_needs_a_readable_output(run, host, page, expect):
    shutil.copytree(run.generated / "idler/round1", run.generated / "idler/round2")
    run.output("idler", MAZES[2]).write_bytes(b"no picture")
    run.score(report=False)
    url = host(run.results)
    page.goto(url + IDLER)
    expect(page.locator(".twins")).to_have_text("Your verdict also decides 1 identical output: idler · round2.")
    press(page, "c")
    expect(page.locator("#toast")).to_contain_text("here and on 1 identical output")
    press(page, "k", "c", "x", "k", "x", "c")
    expect(page.locator("h1")).to_have_text(f"Task {MAZES[2]}")
    expect(page.locator(".choice.correct")).to_be_disabled()
    assert list(said(run)) == list(MAZES[:2])
    row = f"{url}api/rows/{page.url.rpartition('row=')[2]}"
    sent = {"verdict": "correct", "hash": page.request.get(row).json()["hash"]}
    assert "cannot be read" in page.request.post(row, data=sent).json()["error"]
