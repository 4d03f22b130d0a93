"""The explorer's files over HTTP."""

import re
import shutil
import sys
import zipfile

import httpx
import pytest

from app.web.explorer import FOLDER
from tests.support.checks import assert_problem, assert_stamped
from tests.support.commands import checked
from tests.support.processes import AUTH, ROOT, Gateway

BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
FILES = {
    "/": "text/html",
    "/ui": "text/html",
    "/ui/": "text/html",
    "/ui/scripts/main.js": "text/javascript",
    "/ui/scripts/parts/masthead.js": "text/javascript",
    "/ui/explorer.css": "text/css",
    "/ui/icon.svg": "image/svg+xml",
}


def send(gateway, path, headers, method="GET"):
    return httpx.request(method, gateway.url + path, headers=headers, trust_env=False, verify=False)


@pytest.mark.parametrize(("path", "media_type"), FILES.items())
def test_files_need_no_token_but_pass_the_host_check(served, path, media_type):
    response = send(served, path, BROWSER)
    assert response.status_code == 200 and response.headers["content-type"].startswith(media_type)
    assert_stamped(response, "none")
    policy = response.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in policy and "script-src 'self';" in policy
    assert "unsafe" not in policy
    assert_problem(send(served, path, BROWSER | {"Host": "other.test"}), 403, "host_not_allowed")


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("GET", "/", {"Accept": "*/*"}),
        ("GET", "/", {"Accept": "application/json"}),
        ("POST", "/", BROWSER),
        ("POST", "/ui/", BROWSER),
        ("GET", "/ui/other", BROWSER),
        ("GET", "/ui/scripts", BROWSER),
        ("GET", "/ui/scripts/types.d.ts", BROWSER),
        ("GET", "/ui/%2e%2e/settings.py", BROWSER),
    ],
)
def test_other_requests_are_answered_as_for_an_unknown_path(served, method, path, headers):
    assert_problem(send(served, path, headers, method), 401, "unauthorized")
    assert_problem(send(served, path, headers | AUTH, method), 404, "not_found")


def test_the_page_names_every_module_and_the_browser_fetches_each_once(tab):
    page = tab.open("status")
    modules = sorted(
        f"{tab.url}/ui/{path.relative_to(FOLDER).as_posix()}" for path in FOLDER.rglob("*.js")
    )
    named = page.locator("[rel=modulepreload]").evaluate_all("links => links.map((l) => l.href)")
    assert sorted(named) == modules
    assert sorted(call.url for call in tab.requests if call.url.endswith(".js")) == modules


def test_all_files_share_one_route_in_the_metrics(served):
    for path in [*FILES, "/ui/scripts/other.js"]:
        send(served, path, BROWSER)
    assert set(re.findall(r'route="(/ui[^"]*)"', send(served, "/metrics", AUTH).text)) == {"/ui"}


def test_it_can_be_turned_off(hub, tmp_path):
    with Gateway(tmp_path, hub, explorer="false") as gateway:
        for path in FILES:
            assert_problem(send(gateway, path, BROWSER), 401, "unauthorized")
            assert_problem(send(gateway, path, BROWSER | AUTH), 404, "not_found")
            assert_problem(send(gateway, path, {"Origin": gateway.url}), 403, "origin_not_allowed")


def test_every_file_is_in_the_wheel(tmp_path):
    shutil.copytree(ROOT / "app", tmp_path / "app", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    checked(sys.executable, "-m", "uv", "build", "--wheel", cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("app/explorer/")}
    assert packed == {path.relative_to(ROOT).as_posix() for path in FOLDER.rglob("*.*")}
