"""Keep other web pages out. The browser that shows the viewer also runs their scripts, and can reach loopback."""

from flask import Response, abort, request

from babygen_eval.runtime.loopback import names_loopback

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def reject_cross_site_requests() -> None:
    host = request.headers.get("Host", "")
    if not names_loopback(host):
        abort(403, "The viewer answers only at 127.0.0.1 or localhost.")
    other_origin = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
    other_site = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    follows_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    if other_origin or (other_site and not follows_link):
        abort(403, "The viewer refuses requests from other origins.")


def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
