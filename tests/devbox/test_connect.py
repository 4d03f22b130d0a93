import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.devbox.jsonc import Document
from app.devbox.merge import merge
from app.models.errors import SetupError
from tests.support.commands import assert_refused, run
from tests.support.processes import TOKEN

URL = "https://memory.example.com"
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
    def connect(*arguments, url=URL):
        variables = {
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
    return merge([config], "mcp", NAME, entry)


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
    headers = {"Authorization": f"Bearer {reference}", "X-Device": "Kim's box", "X-Agent": harness}
    entry = own_keys | {"url": f"{URL}/mcp", "headers": headers}
    assert json.loads(connect(harness, url=f"{URL}/mcp/").stdout) == {section: {NAME: entry}}


def test_the_codex_entry(connect):
    assert tomllib.loads(connect("codex", "--name", "memory").stdout)["mcp_servers"] == {
        "memory": {
            "url": f"{URL}/mcp",
            "bearer_token_env_var": "MEMPALACE_GATEWAY_TOKEN",
            "http_headers": {"X-Device": "Kim's box", "X-Agent": "codex"},
        }
    }
    assert_refused(connect("codex", "--write"), "opencode and pi")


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
