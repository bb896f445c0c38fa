"""Listen, and hand requests to Waitress's threads."""

import logging
import os
import socket
from typing import NamedTuple

import waitress
from flask import Flask

from babygen_eval.runtime.loopback import names_loopback
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError

TOKEN_VARIABLE = "BABYGEN_SERVE_TOKEN"
MAX_REQUEST_BYTES = 256 * 2**20  # Over a hundred PNG files of 1024 px.
_IN_MEMORY = 16 * 2**20  # A larger request waits its turn in a temporary file.
_RECEIVED_AT_ONCE = 2**20


class Listener(NamedTuple):
    socket: socket.socket
    url: str
    token: str | None


def listen(host: str, port: int) -> Listener:
    """Before the workers start, so that a port in use is reported at once."""
    name = f"[{host}]" if ":" in host else host
    token = read_key(TOKEN_VARIABLE) if os.environ.get(TOKEN_VARIABLE, "").strip() else None
    if token is None and not names_loopback(name):
        raise InputError(f"--host {host} lets other machines in; set {TOKEN_VARIABLE} to a token that they must send")
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"--host {host} --port {port}: {error.strerror}") from error
    return Listener(bound, f"http://{name}:{bound.getsockname()[1]}", token)


def serve_forever(app: Flask, listener: Listener, workers: int) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Requests are meant to queue for the workers.
    waitress.serve(
        app,
        sockets=[listener.socket],
        threads=2 * workers + 4,  # Enough to have work waiting for each; no more, as each holds a request in memory.
        max_request_body_size=MAX_REQUEST_BYTES,
        inbuf_overflow=_IN_MEMORY,
        recv_bytes=_RECEIVED_AT_ONCE,
        _quiet=True,
    )
