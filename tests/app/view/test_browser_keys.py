"""In a browser, a wrong key is mended with a click."""

import json
import shutil

import pytest

from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import encode_picture, load_picture
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import write_dataset
from babygen_eval.tasks.simulator import reference_answer
from babygen_eval.view.key_edits import with_answer, with_right_options
from tests.app.view.pages import press
from tests.app.view.run import Run

SHADOW, CUBES = 100001, 100002


@pytest.fixture(scope="module")
def misled(tmp_path_factory):
    """Two right outputs, on puzzles that have no key and whose answer images are wrong."""
    run = Run(tmp_path_factory.mktemp("keys"))
    shadow, cubes = write_dataset(run.data, 2, difficulty=1, families=["find_shadow", "count_cubes"]).tasks
    true = {task: load_key(task.key_file) for task in (shadow, cubes)}
    other = next(place for place, option in enumerate(true[shadow].options) if option.role == "wrong")
    false = {
        shadow: with_right_options(true[shadow], [other]),
        cubes: with_answer(true[cubes], true[cubes].blanks[0].name, "57"),
    }
    for task in true:
        right, wrong = (
            encode_picture(reference_answer(load_picture(task.image), keys[task])) for keys in (true, false)
        )
        write_atomically(run.generated / f"solver/round1/images/{task.output_stem}.png", right)
        write_atomically(task.answer_image, wrong)
    meta = run.data / "meta_data.jsonl"
    rows = [json.loads(line) | {"answerKey": None} for line in meta.read_bytes().splitlines()]
    meta.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert run.score().summary.models["solver"].overall.correct == 0
    return run


@pytest.fixture
def run(misled, tmp_path):
    return Run(shutil.copytree(misled.root, tmp_path / "run"))


def click_the_right_option(page, run):
    key = load_key(run.data / f"keys/{SHADOW}.json")
    x, y = next(option.figure for option in key.options if option.role == "right").centre
    sheet = page.locator(".sheet")
    scale = sheet.bounding_box()["width"] / key.size[0]
    sheet.click(position={"x": x * scale, "y": y * scale})


def test_one_click_mends_an_option_and_the_rows_are_due(run, host, page, expect):
    folder = run.root / "my keys"
    page.goto(host(run.results, key_dir=folder) + "#/output")
    press(page, "e")
    expect(page.locator(".decision")).to_have_text("Derived from the answer image")
    click_the_right_option(page, run)
    expect(page.locator(".decision")).to_have_text("Your own key")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(1)
    expect(page.locator("#notes")).to_contain_text("1 output(s) are due for scoring again")
    expect(page.locator("#notes")).to_contain_text(f"--key-dir '{folder}'")
    press(page, "u")
    expect(page.locator("#notes")).to_be_hidden()
    assert not list(folder.iterdir())

    click_the_right_option(page, run)
    expect(page.locator(".decision")).to_have_text("Your own key")
    press(page, "Escape")
    expect(page.locator("main .caveats")).to_contain_text("due for scoring again")
    press(page, "l")
    expect(page.locator(".card .pending")).to_have_count(1)
    assert run.score(key_dir=folder).judged == 1
    page.reload()
    expect(page.locator(".card .verdict")).to_have_text(["correct", "incorrect"])
    expect(page.locator("#notes:visible, .pending")).to_have_count(0)


def test_a_dragged_box_becomes_the_right_option(run, host, page, expect):
    page.goto(host(run.results) + f"#/key?task={SHADOW}")
    key, sheet = load_key(run.data / f"keys/{SHADOW}.json"), page.locator(".sheet").bounding_box()
    box, scale = next(each.figure for each in key.options if each.role == "right"), sheet["width"] / key.size[0]
    for (x, y), button in ((box[:2], page.mouse.down), (box[2:], page.mouse.up)):
        page.mouse.move(sheet["x"] + x * scale, sheet["y"] + y * scale, steps=3)
        button()
    expect(page.get_by_role("checkbox", name="added option 1")).to_be_checked()
    (right,) = (each for each in load_key(run.results / f"keys/{SHADOW}.json").options if each.role == "right")
    assert right.figure == pytest.approx(box, abs=3)
    run.score(key_dir=run.results / "keys")
    assert run.stored("solver", SHADOW)["verdict"] == "correct"


def test_a_blank_is_mended_and_a_second_tab_cannot_undo_that_unawares(run, host, page, expect):
    url, other = host(run.results) + f"#/key?task={CUBES}", page.context.new_page()
    answer = load_key(run.data / f"keys/{CUBES}.json").blanks[0].answer

    def enter(tab, text):
        tab.locator("input.blank").click()
        tab.keyboard.type(text + "\n")

    for tab in (page, other):
        tab.goto(url)
        expect(tab.locator("input.blank")).to_have_value("57")
    enter(page, "3.5")
    expect(page.locator("#toast")).to_contain_text("cannot read")
    expect(page.locator("input.blank")).to_have_value("57")
    enter(page, answer)
    expect(page.locator(".decision")).to_have_text("Your own key")
    enter(other, "99")
    expect(other.locator("#toast")).to_contain_text("changed elsewhere")
    expect(other.locator("input.blank")).to_have_value(answer)

    assert "pass it as --key-dir" in run.score().notes[0]
    assert run.score(key_dir=run.results / "keys").summary.custom_keys == [CUBES]
    assert run.stored("solver", CUBES)["verdict"] == "correct"
