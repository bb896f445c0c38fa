"""Serve the viewer on loopback."""

import logging
import os
import socket
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import ServiceUnavailable
from werkzeug.serving import BaseWSGIServer, make_server

from babygen_eval.tasks.errors import InputError

HOST = "127.0.0.1"
DEFAULT_PORT = 8280  # The same from run to run, so that links keep working.


class Closable:
    """An application that can be left idle. Python aborts if it exits while a request's thread is inside OpenCV."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app, self._working, self._closed = app, 0, False
        self._changed = threading.Condition()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._changed:
            app = ServiceUnavailable() if self._closed else self._app
            self._working += 1
        try:
            return app(environ, start_response)
        finally:
            with self._changed:
                self._working -= 1
                self._changed.notify_all()

    def close(self) -> None:
        """Refuse new requests, and wait for those that are being worked on."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._working)


def listen(app: WSGIApplication, port: int | None) -> BaseWSGIServer:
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
