"""Joining a Ray cluster, or starting a private one."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from babygen_eval.runtime.workers import usable_cores
from babygen_eval.tasks.errors import InputError, import_extra

_CONNECT_SECONDS = 5  # Ray itself would try an address for minutes.
_SETTINGS_FRAME = b"\x04"  # In HTTP/2, on which Ray's servers run, each side begins with a frame of this type.
_HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes(3) + _SETTINGS_FRAME + bytes(5)
_NO_LOGS = {"log_to_driver": False, "logging_level": logging.CRITICAL}
_PRIVATE_CLUSTER_VARIABLES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system: use loopback, and look for no route to the internet.
}


@contextmanager
def connect(address: str) -> Iterator[None]:
    """Be on the cluster: ``local``, ``auto``, HOST:PORT or ``ray://HOST:PORT``. A session already open is used."""
    ray = import_extra("ray", "ray")
    if ray.is_initialized():
        yield
        return
    if address == "auto":
        try:
            address = ray._private.services.get_ray_address_from_environment("auto", None)
        except ConnectionError:
            raise InputError("--ray auto: no cluster runs here, and RAY_ADDRESS is not set; try --ray local") from None
    if address != "local":
        _check_reachable(address)
    if address.startswith("ray://"):
        import_extra("grpc", "ray")
    with private_cluster(num_cpus=usable_cores()) if address == "local" else _session(ray, address):
        yield


@contextmanager
def private_cluster(**sizes: int) -> Iterator[None]:
    """A cluster on this machine that listens on loopback alone, contacts nobody, and ends with the block."""
    ray = import_extra("ray", "ray")
    with (
        patch.dict(os.environ, _PRIVATE_CLUSTER_VARIABLES),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # Ray read the variable when it was imported.
        # With the dashboard and usage statistics off, this server still asks three clouds' metadata addresses
        # where it runs. No setting stops that, and we need nothing else from it.
        patch("ray._private.node.Node.start_api_server"),
        # A TPU's type would be asked of Google's metadata address.
        _session(ray, "local", include_dashboard=False, resources={"TPU": 0}, **sizes),
    ):
        yield


@contextmanager
def _session(ray: Any, address: str, **options: Any) -> Iterator[None]:
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        try:
            ray.init(address, **_NO_LOGS, **options)
        except Exception as error:
            raise InputError(f"--ray {address}: {' '.join(str(error).split())[:400]}") from error
        finally:
            if on_termination is not None and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_termination)  # Ray's handler would exit without saving replies.
        # News of a dead worker or node is printed on standard output whatever the settings, and would spoil --json.
        with patch("ray._private.worker._worker_logs_enabled", False, create=True):
            yield
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme not in ("", "ray") or parts.path or not parts.hostname or not parts.port:
            raise ValueError
        with (
            socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS) as connection,
            connection.makefile("rb") as reply,
        ):
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            connection.sendall(_HTTP2_PREFACE)
            if reply.read(4)[3:] != _SETTINGS_FRAME:
                raise InputError(f"--ray {address}: that port is not Ray's; a head uses 6379, and ray:// 10001")
    except ValueError:
        raise InputError(f"--ray {address}: write local, auto, HOST:PORT or ray://HOST:PORT") from None
    except OSError as error:
        raise InputError(f"--ray {address}: no cluster can be reached there ({error.strerror or error})") from error
