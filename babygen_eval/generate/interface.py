"""What the rest of the program and a generator say to each other. Every value here can be pickled."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.tasks.io.dataset import TaskId

Media = Literal["image", "video"]
Quantization = Literal["int8", "float8", "nf4"]
Size = tuple[int, int]  # Width, height.
QueuedJob = dict[str, str]  # A queued request: its "id", and whatever else the provider needs to collect it.


@dataclass(frozen=True)
class Weights:
    """A fine-tuned transformer, or an adapter."""

    path: Path
    is_low_noise: bool = False  # It is for the second of Wan 2.2's two experts.
    scale: float = 1.0


@dataclass(frozen=True)
class Tuning:
    """What one run puts on a base pipeline. The first two hold one entry at most for each expert."""

    transformers: tuple[Weights, ...] = ()
    adapters: tuple[Weights, ...] = ()
    fixed_adapters: tuple[Weights, ...] = ()  # On in every run of a sweep.

    @property
    def has_gguf(self) -> bool:
        return any(each.path.suffix == ".gguf" for each in self.transformers)


@dataclass(frozen=True, kw_only=True)
class ExecutionSettings:
    """Where and how a model is run."""

    base_url: str | None = None
    timeout: float = 900
    device: str = "auto"
    dtype: str = "auto"
    offload: str = "none"
    quantize: Quantization | None = None
    device_map: str | None = None
    batch_size: int = 1


@dataclass(frozen=True)
class ModelSpec(ExecutionSettings):
    """All that is needed to open a generator, in this process or another. It holds no key."""

    provider: str
    id: str
    media: Media = "image"
    sizes: tuple[Size, ...] = ()  # The canvases that the model takes; empty leaves the choice to the generator.
    options: dict[str, Any] = field(default_factory=dict)
    tuning: Tuning = Tuning()
    frames_per_second: float | None = None
    corrections: tuple[str, ...] = ()  # Faults of a local pipeline that are made good.

    @property
    def base(self) -> "ModelSpec":
        """Equal for the runs that can share one loaded pipeline."""
        return replace(self, tuning=Tuning())

    def __str__(self) -> str:
        return f"{self.provider}:{self.id}"


@dataclass(frozen=True)
class Prompt:
    text: str
    task_end: int  # Where the task's own words end in `text`; a text encoder may cut only what follows.


@dataclass(frozen=True)
class Request:
    task_id: TaskId
    picture: Image.Image  # The puzzle, already on its canvas.
    prompt: str
    seed: int


@dataclass(frozen=True)
class Reply:
    """A model's answer. `data` is a picture or video file as it came back, or None if the model gave none."""

    data: bytes | None
    message: str | None = None
    request_id: str | None = None
    served_model: str | None = None
    cost: float | None = None
    usage: dict[str, Any] | None = None
    drafts: Sequence[bytes] = ()  # Pictures that came before `data` in the same reply.


class Generator(ABC):
    """One model. Methods may be called from several threads, and never repeat a request by themselves."""

    seeded = True  # Whether the request's seed reaches the model.
    replicas = 1  # How many copies of a local model stand behind this one, each able to take a call.

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.sizes: tuple[Size, ...] = spec.sizes or ((1024, 1024),)

    @abstractmethod
    def generate(self, request: Request) -> Reply | QueuedJob:
        """Answer, or return the job that will. Any exception is one failed request; see `http_errors.classify`."""

    def generate_batch(self, requests: Sequence[Request]) -> Sequence[Reply | QueuedJob]:
        """Answer requests whose pictures have one size."""
        return [self.generate(request) for request in requests]

    def collect(self, job: QueuedJob) -> Reply | None:
        """Ask once after a queued job; None while it is still running."""
        raise RequestError(f"{self.spec.provider} has no queue to collect job {job['id']} from", "lost")

    def use_tuning(self, tuning: Tuning) -> None:
        """Change the transformers and adapters on the loaded base."""
        if tuning != Tuning():
            raise NotImplementedError(f"{self.spec.provider} takes no weights")

    def free_weights(self) -> None:  # noqa: B027
        """Give back the memory of a local model, which is not used again."""

    def tokens_cut(self, text: str) -> int:
        """How many tokens at the end of `text` the model would never read."""
        return 0


LoadGenerator = Callable[[ModelSpec], Generator]


def png_bytes(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
