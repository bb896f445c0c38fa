"""What a GPU needs of the torch back end, checked without one."""

# ruff: noqa: E402

import gc

import cv2
import numpy as np
import pytest

import babygen_eval
from babygen_eval.judges.backends import open_backend
from babygen_eval.judges.probes.arrays import NUMPY
from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.ink import find_ink
from babygen_eval.scoring import batch
from babygen_eval.scoring.answers import prepare_puzzle
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import resize
from tests.judges.test_backends import PROBED, answer, outcomes, prepared

torch = pytest.importorskip("torch")

from torch.utils._pytree import tree_leaves

from babygen_eval.judges.torch_backend import ink, measuring
from babygen_eval.judges.torch_backend.arrays import TorchArrays
from babygen_eval.judges.torch_backend.backend import TorchBackend
from babygen_eval.judges.torch_backend.measuring import Measurer
from benchmarks.operations import Operations

CPU, META = torch.device("cpu"), torch.device("meta")


@pytest.fixture(scope="module")
def pairs():
    return [answer(PROBED[index // 2], look) for index, look in enumerate(("warp", "tint", "black_padding", "jpeg"))]


@pytest.fixture(scope="module")
def items(pairs):
    return [(task.compiled, output) for task, output in pairs]


def operations_on_meta(keys):
    """`meta` tensors hold no values, so whatever would wait for one (`item`, `nonzero`, `if`, `cpu`) raises."""
    measure, picture = Measurer(META), torch.empty((1024, 1024, 3), dtype=torch.uint8, device=META)
    measure([(key, picture) for key in dict.fromkeys(keys)])
    with Operations() as operations:
        measured = measure([(key, picture) for key in keys])
    return operations, sum(each.nbytes for each in tree_leaves(measured))


def test_a_mixed_batch_of_64_waits_for_nothing_sends_no_puzzle_again_and_launches_under_2000_operations():
    keys = [prepared(family, seed)[1].compiled for family in PROBED for seed in (1, 2)]
    torch.set_default_dtype(torch.float64)  # Shows up any tensor of the default type.
    try:
        operations, received = operations_on_meta([key for key in keys for _ in range(11)][:64])
    finally:
        torch.set_default_dtype(torch.float32)
    assert operations.launched.total() < 2000
    assert operations.bytes_sent < 2000 and received < 64 * 100_000
    assert {dtype for dtype in operations.types if dtype.is_floating_point} == {torch.float32}


def test_a_key_leaves_the_device_with_its_task():
    (puzzle, _), measure = prepared("find_shadow"), Measurer(CPU)
    task = prepare_puzzle(puzzle.picture, puzzle.key)
    measure([(task.compiled, puzzle.picture)])
    assert len(measure._resident) == 1
    del task
    gc.collect()
    assert not measure._resident


def test_a_reward_copies_only_the_tensors_that_need_a_reader(pairs, monkeypatch):
    puzzle, right = prepared("find_shadow")[0], resize(pairs[1][1], 768, 768)
    images = torch.from_numpy(np.stack([right, resize(puzzle.picture, 768, 768), right * 0])).permute(0, 3, 1, 2)
    images, copied = (images / 127.5 - 1).bfloat16().requires_grad_(), []
    reward = babygen_eval.Reward([puzzle], value_range=(-1, 1), device="torch-cpu")
    monkeypatch.setattr(batch, "on_host", lambda each: copied.append(each) or each.numpy())
    judged = reward(puzzle, images)
    assert [each.reason for each in judged] == ["match", "no_mark", "puzzle_replaced"]
    assert [(type(each), each.any().item()) for each in copied] == [(torch.Tensor, False)]
    monkeypatch.undo()
    assert judged == babygen_eval.Reward(value_range=(-1, 1))(puzzle, images)
    before = np.asarray(judged[0].overlay())
    images.data.zero_()
    assert np.array_equal(judged[0].overlay(), before) and before.std() > 10


@pytest.mark.parametrize(("value", "said"), [(torch.nan, "NaN or infinity"), (255, "value_range")])
def test_a_bad_tensor_is_named_without_leaving_the_device(value, said):
    images = torch.ones(3, 3, 64, 64)
    images[1, 0, 0, 0] = value
    with pytest.raises(InputError, match=rf"images\[1\].*{said}"):
        babygen_eval.Reward(device="torch-cpu")(prepared("find_shadow")[0], images)


def test_a_trainers_autocast_changes_nothing(items):
    plain = tree_leaves(Measurer(CPU)(items[:1]))
    with torch.autocast("cpu", torch.bfloat16):
        assert all(map(torch.equal, tree_leaves(Measurer(CPU)(items[:1])), plain))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_tf32_changes_no_verdict(items):
    plain, before = outcomes(TorchBackend("cuda").decide(items)), torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("high")
    try:
        assert outcomes(TorchBackend("cuda").decide(items)) == plain
    finally:
        torch.set_float32_matmul_precision(before)


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError("no room"), RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)")],
    ids=["cuda", "mps"],
)
def test_running_out_of_memory_halves_the_batch_for_good(items, monkeypatch, caplog, error):
    sizes = []

    def cramped(self, some, measure=Measurer.__call__):
        sizes.append(len(some))
        if len(some) > 2:
            raise error
        return measure(self, some)

    monkeypatch.setattr(Measurer, "__call__", cramped)
    backend = TorchBackend("cpu")
    backend.batch_size = 8
    assert outcomes(backend.decide(items)) == [("correct", "match")] * 4
    assert (sizes, backend.batch_size, caplog.text) == ([4, 2, 2], 2, "")


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("no room"), NotImplementedError("no such kernel\nAdvice.")])
def test_opencv_takes_over_from_a_device_that_fails_and_says_so_once(pairs, monkeypatch, caplog, error):
    def failing(*_):
        raise error

    monkeypatch.setattr(Measurer, "__call__", failing)
    monkeypatch.setattr(batch, "open_backend", open_backend.__wrapped__)
    assert batch.judge_batch(pairs, "torch-cpu") == batch.judge_batch(pairs)
    (message,) = caplog.messages
    assert message.endswith(str(error).splitlines()[0])


def test_a_device_that_computes_wrongly_decides_nothing(items, monkeypatch, caplog):
    def blind(*arguments, measure_change=measuring.measure_change):
        return torch.zeros_like(measure_change(*arguments))

    monkeypatch.setattr(measuring, "measure_change", blind)
    assert TorchBackend("cpu").decide(items) == [None] * 4
    assert "not the same as OpenCV's" in caplog.text


@pytest.mark.parametrize("seed", range(6))
def test_ink_and_its_pieces_are_exactly_opencvs(seed):
    rng, canvas = np.random.default_rng(seed), Canvas(inner=(300, 220))
    change = (rng.random(canvas.shape) < 0.01).astype(np.uint8) * 50
    for _ in range(3 + 2 * seed):  # Strokes that wind, meet, and run off the canvas.
        walk = rng.integers(0, 300, 2) + rng.integers(-40, 41, (12, 2)).cumsum(axis=0)
        cv2.polylines(change, [walk.astype(np.int32)], False, int(rng.choice([50, 200])), int(rng.integers(1, 3)))
    on_puzzle = torch.zeros(1, *canvas.shape, dtype=torch.bool)
    on_puzzle[0][canvas.inside] = True
    inked, listed, is_exact = ink.find_ink(TorchArrays(CPU), torch.from_numpy(change)[None], on_puzzle)
    expected = find_ink(change, canvas)
    assert is_exact.item() and np.array_equal(inked[0], expected)
    count, labels = cv2.connectedComponents(expected.view(np.uint8))
    xs, ys, pieces = (each[listed.real].numpy() for each in (listed.xs, listed.ys, listed.pieces))
    assert len(set(zip(labels[ys, xs], pieces, strict=True))) == len(set(pieces)) == count - 1
    assert np.all(np.diff(np.bincount(pieces)) <= 0)


def test_ink_that_does_not_fit_the_list_is_flagged():
    flood = torch.full((1, 300, 300), 200, dtype=torch.uint8)
    assert not ink.find_ink(TorchArrays(CPU), flood, flood > 0)[2].item()


@pytest.mark.parametrize("name", ["at", "pick", "count", "sums", "minima", "maxima", "dilate", "listed"])
def test_torch_and_numpy_spell_the_same_operations(name):
    rng = np.random.default_rng(0)
    maps, places = rng.integers(0, 256, (2, 9, 11, 3), np.uint8), rng.integers(0, 9, (2, 20, 2))
    masks, grouped = maps[..., 0] > 200, (places, 6, places * places - 30)
    arguments = {
        "at": (maps, places, places[::-1].copy()),
        "pick": (maps, places),
        "count": (masks,),
        "dilate": (maps, 5),
        "listed": (masks, 12),
    }.get(name, grouped)
    tensors = [torch.from_numpy(each) if isinstance(each, np.ndarray) else each for each in arguments]
    assert np.array_equal(getattr(TorchArrays(CPU), name)(*tensors), getattr(NUMPY, name)(*arguments))
