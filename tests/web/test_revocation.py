"""Revoking a token or a device while the gateways run."""

import json
import os
import re
from datetime import UTC, datetime

import pytest

from app.web.revocations import UnreadableRevocations, read_revocations, revoke_device
from app.web.tokens import new_device_token
from tests.support.checks import assert_problem, program
from tests.support.commands import assert_refused, checked, run
from tests.support.processes import ROOT, TOKEN, clean_environment, wait_until
from tests.support.tokens import DEVICE_SECRET
from tests.web.test_tokens import RELEASED_TOKENS, get, signed

ID = "1cd6b3086bbbb0e5"
MARCH_14 = datetime(2026, 3, 14, 9, 30, tzinfo=UTC).timestamp()


@pytest.fixture(scope="module")
def gateways(rigs, stock, tmp_path_factory):
    """Two gateways that share one file."""
    file = tmp_path_factory.mktemp("revocations") / "revoked"
    settings = {"device_token_secret": DEVICE_SECRET, "revocation_file": file, "log_refs": True}
    with (
        rigs.gateway(stock.hub, **settings) as first,
        rigs.gateway(stock.hub, revoked_tokens="laptop", **settings) as second,
    ):
        yield first, second, file


@pytest.fixture
def file(gateways):
    """The gateways' file, which each test finds not yet made."""
    yield gateways[2]
    gateways[2].unlink(missing_ok=True)


def revoke(file, *arguments):
    return run(file.parent, "token", "revoke", *arguments, GATEWAY_REVOCATION_FILE=file)


def token_for(device, wings=None):
    return new_device_token(DEVICE_SECRET, device, "pi", 1, wings)[0]


def statuses(gateways, *tokens):
    first, second = ([get(one, token).status_code for token in tokens] for one in gateways[:2])
    assert first == second
    return first


def test_revoking_a_device_ends_its_tokens_of_every_release_but_not_a_later_one(gateways, file):
    stolen = [token_for("box"), token_for("Box", ["billing"]), *RELEASED_TOKENS.values()]
    others = [token_for("box 2"), TOKEN]
    assert set(statuses(gateways, *stolen, *others)) == {200}
    assert revoke(file, "--device", " box").returncode == 0
    assert set(statuses(gateways, *stolen)) == {401}
    assert set(statuses(gateways, *others, later := token_for("box"))) == {200}
    assert_problem(get(gateways[0], stolen[0]), 401, "unauthorized", "revoked")
    revoke_device(file, "box")
    assert statuses(gateways, later, token_for("box")) == [401, 200]


def test_a_token_is_revoked_by_the_id_that_the_status_gives(gateways, file):
    lost, kept = token_for("box"), token_for("box")

    def id_of(token):
        return get(gateways[0], token, "/v1/status").json()["results"][0]["access"]["token_id"]

    assert id_of(TOKEN) is None
    file.write_text("# An editor left no line break here.")
    assert revoke(file, id_of(lost).upper()).returncode == 0
    assert statuses(gateways, lost, kept) == [401, 200]


@pytest.mark.parametrize(
    ("spoil", "naming"),
    [
        (lambda file: file.write_text("\nlaptop\n"), "Line 2"),
        (lambda file: file.write_text(f"token {ID}", encoding="utf-16"), "UTF-8"),
        (lambda file: file.symlink_to("unmounted"), "No such file"),
        (lambda file: file.symlink_to("."), "directory"),
    ],
)
def test_a_file_that_cannot_be_read_refuses_device_tokens_only(gateways, file, spoil, naming):
    spoil(file)
    refusal = get(gateways[0], token := token_for("box"))
    assert_problem(refusal, 401, "unauthorized", naming)
    assert str(file.parent) not in refusal.text
    assert naming in gateways[0].log_lines("revocations_unreadable")[-1]["message"]
    assert statuses(gateways, TOKEN) == [200]
    file.unlink()
    assert statuses(gateways, token) == [200]


def test_the_documented_recipe_shows_what_a_device_read_and_tried(gateways, file, stock):
    gateway = gateways[0]
    token, token_id = new_device_token(DEVICE_SECRET, "laptop", "pi", 1)
    read = get(gateway, token, f"/v1/recall?ref={stock.ids['redis']}").json()["results"][0]
    get(gateway, token_for("desktop"))
    revoke_device(file, "laptop")
    get(gateway, token)
    last = get(gateway, signed(device="laptop", exp=1, jti=ID)).headers["x-request-id"]
    wait_until(lambda: last in gateway.output(), "the last log line")

    (recipe,) = re.findall(r"^jq [^`]+", (ROOT / "docs/security.md").read_text(), re.MULTILINE)
    program("jq")
    # The journal holds systemd's own lines too.
    (file.parent / "gateway.log").write_text(f"Started mempalace-gateway.\n{gateway.output()}")
    printed = checked("sh", "-c", recipe, cwd=file.parent, env=clean_environment()).stdout
    assert [
        (line["status"], line["token_id"], line["wings"], line["refs"])
        for line in map(json.loads, printed.splitlines())
    ] == [
        (200, token_id, ["billing"], [read["ref"]]),
        (401, token_id, None, None),
        (401, ID, None, None),
    ]


def test_a_name_among_the_revoked_ids_is_warned_of(gateways):
    quiet, warned, _ = gateways
    assert quiet.log_lines("settings") == []
    assert "token revoke --device" in warned.log_lines("settings")[0]["message"]


def test_a_command_that_revokes_nothing_says_so(tmp_path):
    file = tmp_path / "revoked"
    assert_refused(run(tmp_path, "token", "revoke", ID), "GATEWAY_REVOCATION_FILE is not set")
    assert_refused(revoke(file, "laptop"), "--device")
    assert_refused(revoke(file, ID, "--device", "laptop"), "either")
    assert_refused(revoke(file, "--device", "box\ntoken"), "--device must be")
    assert not file.exists()
    file.write_text("laptop")
    assert_refused(revoke(file, ID), "Revoked nothing", "Line 1")


def test_a_gateway_of_another_user_can_read_a_new_file(tmp_path):
    usual = os.umask(0o077)
    try:
        revoke_device(tmp_path / "revoked", "box")
    finally:
        os.umask(usual)
    assert (tmp_path / "revoked").stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize(
    "text",
    [
        f"token {ID}\ndevice Kim's box before 2026-03-14T09:30:00+00:00\n",
        f"\ufeff# lost\r\n{ID.upper()}\r\n\r\n DEVICE\tkim's  box before 2026-03-14 09:30Z # bus",
        f'token "{ID}"\rdevice "Kim\'s box" before 2026-03-14T10:30:00+01:00\r'
        "device Kim's box before 2020-01-01T00:00:00Z\r",
    ],
)
def test_the_file_as_people_save_it(tmp_path, text):
    (tmp_path / "revoked").write_bytes(text.encode())
    revoked = read_revocations(tmp_path / "revoked")
    assert revoked.cover(ID, "other", MARCH_14)
    assert [revoked.cover("", "Kim's box", MARCH_14 + late) for late in (0, 0.01)] == [True, False]


@pytest.mark.parametrize(
    "line",
    [
        "device laptop",
        "device laptop before 2026-03-14",
        "device laptop before 2026-03-14T09:30:00",
        "device laptop before 14/03/2026",
        f"token {ID[:-1]}",
        f"token {ID}, {ID}",
        f"user {ID}",
    ],
)
def test_a_line_that_is_unclear_is_never_passed_over(tmp_path, line):
    (tmp_path / "revoked").write_text(line)
    with pytest.raises(UnreadableRevocations, match="Line 1"):
        read_revocations(tmp_path / "revoked")
