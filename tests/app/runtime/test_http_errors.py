import json

import pytest

from babygen_eval.runtime.http_errors import from_error_object, from_response
from tests.app.generate.services import NO_CREDIT, RATE_LIMITED, in_flight_budget, upstream
from tests.loopback import Response


def google(code, message):
    return Response({"error": {"code": code, "message": message, "details": [{"retryDelay": "57s"}]}}, code)


def read(response):
    return from_response(response.status, json.dumps(response.body), {})


@pytest.mark.parametrize(
    ("response", "kind", "is_congestion", "delay"),
    [
        (in_flight_budget("120"), "unbilled", True, 120),
        (upstream(429, RATE_LIMITED), "unbilled", True, None),
        (upstream(429, '{"error": {"message": "Resource exhausted"}}'), "unbilled", True, None),
        (upstream(429, '{"error": {"code": "insufficient_quota"}}'), "fatal", False, None),
        (upstream(429, "Quota exceeded for metric: free_tier_requests, limit: 0"), "fatal", False, None),
        (NO_CREDIT, "fatal", False, None),
        (google(429, "Quota exceeded for metric: requests, limit: 0, model: m"), "fatal", False, None),
        (upstream(502, RATE_LIMITED), "failed", False, None),
    ],
)
def test_an_error_means_the_same_with_status_200(response, kind, is_congestion, delay):
    for failure in (read(response), from_error_object(response.body["error"])):
        assert (failure.kind, failure.is_congestion, failure.retry_after) == (kind, is_congestion, delay)


@pytest.mark.parametrize("limit", ["limit: 10", "limit: 0.5", "limit: 05", "retry-limit: 0"])
def test_only_a_limit_of_zero_is_no_quota(limit):
    failure = read(google(429, f"Quota exceeded for metric: requests, {limit}, model: m"))
    assert (failure.kind, failure.retry_after) == ("unbilled", 57)


@pytest.mark.parametrize(
    "raw", ["too large", '{"error": {"message": "too large"}}', {"error": {"message": "too large"}}]
)
def test_the_upstream_cause_is_shown(raw):
    assert read(upstream(400, raw)).message == "HTTP 400: Provider returned error (Host: too large)"


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("The image has been blocked by your current safety settings for person/face generation.", "refused"),
        ("This prompt contains sensitive words that violate Google's Responsible AI practices.", "refused"),
        ("Veo could not generate videos because of third-party content. Support codes: 35561574", "refused"),
        ("Allow (All ages) is not available to you; see the safety settings documentation.", "failed"),
    ],
)
def test_googles_safety_blocks_are_refusals(words, kind):
    assert read(google(400, words)).kind == from_error_object({"code": 3, "message": words}).kind == kind
