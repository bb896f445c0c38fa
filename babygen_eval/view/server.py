"""Serve the viewer on loopback."""

import logging
import os
import socket

from flask import Flask
from werkzeug.serving import BaseWSGIServer, make_server

from babygen_eval.tasks.errors import InputError

HOST = "127.0.0.1"
DEFAULT_PORT = 8280  # The same from run to run, so that links keep working.


def listen(app: Flask, port: int | None) -> BaseWSGIServer:
    """A server on `port` (0 for any free one), or else on `DEFAULT_PORT` if that is free."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # No line for each request.
    try:
        listener = socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            raise InputError(f"--port {port}: {os.strerror(error.errno or 0)}; choose another") from error
        listener = socket.create_server((HOST, 0))
    with listener:
        return make_server(HOST, listener.getsockname()[1], app, threaded=True, fd=listener.fileno())
