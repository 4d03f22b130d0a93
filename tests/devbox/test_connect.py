import json
import tomllib
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.devbox.caller import Caller
from app.devbox.hub_tools import OTHER_TOOLS, WRITE_TOOLS
from app.devbox.jsonc import Document
from app.devbox.merge import merge
from app.models.errors import SetupError
from tests.support.commands import assert_refused, run
from tests.support.processes import TOKEN
from tests.support.release import run_in_release

URL = "https://memory.example.com"
HUB_URL = "https://hub.example.com"
NAME = "mempalace-gateway"
ENTRY = {"url": f"{URL}/mcp", "headers": {"X-Agent": "pi"}}
MOVED = ENTRY | {"url": "https://elsewhere.example.com/mcp"}
# As 0.1.0 wrote it. Users' files hold such entries, so it must always be recognised as ours.
RELEASED = {
    "url": f"{URL}/mcp",
    "headers": {"X-Agent": "pi", "X-Gateway-Entry": "v1:94559c802af76028"},
}


@pytest.fixture
def connect(tmp_path):
    def connect(*arguments, url=URL, **more):
        variables = more | {
            "MEMPALACE_GATEWAY_URL": url,
            "MEMPALACE_GATEWAY_TOKEN": TOKEN,
            "MEMPALACE_DEVICE": "Kim's box",
        }
        done = run(tmp_path, "connect", *arguments, HOME=tmp_path, **variables)
        assert TOKEN not in done.stdout + done.stderr
        return done

    return connect


@pytest.fixture
def config(tmp_path):
    return tmp_path / "config.json"


def write(config, entry=ENTRY):
    return merge([config], "mcp", NAME, entry, {})


def ours(config):
    return Document(config.read_bytes().decode()).find(["mcp", NAME]).value


@pytest.mark.parametrize(
    ("harness", "section", "reference", "own_keys"),
    [
        ("claude", "mcpServers", "${MEMPALACE_GATEWAY_TOKEN}", {"type": "http"}),
        ("opencode", "mcp", "{env:MEMPALACE_GATEWAY_TOKEN}", {"type": "remote", "oauth": False}),
        ("pi", "mcpServers", "${MEMPALACE_GATEWAY_TOKEN}", {"exposure": "direct"}),
    ],
)
def test_json_entries(connect, harness, section, reference, own_keys):
    headers = {
        "Authorization": f"Bearer {reference}",
        "X-Device": "Kim's box",
        "X-Agent": harness,
        "X-View": "compact",
    }
    entry = own_keys | {"url": f"{URL}/mcp", "headers": headers}
    assert json.loads(connect(harness, url=f"{URL}/mcp/").stdout) == {section: {NAME: entry}}


def test_the_codex_entry(connect):
    assert tomllib.loads(connect("codex", "--name", "memory").stdout)["mcp_servers"] == {
        "memory": {
            "url": f"{URL}/mcp",
            "bearer_token_env_var": "MEMPALACE_GATEWAY_TOKEN",
            "http_headers": {"X-Device": "Kim's box", "X-Agent": "codex", "X-View": "compact"},
        }
    }
    assert_refused(connect("codex", "--write"), "opencode and pi")


def test_the_option_for_wings_wins_over_the_variable(connect):
    def header(*options):
        printed = connect("pi", *options, MEMPALACE_WINGS="home").stdout
        return json.loads(printed)["mcpServers"][NAME]["headers"]["X-Wings"]

    assert header() == "home"
    assert header("--wing", "work-*", "--wing", "Büro, shared") == "work-*,B%C3%BCro,shared"


def headers_with(monkeypatch, wings):
    monkeypatch.setenv("MEMPALACE_GATEWAY_TOKEN", TOKEN)
    monkeypatch.setenv("MEMPALACE_WINGS", wings)
    return Caller.from_environment(URL).headers()


@pytest.mark.parametrize("typed", ["a,b c", " a , b c, ", '"a,b c"\r', "'a','b c'", "a,b c,a"])
def test_a_call_carries_the_wings_however_they_were_typed(monkeypatch, typed):
    assert headers_with(monkeypatch, typed)["X-Wings"] == "a,b c"


@pytest.mark.parametrize("wing", ["!id", "a${HOME}", "a$b", "a{env:X}", "{file:x}", "5%41", "家"])
def test_a_wing_reaches_the_gateway_with_nothing_for_a_harness_to_expand(monkeypatch, wing):
    header = headers_with(monkeypatch, wing)["X-Wings"]
    assert unquote(header) == wing
    assert header.isascii() and not set(header) & set("!${}")


@pytest.mark.parametrize(
    ("typed", "why"),
    [("", "no wing"), (" , ", "no wing"), ("*a", "at the end"), ("${WINGS}", "not expanded")],
)
def test_a_bad_list_of_wings_is_never_read_as_no_limit(monkeypatch, typed, why):
    with pytest.raises(SetupError, match=f"MEMPALACE_WINGS.*{why}"):
        headers_with(monkeypatch, typed)


@pytest.mark.parametrize(("harness", "section"), [("opencode", "mcp"), ("pi", "mcpServers")])
def test_an_entry_that_the_release_wrote_is_updated(connect, config, tmp_path, harness, section):
    options = harness, "--write", "--config", str(config)
    run_in_release(tmp_path, "-m", "app", "connect", *options, MEMPALACE_GATEWAY_URL=URL)
    assert "X-View" not in config.read_text()
    assert connect(*options, "--wing", "work").stdout.startswith("Updated")
    headers = json.loads(config.read_text())[section][NAME]["headers"]
    assert (headers["X-View"], headers["X-Wings"]) == ("compact", "work")


def test_every_tool_of_the_hub_is_either_on_or_off(stock):
    offered = [tool["name"] for tool in stock.hub.request("tools/list")["tools"]]
    assert sorted(offered) == sorted(WRITE_TOOLS + OTHER_TOOLS)
    assert "mempalace_checkpoint" in OTHER_TOOLS


def test_the_hub_entry_for_codex_and_pi_allows_only_writes(connect):
    codex = tomllib.loads(connect("codex", "--hub-url", f"{HUB_URL}/mcp", url="").stdout)
    assert codex["mcp_servers"]["mempalace"] == {
        "url": f"{HUB_URL}/mcp",
        "bearer_token_env_var": "MEMPALACE_HUB_TOKEN",
        "enabled_tools": list(WRITE_TOOLS),
    }
    assert json.loads(connect("pi", "--hub-url", HUB_URL).stdout)["mcpServers"]["mempalace"] == {
        "url": f"{HUB_URL}/mcp",
        "headers": {"Authorization": "Bearer ${MEMPALACE_HUB_TOKEN}"},
        "exposure": "hidden",
        "toolExposure": dict.fromkeys(WRITE_TOOLS, "direct"),
    }


def test_the_hub_entry_for_claude_comes_with_rules_that_deny_the_rest(connect):
    done = connect("claude", "--hub-url", HUB_URL, "--name", "hub")
    assert json.loads(done.stdout)["mcpServers"]["hub"]["url"] == f"{HUB_URL}/mcp"
    denied = json.loads(done.stderr.partition("settings.json:")[2])["permissions"]["deny"]
    assert denied == [f"mcp__hub__{tool}" for tool in OTHER_TOOLS]


def test_the_hub_entry_for_opencode_brings_its_rules_after_the_users_own(connect, config):
    rules = [("mempalace_mempalace_*", "deny"), *((f"mempalace_{t}", "allow") for t in WRITE_TOOLS)]
    printed = json.loads(connect("opencode", "--hub-url", HUB_URL).stdout)
    assert list(printed["permission"].items()) == rules
    config.write_text('{"permission": {"*": "ask"}}')
    options = "opencode", "--hub-url", HUB_URL, "--write", "--config", config
    assert [connect(*options).stdout.split()[0] for _ in range(2)] == ["Added", "mempalace"]
    assert list(json.loads(config.read_text())["permission"].items()) == [("*", "ask"), *rules]


def test_no_hub_entry_is_written_without_its_rules(config):
    config.write_text(before := '{"permission": "allow"}')
    with pytest.raises(SetupError, match=r"Changed nothing.*permission is not an object"):
        merge([config], "mcp", NAME, ENTRY, {"tool": "deny"})
    assert config.read_text() == before


def test_mistakes_with_the_hub_entry_are_named(connect):
    assert_refused(connect("pi", "--hub-url", ""), "--hub-url", "hub's address")
    assert_refused(connect("pi", "--hub-url", HUB_URL, "--wing", "work"), "ignores --wing")


def test_write_finds_the_real_files_and_follows_the_environment(connect, tmp_path):
    jsonc = tmp_path / ".config/opencode/opencode.jsonc"
    jsonc.parent.mkdir(parents=True)
    jsonc.write_text("// mine\n{}")
    for harness, file in {"opencode": jsonc, "pi": tmp_path / ".pi/agent/mcp.json"}.items():
        said = [connect(harness, "--write", url=url).stdout for url in (URL, URL, "http://moved")]
        assert "Added" in said[0] and "up to date" in said[1] and "Updated" in said[2]
        assert '"http://moved/mcp"' in file.read_text() and TOKEN not in file.read_text()
    assert [file.name for file in jsonc.parent.iterdir()] == ["opencode.jsonc"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// only a comment",
        "{}",
        '{"mcp":{}}',
        '\ufeff{\r\n\t"theme": "dark", // why\r\n\t"mcp": {\r\n\t\t"mempalace": {"url": "http://x//y"},\r\n\t},\r\n}\r\n',
        '/* { */ {\n    "a": "/* no comment */ ,}", "b": [1, 2,] // "mcp": {\n} // end',
        '{\n  "mcp": {\n    // "mempalace-gateway": {}\n  },\n  "x": {"mcp": 1, "é": 1.50}\n}\n',
    ],
)
def test_everything_else_in_the_file_stays_as_it_was(config, text):
    config.write_bytes(text.encode())
    write(config)
    write(config, MOVED)
    written = config.read_bytes().decode()
    assert ours(config)["url"] == MOVED["url"]
    remaining = iter(written)
    assert all(char in remaining for char in text)  # in order, so there were only insertions
    assert written.count("\n") == written.count("\r\n") or "\r" not in text


@given(st.dictionaries(st.text(), st.text() | st.lists(st.text())), st.sampled_from([None, 0, 4]))
def test_any_json_keeps_its_meaning(others, indent):
    document = Document(json.dumps({"x": others, "mcp": others}, indent=indent, ensure_ascii=False))
    merged = json.loads(document.with_value(["mcp", NAME], ENTRY))
    assert merged == {"x": others, "mcp": others | {NAME: ENTRY}}


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('"pi"', '"my pi"', "edited by hand"),
        ('"url"', '"enabled": false, "url"', "edited by hand"),
        ('"url"', '/* keep */ "url"', "edited by hand"),
        ("X-Gateway-Entry", "X-Other", "not written by this command"),
    ],
)
def test_a_hand_edit_or_anothers_entry_wins(config, old, new, why):
    write(config)
    config.write_text(edited := config.read_text().replace(old, new))
    assert why in write(config, MOVED)
    assert config.read_text() == edited


def test_a_released_entry_is_still_ours_even_when_reformatted(config):
    config.write_text(json.dumps({"mcp": {NAME: RELEASED}}, sort_keys=True))
    assert write(config, MOVED).startswith("Updated")


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"[]", "top level is not an object"),
        (b'{"mcp": []}', "mcp is not an object"),
        (b'{"mcp": {}, "mcp": {}}', "mcp appears twice"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_merged_is_not_changed(config, content, why):
    config.write_bytes(content)
    with pytest.raises(SetupError, match=f"Changed nothing.*{why}"):
        write(config)
    assert config.read_bytes() == content


def test_a_symlink_and_the_mode_survive(config, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o600)
    config.symlink_to(real)
    write(config)
    assert config.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert ours(real)["url"] == ENTRY["url"]
    assert len(list(tmp_path.iterdir())) == 2
