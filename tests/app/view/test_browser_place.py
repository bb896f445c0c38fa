"""In a browser, a person keeps their place, and the controls do what they seem to."""

import shutil

import pytest

from tests.app.view.pages import drawn, press, scrolled, wait_for_scroll
from tests.app.view.run import MAZES

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 800}


def test_back_and_reload_return_to_the_place(large, host, page, expect):
    page.set_viewport_size(DESKTOP)
    page.goto(host(large.results))
    page.get_by_text("By round").click()
    cell = page.locator(".heat tr", has_text="Maze").get_by_role("link", name="100.0%")
    cell.scroll_into_view_if_needed()
    overview = scrolled(page)
    cell.click()
    page.select_option("[name=reason]", "match")
    expect(page.locator("select.set")).to_have_count(4)
    card = page.locator(".card").nth(29)
    card.scroll_into_view_if_needed()
    listed = scrolled(page)
    assert min(overview, listed) > 300
    card.click()
    page.wait_for_selector(".panels")
    press(page, "+", "2", "a")
    page.reload()
    expect(page.get_by_alt_text("Right answer")).to_have_css("transform", "matrix(1.5, 0, 0, 1.5, 0, 0)")
    expect(page.locator("img.read")).to_be_hidden()
    for returning in (page.go_back, page.reload):
        returning()
        expect(card).to_be_focused()
        wait_for_scroll(page, listed)
    page.go_back()
    expect(page.locator("select.set")).to_have_count(3)
    page.go_back()
    expect(page.locator("details[open]", has_text="By round")).to_have_count(1)
    wait_for_scroll(page, overview)


def test_a_page_of_the_list_begins_at_its_top_and_has_buttons_at_its_foot(large, host, page, expect):
    page.goto(host(large.results) + "#/outputs")
    for number, turn in ((2, lambda: press(page, "]")), (3, page.locator(".foot").get_by_text("Next").click)):
        page.locator(".foot").scroll_into_view_if_needed()
        assert scrolled(page) > 1000
        turn()
        expect(page.locator(".foot")).to_contain_text(f"Page {number} of 3")
        assert scrolled(page) == 0


def test_the_queue_keeps_its_place_through_a_reload(doubtful, host, page, expect):
    page.goto(host(doubtful.results) + "#/output?verdict=ambiguous")
    press(page, "j", "c")
    page.reload()
    expect(page.locator(".place")).to_have_text("2 of 2: ambiguous")


def test_a_filter_shows_its_whole_value_and_leaves_the_shortcuts_alone(run, host, page, expect):
    model = "nanobanana-pro-with-a-long-name"
    shutil.copytree(run.generated / "idler", run.generated / model)
    run.score(report=False)
    page.set_viewport_size(DESKTOP)
    page.goto(host(run.results) + "#/outputs")
    for field, value in (("model", model), ("verdict", "incorrect")):
        page.focus(f"[name={field}]")
        page.select_option(f"[name={field}]", value)
        expect(page.locator(f"select.set[name={field}]")).to_be_focused()
    room = """(select) => {
        const pen = document.createElement("canvas").getContext("2d");
        pen.font = getComputedStyle(select).font;
        return select.clientWidth - pen.measureText(select.selectedOptions[0].text).width;
    }"""
    assert page.locator("[name=model]").evaluate(room) > 30  # For the padding and the arrow.
    chosen = page.url
    press(page, "a", "c", "i")
    assert page.url == chosen
    press(page, "J", "J")  # With Caps Lock on.
    expect(page.locator("h1")).to_have_text(f"Task {MAZES[1]}")


def test_the_first_play_runs_the_whole_clip(run, host, page):
    page.goto(host(run.results) + f"#/output?model=solver&task={MAZES[-1]}")
    video = page.wait_for_selector("video")
    page.wait_for_function("(video) => video.readyState >= 2 && video.currentTime >= 1", arg=video)
    press(page, "p")
    page.wait_for_function("(video) => video.ended", arg=video)
    assert video.evaluate("({ played }) => played.start(0)") == 0


def test_the_wheel_scrolls_past_a_picture_at_full_view(run, host, page, expect):
    page.set_viewport_size({"width": 1280, "height": 450})
    page.goto(host(run.results) + "#/output?model=solver")
    drawn(page)
    page.mouse.move(200, 350)
    page.mouse.wheel(0, -100)
    expect(page.locator(".panels.zoomed")).to_have_count(1)
    press(page, "0")
    page.mouse.wheel(0, 60)
    wait_for_scroll(page, 60)
    page.mouse.wheel(0, -60)
    wait_for_scroll(page, 0)
    expect(page.locator(".panels.zoomed")).to_have_count(0)


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_the_right_answer_stays_in_sight_and_no_page_is_too_wide(large, host, page, expect, screen):
    page.set_viewport_size(screen)
    url = host(large.results)
    page.goto(f"{url}#/task?task={MAZES[0]}")
    page.locator(".card").nth(24).scroll_into_view_if_needed()
    expect(page.get_by_alt_text("Right answer")).to_be_in_viewport(ratio=0.99)
    for address in ("", "outputs?model=solver", "output", f"task?task={MAZES[0]}", f"key?task={MAZES[0]}", "audit"):
        page.goto("about:blank")
        page.goto(f"{url}#/{address}")
        drawn(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"], address


def test_the_report_ranks_shows_prompts_and_its_filter_agrees_after_back(run, page, expect):
    page.set_viewport_size(PHONE)
    report = (run.results / "report.html").as_uri()
    page.goto(report)
    expect(page.locator("table").first.locator("td.name")).to_have_text(["solver", "idler", "chance"])
    prompts = page.locator("[data-prompt]").all_inner_texts()
    assert len(prompts) == 8 and all("red" in each for each in prompts)
    page.select_option("select[name=model]", "idler")
    page.goto((run.results / "summary.txt").as_uri())
    page.go_back()
    expect(page.locator("select[name=model]")).to_have_value("idler")
    expect(page.locator(".card:visible .verdict")).to_have_text(["incorrect"] * 4)
