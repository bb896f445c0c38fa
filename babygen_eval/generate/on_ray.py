"""Local models on a Ray cluster: one replica for each GPU, behind the ordinary `Generator` interface."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from babygen_eval.generate.interface import Generator, LoadGenerator, ModelSpec, QueuedJob, Reply, Request, Size, Tuning
from babygen_eval.generate.providers import HOSTED, GeneratorLoader
from babygen_eval.runtime.http_errors import RequestError, classify
from babygen_eval.runtime.ray_calls import MAX_WORKER_DEATHS, CodeVersion, WorkerDiedError, serialise_call
from babygen_eval.runtime.ray_cluster import connect
from babygen_eval.runtime.ray_replicas import ReplicaPool, plan_replicas
from babygen_eval.tasks.errors import InputError

_load_on_worker = GeneratorLoader()  # Keeps the weights from one call to the next, in each worker's process.


@contextmanager
def cluster_loader(
    address: str, device: str, replicas: int | None, code_version: CodeVersion, warn: Callable[[str], None]
) -> Iterator[LoadGenerator]:
    """Loads local models on the cluster. Hosted ones are still asked from this process, so their keys stay here."""
    if device.startswith("cuda:"):
        raise InputError(f"--device {device}: with --ray, each pipeline is given its own GPU; write cuda or auto")
    with connect(address):
        import ray

        load_here, pool = GeneratorLoader(), None

        def load(spec: ModelSpec) -> Generator:
            nonlocal pool
            if spec.provider in HOSTED:
                return load_here(spec)
            nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
            pool = pool or ReplicaPool(*plan_replicas(nodes, device, replicas), warn)
            return _RemoteGenerator(_with_absolute_paths(spec), pool, code_version)

        try:
            yield load
        finally:
            if pool:
                pool.close()


class _RemoteGenerator(Generator):
    def __init__(self, spec: ModelSpec, pool: ReplicaPool, code_version: CodeVersion) -> None:
        super().__init__(spec)
        self.replicas = pool.size
        self._pool, self._code_version = pool, code_version
        self._tokens_cut: dict[str, int] = {}
        self.sizes, self.seeded = self._query(_describe)

    def generate(self, request: Request) -> Reply | QueuedJob:
        return self.generate_batch([request])[0]

    def generate_batch(self, requests: Sequence[Request]) -> Sequence[Reply | QueuedJob]:
        try:
            replies: Sequence[Reply | QueuedJob] | RequestError = self._call(_generate, requests)
        except WorkerDiedError as death:
            raise RequestError(f"the worker {death} on this request, {MAX_WORKER_DEATHS} times") from death
        except InputError as error:
            raise RequestError(str(error), "fatal") from error
        if isinstance(replies, RequestError):
            raise replies
        return replies

    def tokens_cut(self, text: str) -> int:
        if text not in self._tokens_cut:
            self._tokens_cut[text] = self._query(_tokens_cut, text)
        return self._tokens_cut[text]

    def _query(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Ask about the model. With no answer, the run cannot go on."""
        try:
            return self._call(function, *arguments)
        except WorkerDiedError as death:
            raise InputError(
                f"--ray: workers {death} {MAX_WORKER_DEATHS} times while preparing {self.spec.id}"
            ) from death

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        load = serialise_call(self._code_version, _describe, self.spec)
        return self._pool.call(self.spec.id, load, serialise_call(self._code_version, function, self.spec, *arguments))


def _describe(spec: ModelSpec) -> tuple[tuple[Size, ...], bool]:
    generator = _load_on_worker(spec)
    return generator.sizes, generator.seeded


def _tokens_cut(spec: ModelSpec, text: str) -> int:
    return _load_on_worker(spec).tokens_cut(text)


def _generate(spec: ModelSpec, requests: Sequence[Request]) -> Sequence[Reply | QueuedJob] | RequestError:
    generator = _load_on_worker(spec)
    try:
        return generator.generate_batch(requests)
    except Exception as error:
        return classify(error)


def _with_absolute_paths(spec: ModelSpec) -> ModelSpec:
    """Workers have a current folder of their own."""
    source, colon, function = spec.id.rpartition(":") if spec.provider == "python" else (spec.id, "", "")
    path = Path(source).expanduser()
    is_file = source.endswith(".py") if spec.provider == "python" else path.exists()
    groups = spec.tuning.transformers, spec.tuning.adapters, spec.tuning.fixed_adapters
    tuning = Tuning(*(tuple(replace(each, path=each.path.absolute()) for each in group) for group in groups))
    return replace(spec, id=f"{path.absolute()}{colon}{function}" if is_file else spec.id, tuning=tuning)
