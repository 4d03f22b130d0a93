"""Assertions that many tests share."""

import os
import shutil

import pytest


def texts(envelope):
    return [result["text"] for result in envelope["results"]]


def ids(envelope):
    return [result["source"]["drawer_id"] for result in envelope["results"]]


def triples(results):
    return [(fact["subject"], fact["predicate"], fact["object"]) for fact in results]


def codes(envelope):
    return [notice["code"] for notice in envelope["notices"]]


def assert_stamped(response, trust):
    headers = response.headers
    assert headers["x-provenance-trust"] == trust
    assert ("x-provenance-primary" in headers) == (trust != "none")
    assert headers["x-provenance-device"] and headers["x-provenance-agent"]
    assert headers["x-request-id"]
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


def assert_problem(response, status, code, naming=""):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (problem["status"], problem["code"]) == (status, code)
    assert naming in problem["detail"]
    assert problem["provenance"]["request_id"] == response.headers["x-request-id"]
    assert ("retry-after" in response.headers) == (status == 503)
    assert (response.headers.get("www-authenticate") == "Bearer") == (status == 401)
    assert_stamped(response, problem["provenance"]["trust"])


def skip_unless_in_ci(reason):
    """CI installs everything, so there a missing program is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or skip_unless_in_ci(f"{name} is not on PATH")


def slow(*values):
    """Parameters that `make test-slow` and CI run, and `make test` does not."""
    return pytest.param(*values, marks=pytest.mark.slow)


def thorough(*values):
    """Parameters that only `make test-thorough` runs."""
    return pytest.param(*values, marks=pytest.mark.thorough)
