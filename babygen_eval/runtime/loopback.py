"""Tell a request that was meant for this machine."""

import re

_LOOPBACK = re.compile(r"(127(\.\d{1,3}){3}|localhost|\[::1\])(:\d+)?", re.IGNORECASE)


def names_loopback(host: str) -> bool:
    """Of a Host header. A hostile name that resolves to 127.0.0.1 fails. Any port will do, for SSH's forwarding."""
    return bool(_LOOPBACK.fullmatch(host))
