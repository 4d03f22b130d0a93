"""The programs in examples/, on clients that are generated from a running gateway's document."""

import os
import shutil

import pytest

from tests.support import seed
from tests.support.checks import program, skip_unless_in_ci
from tests.support.commands import checked
from tests.support.processes import CACHE, ROOT, TOKEN, clean_environment

TOOLS = CACHE / "examples"


@pytest.fixture
def run(extended, tmp_path):
    """Runs a command in a folder that has the examples and the gateway's openapi.json."""
    if not (TOOLS / "ready").exists():
        skip_unless_in_ci("The generators are not installed: run `make .cache/examples/ready`")
    for language in ("python", "typescript"):
        shutil.copytree(ROOT / "examples" / language, tmp_path, dirs_exist_ok=True)
    (tmp_path / "openapi.json").write_text(extended.gateway.http.get("/openapi.json").text)
    folders = [
        TOOLS / "python" / "bin",
        TOOLS / "node" / "node_modules" / ".bin",
        os.environ["PATH"],
    ]
    env = clean_environment() | {
        "PATH": os.pathsep.join(map(str, folders)),
        "MEMPALACE_GATEWAY_URL": extended.gateway.url,
        "MEMPALACE_GATEWAY_TOKEN": TOKEN,
    }
    return lambda *command, **more: checked(*command, cwd=tmp_path, env=env, **more).stdout


def test_python_plots_a_topic_by_month(run, extended):
    options = "--meta", "none", "--output-path", "gateway_client", "--fail-on-warning"
    run("openapi-python-client", "generate", "--path", "openapi.json", *options)
    rows = [
        line.split() for line in run("python", "topic_by_month.py", "err_qx", "redis").splitlines()
    ]
    assert sum(int(row[1]) for row in rows) == 14
    assert sum(int(row[3]) for row in rows) == len(extended.gateway.every("drawers", limit=100))


def test_typescript_keeps_pinned_refs_and_resolves_them(run, extended, tmp_path):
    node = program("node")
    (tmp_path / "node_modules").symlink_to(TOOLS / "node" / "node_modules")
    run("openapi-typescript", "openapi.json", "--output", "gateway.d.ts")
    run("tsc")
    refs = run(node, "citations.ts", "gather", "why did we drop redis", "ERR_QX_4417", "svc")
    stale = f"{extended.ids['cjk']}@00000000 nothing@00000000"
    resolved = run(node, "citations.ts", "resolve", input=refs + stale)
    assert resolved.count(": unchanged\n") == len(refs.split()) > 1
    assert all(text in resolved for text in (seed.REDIS_NOTE, seed.ERROR_NOTE))
    assert ": drawer_changed\n" in resolved and ": gone\n" in resolved
