"""Local models on a cluster: one copy for each GPU, behind the ordinary `Generator` interface."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from babygen_eval.generate.interface import Generator, Job, ModelSpec, Reply, Request, Size
from babygen_eval.generate.providers import HOSTED, Loader
from babygen_eval.runtime.http_errors import RequestError, classify
from babygen_eval.runtime.ray_calls import MOST_DEATHS, WorkerDiedError, perform, result, seal
from babygen_eval.runtime.ray_cluster import connect
from babygen_eval.tasks.errors import InputError

_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 60  # Before saying that no copy is ready.


@contextmanager
def cluster_loader(
    address: str, device: str, copies: int | None, warn: Callable[[str], None]
) -> Iterator[Callable[[ModelSpec], Generator]]:
    """A `load` for `loop.fill`. Hosted models are still asked from this process, so their keys stay here."""
    if device.startswith("cuda:"):
        raise InputError(f"--device {device}: with --ray, each pipeline is given its own GPU; write cuda or auto")
    with connect(address):
        import ray

        here, pool = Loader(), None

        def load(spec: ModelSpec) -> Generator:
            nonlocal pool
            if spec.provider in HOSTED:
                return here(spec)
            nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
            pool = pool or _Pool(*plan_copies(nodes, device, copies), warn)
            return _Proxy(_with_absolute_paths(spec), pool)

        try:
            yield load
        finally:
            if pool:
                pool.close()


def plan_copies(nodes: Sequence[dict[str, float]], device: str, asked: int | None) -> tuple[int, dict[str, int]]:
    """How many copies of the model to run, and what each reserves."""
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    if device == "cuda" and not gpus and not asked:
        raise InputError("--device cuda: the cluster has no GPU; to wait for N of them, add --concurrency N")
    if device == "cuda" or (device == "auto" and gpus):
        return asked or gpus, {"num_gpus": 1, "num_cpus": 0}
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]
    count = asked or max(len(cores), 1)  # One to a node, because each holds the weights in memory.
    fitting = [share for share in range(1, max(cores, default=0) + 1) if sum(n // share for n in cores) >= count]
    return count, {"num_cpus": max(fitting, default=1)}


class _Host:
    """The actor. Every call names its model, so a new one can take over from a dead one at any time."""

    def __init__(self) -> None:
        self._load = Loader()

    def call(self, version: str, call: bytes) -> Any:
        return perform(version, call, self._load)


def _describe(load: Loader, spec: ModelSpec) -> tuple[tuple[Size, ...], bool]:
    generator = load(spec)
    return generator.sizes, generator.seeded


def _tokens_cut(load: Loader, spec: ModelSpec, text: str) -> int:
    return load(spec).tokens_cut(text)


def _generate(load: Loader, spec: ModelSpec, requests: Sequence[Request]) -> Sequence[Reply | Job] | RequestError:
    generator = load(spec)
    try:
        return generator.generate_batch(requests)
    except Exception as error:
        return classify(error)


@dataclass(eq=False)
class _Copy:
    actor: Any
    loaded: Any  # Completes once the cluster has found it a place and it has tried to load its first model.
    failed_starts: int


class _Pool:
    """Hands each call to a copy that is ready. One that the cluster has no room for holds nothing up."""

    def __init__(self, size: int, reserved: dict[str, int], warn: Callable[[str], None]) -> None:
        import ray

        self.size, self._warn, self._ray = size, warn, ray
        self._host = ray.remote(**reserved, scheduling_strategy="SPREAD")(_Host)
        self._copies: list[_Copy] = []
        self._busy: set[_Copy] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def call(self, function: Callable[..., Any], spec: ModelSpec, *arguments: Any) -> Any:
        """Raises `WorkerDiedError` if this call kills every copy that takes it."""
        deaths = 0
        while True:
            copy, has_model = self._take(spec), False
            try:
                result(copy.loaded)
                # Apart from the call, so that a copy that died idle, or cannot hold the weights, is not its fault.
                result(copy.actor.call.remote(*seal(_describe, spec)))
                has_model, copy.failed_starts = True, 0
                return result(copy.actor.call.remote(*seal(function, spec, *arguments)))
            except WorkerDiedError as death:
                failed_starts, deaths = (0, deaths + 1) if has_model else (copy.failed_starts + 1, deaths)
                self._replace(copy, spec, failed_starts, death)
                if deaths == MOST_DEATHS:
                    raise
            finally:
                self._busy.discard(copy)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for copy in self._copies:
                self._ray.kill(copy.actor)

    def _take(self, spec: ModelSpec) -> _Copy:
        warn_at = time.monotonic() + _PATIENCE_SECONDS
        while True:
            with self._lock:
                if self._is_closed:
                    raise InputError(f"--ray: workers died {MOST_DEATHS} times in a row while loading {spec.id}")
                self._copies = self._copies or [self._start(spec, 0) for _ in range(self.size)]
                for copy in self._copies:
                    if copy not in self._busy and self._ray.wait([copy.loaded], timeout=0)[0]:
                        self._busy.add(copy)
                        return copy
                if not self._busy and time.monotonic() > warn_at:
                    self._warn(f"--ray: {spec.id} is still loading, or waits for room on the cluster")
                    warn_at = float("inf")
            time.sleep(_POLL_SECONDS)

    def _start(self, spec: ModelSpec, failed_starts: int) -> _Copy:
        actor = self._host.remote()
        return _Copy(actor, actor.call.remote(*seal(_describe, spec)), failed_starts)

    def _replace(self, copy: _Copy, spec: ModelSpec, failed_starts: int, death: WorkerDiedError) -> None:
        with self._lock:
            if self._is_closed:
                return
            self._ray.kill(copy.actor)  # It may only be out of reach, and still hold its GPU.
            self._copies.remove(copy)
            if failed_starts < MOST_DEATHS:
                self._warn(f"--ray: a worker {death}; starting another")
                self._copies.append(self._start(spec, failed_starts))
            self._is_closed = not self._copies


class _Proxy(Generator):
    def __init__(self, spec: ModelSpec, pool: _Pool) -> None:
        super().__init__(spec)
        self.copies = pool.size
        self._pool = pool
        self._cuts: dict[str, int] = {}
        self.sizes, self.seeded = self._ask(_describe)

    def generate(self, request: Request) -> Reply | Job:
        return self.generate_batch([request])[0]

    def generate_batch(self, requests: Sequence[Request]) -> Sequence[Reply | Job]:
        try:
            replies: Sequence[Reply | Job] | RequestError = self._pool.call(_generate, self.spec, requests)
        except WorkerDiedError as death:
            raise RequestError(f"the worker {death} on this request, {MOST_DEATHS} times") from death
        except InputError as error:
            raise RequestError(str(error), "fatal") from error
        if isinstance(replies, RequestError):
            raise replies
        return replies

    def tokens_cut(self, text: str) -> int:
        if text not in self._cuts:
            self._cuts[text] = self._ask(_tokens_cut, text)
        return self._cuts[text]

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._pool.call(function, self.spec, *arguments)
        except WorkerDiedError as death:
            raise InputError(f"--ray: workers {death} {MOST_DEATHS} times while preparing {self.spec.id}") from death


def _with_absolute_paths(spec: ModelSpec) -> ModelSpec:
    """Workers have a current folder of their own."""
    source, colon, function = spec.id.rpartition(":") if spec.provider == "python" else (spec.id, "", "")
    path = Path(source).expanduser()
    is_file = source.endswith(".py") if spec.provider == "python" else path.exists()
    adapter = spec.adapter and replace(spec.adapter, file=spec.adapter.file.absolute())
    return replace(spec, id=f"{path.absolute()}{colon}{function}" if is_file else spec.id, adapter=adapter)
