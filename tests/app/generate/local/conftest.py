import json

import numpy as np
import pytest

FEW_FRAMES = ["--option", "num_frames=5"]


@pytest.fixture(scope="session")
def tiny():
    pytest.importorskip("diffusers")
    return pytest.importorskip("tests.app.generate.tiny")


@pytest.fixture(scope="session")
def build(tiny):
    """A tiny pipeline, by its name."""

    def pipeline(name):
        if name.startswith("qwen"):
            pytest.importorskip("torchvision")
        return getattr(tiny, name)()

    return pipeline


@pytest.fixture(scope="session")
def saved(tmp_path_factory, build):
    """What --model takes for a tiny pipeline."""
    folder = tmp_path_factory.mktemp("checkpoints")

    def model(name):
        if not (folder / name).exists():
            build(name).save_pretrained(folder / name)
        return f"diffusers:{folder / name}"

    return model


@pytest.fixture
def loaded(tiny, monkeypatch):
    """The class of each model that is read from a folder."""
    names = []
    for base in (tiny.diffusers.ModelMixin, tiny.transformers.PreTrainedModel):

        def load(kind, *arguments, _load=base.from_pretrained.__func__, **named):
            names.append(kind.__name__)
            return _load(kind, *arguments, **named)

        monkeypatch.setattr(base, "from_pretrained", classmethod(load))
    return names


class Painter:
    """Answers one small puzzle, and keeps the pipeline's own numbers: a file would round them."""

    def __init__(self, bench):
        self.bench, self.arrays, self.err, self._count = bench, [], "", 0

    def command(self, model, *more, name=None, steps=("--steps", 2), size=32):
        frames = FEW_FRAMES if "wan" in model.rpartition("/")[2] else []
        usual = [*steps, "--device", "cpu", "--limit", 1, "--size", size, "--json", *frames]
        return self.bench.generate(*usual, *more, model=model, name=name, small=False)

    def __call__(self, model, *more):
        """Each run's output, in order, by its name. Every call has a folder of its own."""
        self._count += 1
        self.bench.out, self.arrays[:] = self.bench.folder / f"generated-{self._count}", []
        result = self.command(model, *more)
        assert result.status == 0, result.err
        self.err = result.err
        return dict(zip((run["name"] for run in json.loads(result.out)["runs"]), self.arrays, strict=True))

    def alone(self, pipeline, *more):
        """The output of a pipeline that is saved whole, which needs no conversion."""
        folder = self.bench.folder / f"{type(pipeline).__name__.lower()}-{self._count}"
        pipeline.save_pretrained(folder)
        return self(f"diffusers:{folder}", *more)[folder.name]

    def refusal(self, model, *more):
        result = self.command(model, *more)
        assert result.status == 2 and not self.bench.out.exists(), result.err
        return result.err

    @staticmethod
    def gap(one, other):
        return np.abs(one - other).max()


@pytest.fixture
def paint(bench, tiny, monkeypatch):
    from babygen_eval.generate.providers.diffusers import generator

    painter, encode = Painter(bench), generator.encode_output
    monkeypatch.setattr(generator, "encode_output", lambda *given: painter.arrays.append(given[0]) or encode(*given))
    return painter


@pytest.fixture
def as_released():
    """Rewrite a run.json as the first release wrote it: without some settings, and with other fields."""

    def rewrite(folder, *unknown, **fields):
        info = json.loads((folder / "run.json").read_text())
        info["settings"] = {name: value for name, value in info["settings"].items() if name not in unknown}
        (folder / "run.json").write_text(json.dumps(info | fields))

    return rewrite
