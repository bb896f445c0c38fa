"""A pool of Ray actors that each hold a replica of a model, and are replaced when they die."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from babygen_eval.runtime.ray_calls import MAX_WORKER_DEATHS, RemoteCall, WorkerDiedError, get_result, run_call
from babygen_eval.tasks.errors import InputError

_POLL_SECONDS = 0.05
_WARN_AFTER_SECONDS = 60  # With no replica ready.


def plan_replicas(nodes: Sequence[dict[str, float]], device: str, asked: int | None) -> tuple[int, dict[str, int]]:
    """How many replicas of a model to run, and what each reserves."""
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    if device == "cuda" and not gpus and not asked:
        raise InputError("--device cuda: the cluster has no GPU; to wait for N of them, add --concurrency N")
    if device == "cuda" or (device == "auto" and gpus):
        return asked or gpus, {"num_gpus": 1, "num_cpus": 0}
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]
    count = asked or max(len(cores), 1)  # One to a node, because each holds the weights in memory.
    fitting = [share for share in range(1, max(cores, default=0) + 1) if sum(n // share for n in cores) >= count]
    return count, {"num_cpus": max(fitting, default=1)}


class _Actor:
    def run(self, call: RemoteCall) -> Any:
        return run_call(call)


@dataclass(eq=False)
class _Replica:
    actor: Any
    loaded: Any  # Completes once the cluster has found it a place and it has tried to load its first model.
    failed_starts: int


class ReplicaPool:
    """Hands each call to a replica that is ready. One that the cluster has no room for holds nothing up."""

    def __init__(self, size: int, resources: dict[str, int], warn: Callable[[str], None]) -> None:
        import ray

        self.size, self._warn, self._ray = size, warn, ray
        self._actor_class = ray.remote(**resources, scheduling_strategy="SPREAD")(_Actor)
        self._replicas: list[_Replica] = []
        self._busy: set[_Replica] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def call(self, model_name: str, load: RemoteCall, work: RemoteCall) -> Any:
        """Run `load`, then `work`, on one replica. Raises `WorkerDiedError` if `work` kills every one that takes it.

        Every call comes with its `load`, so a new replica can take over from a dead one at any time.
        """
        deaths = 0
        while True:
            replica, has_model = self._acquire(model_name, load), False
            try:
                get_result(replica.loaded)
                # Apart from the work, so that a replica that died idle, or cannot hold the weights, is not its fault.
                get_result(replica.actor.run.remote(load))
                has_model, replica.failed_starts = True, 0
                return get_result(replica.actor.run.remote(work))
            except WorkerDiedError as death:
                failed_starts, deaths = (0, deaths + 1) if has_model else (replica.failed_starts + 1, deaths)
                self._replace(replica, load, failed_starts, death)
                if deaths == MAX_WORKER_DEATHS:
                    raise
            finally:
                self._busy.discard(replica)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for replica in self._replicas:
                self._ray.kill(replica.actor)

    def _acquire(self, model_name: str, load: RemoteCall) -> _Replica:
        warn_at = time.monotonic() + _WARN_AFTER_SECONDS
        while True:
            with self._lock:
                if self._is_closed:
                    raise InputError(
                        f"--ray: workers died {MAX_WORKER_DEATHS} times in a row while loading {model_name}"
                    )
                self._replicas = self._replicas or [self._start(load, 0) for _ in range(self.size)]
                for replica in self._replicas:
                    if replica not in self._busy and self._ray.wait([replica.loaded], timeout=0)[0]:
                        self._busy.add(replica)
                        return replica
                if not self._busy and time.monotonic() > warn_at:
                    self._warn(f"--ray: {model_name} is still loading, or waits for room on the cluster")
                    warn_at = float("inf")
            time.sleep(_POLL_SECONDS)

    def _start(self, load: RemoteCall, failed_starts: int) -> _Replica:
        actor = self._actor_class.remote()
        return _Replica(actor, actor.run.remote(load), failed_starts)

    def _replace(self, replica: _Replica, load: RemoteCall, failed_starts: int, death: WorkerDiedError) -> None:
        with self._lock:
            if self._is_closed:
                return
            self._ray.kill(replica.actor)  # It may only be out of reach, and still hold its GPU.
            self._replicas.remove(replica)
            if failed_starts < MAX_WORKER_DEATHS:
                self._warn(f"--ray: a worker {death}; starting another")
                self._replicas.append(self._start(load, failed_starts))
            self._is_closed = not self._replicas
