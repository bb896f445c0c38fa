import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io import archives
from babygen_eval.tasks.io.dataset import Task, TaskFilter, load_dataset
from babygen_eval.tasks.io.files import MAX_TEXT_BYTES

ROWS = [
    {"taskId": 7, "type": "T", "subtype": "Maze", "image": "images/é a.png", "generationPrompt": "画出迷宫的路线"},
    {"taskId": 8, "type": "T", "subtype": "Maze", "image": "images/b.png", "generationPrompt": "Put a red circle on B"},
]
EXPECTED = [(7, "Maze", "é a_task7", "path"), (8, "Maze", "b_task8", "select")]


def lines(rows=ROWS, end="\n", **changes):
    return "".join(json.dumps(row, ensure_ascii=False) + end for row in [rows[0], *(r | changes for r in rows[1:])])


def load(folder, content):
    (folder / "meta_data.jsonl").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_dataset(folder).tasks


def facts(tasks):
    return [(task.id, task.subtype, task.output_stem, task.kind) for task in tasks]


@pytest.mark.parametrize(
    "content",
    [
        lines(),
        lines().rstrip(),
        lines(end="\r\n"),
        lines(end="\r"),
        lines(end="\n \n\n"),
        lines() + "\x1a",
        "".join(f"\ufeff{json.dumps(row)}\n" for row in ROWS),
        *(lines().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")),
        json.dumps(ROWS, indent=2),
        json.dumps(ROWS, indent=2)[:-2] + ",\n]\n",
        "".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps([row | {"extra": ["é" * 999, None] * 20} for row in ROWS]),
        lines(taskId="8"),
        lines(taskId=8.0),
        lines(image="images\\b.png"),
        lines(image="./images/b.png"),
        lines(subtype=" MAZE "),
        lines(subtype="Maze\xa0"),
        lines(extra={"any": ["thing"]}, answerImage=None),
    ],
    ids=lambda _: "",
)
def test_ordinary_ways_of_saving_give_the_same_tasks(tmp_path, content):
    tasks = load(tmp_path, content)
    assert facts(tasks) == EXPECTED
    assert tasks[1].image == tmp_path / "images" / "b.png"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no tasks"),
        (lines()[:-9], "line 2: not valid JSON"),
        (lines() + "5", "line 3: a row must be a JSON object"),
        (lines(taskId="7"), "line 2: duplicate taskId 7"),
        (lines(taskId="../x"), "line 2: taskId"),
        (lines(image=None), "line 2: image is missing"),
        (lines(image="../../secret.png"), "inside the dataset's folder"),
        (lines(answerImage="/etc/passwd"), "inside the dataset's folder"),
        (lines(answerKey="C:\\keys\\1.json"), "inside the dataset's folder"),
        (lines(answerKind="essay"), "answerKind 'essay'"),
        (lines(generationPrompt="x" * 2**20 + "x"), "line 2: generationPrompt is longer than the limit"),
        (json.dumps([ROWS[0], [ROWS[1]]]), "row 2: a row must be a JSON object"),
        (json.dumps(ROWS, indent=2)[:-2], "not valid JSON .*line 15 column 4"),
        ("[" * 100_000, "nested too deeply"),
        (lines().encode("gbk"), "line 1: not UTF-8"),
    ],
    ids=lambda _: "",
)
def test_faults_are_named_with_their_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)


def test_a_task_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "meta_data.jsonl").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 128 MB"):
        load_dataset(tmp_path)


VALUES = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)
CHANGED_ROWS = st.dictionaries(st.sampled_from([*ROWS[0], "answerKind", "answerImage"]), VALUES, max_size=2)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.binary()
    | st.builds(bytes.__add__, st.sampled_from([b"PK\x03\x04", b"PAR1", b"\xff\xfe"]), st.binary())
    | CHANGED_ROWS.map(lambda changes: json.dumps(ROWS[0] | changes).encode())
)
def test_any_bytes_give_tasks_or_a_clear_error(tmp_path, content):
    (path := tmp_path / "data.jsonl").write_bytes(content)
    try:
        assert all(task.image.is_relative_to(tmp_path) for task in load_dataset(path).tasks)
    except InputError as error:
        assert str(path) in str(error)


def test_filters_refuse_what_the_dataset_lacks(tmp_path):
    tasks = load(tmp_path, lines())
    assert TaskFilter(ids=["8"], subtypes=["maze"]).apply(tasks) == [tasks[1]]
    for unknown in (TaskFilter(ids=["9"]), TaskFilter(subtypes=["Mazes"])):
        with pytest.raises(InputError, match="no such"):
            unknown.apply(tasks)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_is_read_like_its_folder(tmp_path):
    members = {"d/meta_data.jsonl": lines(), "d\\images\\b.png": "b", "__MACOSX/meta_data.jsonl": "clutter"}
    tasks = load_dataset(zipped(tmp_path / "data.zip", members)).tasks
    assert (facts(tasks), tasks[1].image.read_text()) == (EXPECTED, "b")


@pytest.mark.parametrize("name", ["../../../escaped", "..\\..\\..\\escaped"])
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    with pytest.raises(InputError, match="inside"):
        load_dataset(zipped(tmp_path / "data.zip", {"meta_data.jsonl": lines(), name: "x"}))
    assert not list(tmp_path.rglob("escaped"))


def test_a_zip_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="exceed the limit"):
        load_dataset(zipped(tmp_path / "data.zip", {"meta_data.jsonl": lines(), "big": "0" * 20_000}))


def test_parquet_keeps_the_names_that_outputs_are_found_by(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    rows = [
        row | {"image": {"bytes": b"puzzle", "path": row["image"]}, "answerImage": {"bytes": b"answer", "path": None}}
        for row in ROWS
    ]
    parquet.write_table(arrow.Table.from_pylist(rows), tmp_path / "train.parquet")
    tasks = load_dataset(tmp_path / "train.parquet").tasks
    assert facts(tasks) == EXPECTED
    assert (tasks[0].image.read_bytes(), tasks[0].answer_image.read_bytes()) == (b"puzzle", b"answer")


def test_every_real_task_has_its_kind(shared):
    kinds = Counter(task.kind for task in load_dataset(shared / "babyvision-gen").tasks)
    assert kinds == {"select": 196, "path": 41, "text": 28, "links": 14, "region": 1}


def test_a_sample_keeps_the_subtypes_in_proportion_and_is_always_the_same():
    subtypes = ["a"] * 60 + ["b"] * 30 + ["c"] * 10
    tasks = [Task(number, "Type", subtype, "Circle it.", Path("x.png")) for number, subtype in enumerate(subtypes)]
    small, large = (TaskFilter(sample=count).apply(tasks) for count in (10, 50))
    assert Counter(task.subtype for task in large) == {"a": 30, "b": 15, "c": 5}
    assert [task.id for task in small] == [7, 16, 27, 35, 58, 59, 66, 73, 79, 92]
    assert set(small) < set(large)
    assert TaskFilter(sample=10).apply(tasks[::-1]) == small[::-1]
    assert TaskFilter(sample=500).apply(tasks) == tasks
    with pytest.raises(InputError, match="give one of them"):
        TaskFilter(limit=5, sample=5).apply(tasks)
