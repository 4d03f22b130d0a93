import base64
import re
import time

import pytest
from jose import jwt

from app.web.tokens import AUDIENCE_WITH_WINGS, new_device_token, read_device_token
from tests.support.checks import assert_problem, assert_stamped
from tests.support.commands import assert_refused, run
from tests.support.processes import TOKEN
from tests.support.release import run_in_release
from tests.support.tokens import DEVICE_SECRET, METRICS_TOKEN, PREVIOUS_TOKEN
from tests.web.device_tokens import CLAIMS, RELEASED_TOKENS, get, segment, signed


@pytest.fixture(scope="module")
def keyed(rigs, stock):
    secrets = {
        "previous_token": PREVIOUS_TOKEN,
        "metrics_token": METRICS_TOKEN,
        "device_token_secret": DEVICE_SECRET,
        "revoked_tokens": "00000000000000aa, 00000000000000BB",
    }
    with rigs.gateway(stock.hub, **secrets) as gateway:
        yield gateway


def test_the_previous_token_opens_and_shows_who_still_uses_it(keyed):
    assert get(keyed, PREVIOUS_TOKEN, device="laggard").is_success
    assert get(keyed, TOKEN, device="prompt").is_success
    assert keyed.metric("previous_token_requests_total", device="laggard") == 1
    assert keyed.metric("previous_token_requests_total", device="prompt") == 0


def test_the_metrics_token_opens_metrics_and_nothing_else(keyed):
    assert get(keyed, METRICS_TOKEN, "/metrics").is_success
    for path in ("/v1/status", "/mcp", "/elsewhere"):
        assert_problem(get(keyed, METRICS_TOKEN, path), 401, "unauthorized", "only /metrics")
    assert_problem(get(keyed, signed(), "/metrics"), 401, "unauthorized")


def test_a_device_token_from_the_command_replaces_the_headers(keyed, tmp_path):
    secrets = {"GATEWAY_DEVICE_TOKEN_SECRET": DEVICE_SECRET, "HOME": tmp_path}
    made = run(
        tmp_path, "token", "device", "devbox-2", "--agent", "codex", "--days", "2", **secrets
    )
    (token,) = made.stdout.splitlines()
    claims = jwt.get_unverified_claims(token)
    assert f"token revoke {claims['jti']}" in made.stderr and "No hub answered" in made.stderr
    assert claims["exp"] == pytest.approx(time.time() + 2 * 86400, abs=600)
    response = get(keyed, token)
    assert_stamped(response, "verified")
    provenance = response.json()["provenance"]
    assert (provenance["device"], provenance["agent"]) == ("devbox-2", "codex")


def test_a_token_from_the_command_reads_only_the_wings_that_it_lists(keyed, tmp_path):
    def make(*options):
        secrets = {"GATEWAY_DEVICE_TOKEN_SECRET": DEVICE_SECRET}
        command = "token", "device", "box", "--agent", "pi", *options
        return run(tmp_path, *command, GATEWAY_HUB_URL=keyed.hub.url, **secrets)

    made = make("--wing", "bill*", "--wing", "My-Project")
    assert "wings: billing, my_project." in made.stderr
    token = made.stdout.strip()
    assert {wing["wing"] for wing in get(keyed, token).json()["results"]} == {
        "billing",
        "my_project",
    }
    for mistake in ("", "a*b", "$WING", "billing,$WING"):
        refused = make("--wing", mistake)
        assert_refused(refused, "--wing")
        assert refused.stdout == ""


def test_the_token_commands_need_no_setting_that_they_do_not_use(tmp_path):
    (tmp_path / "secret").write_text(DEVICE_SECRET)
    (tmp_path / ".env").write_text(
        "GATEWAY_DEVICE_TOKEN_SECRET_FILE=secret\nGATEWAY_REVOCATION_FILE=revoked\n"
        "GATEWAY_TOKEN_FILE=only-for-root\nGATEWAY_HUB_TOKEN_FILE=only-for-root\n"
        "GATEWAY_OAUTH_ISSUER=half-done\nGATEWAY_ALOWED_HOSTS=a\nGATEWAY_EXPLORER: no\n"
    )
    made = run(tmp_path, "token", "device", "box", "--agent", "pi")
    token = read_device_token(made.stdout.strip(), DEVICE_SECRET)
    assert (made.returncode, token.device) == (0, "box")
    # This one is needed only to list the wings.
    assert re.findall(r"GATEWAY_\w+", made.stderr) == ["GATEWAY_HUB_TOKEN_FILE"]
    assert run(tmp_path, "token", "revoke", token.id).returncode == 0
    assert run(tmp_path, "token", "new").returncode == 0


@pytest.mark.parametrize("name", RELEASED_TOKENS)
def test_a_released_device_token_still_opens(keyed, name):
    assert get(keyed, RELEASED_TOKENS[name]).headers["x-provenance-device"] == "box"


def test_device_tokens_are_off_by_default(stock, tmp_path):
    assert_problem(get(stock.gateway, signed()), 401, "unauthorized")
    refused = run(tmp_path, "token", "device", "a", "--agent", "b")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "GATEWAY_DEVICE_TOKEN_SECRET" in refused.stderr


@pytest.mark.parametrize(
    ("given", "admitted"),
    [(None, None), (["work-*", "Büro"], ("work-*", "Büro")), (["a, b", " a "], ("a", "b"))],
)
def test_a_token_carries_its_wings(given, admitted):
    token, _ = new_device_token(DEVICE_SECRET, "box", "pi", 1, given)
    assert read_device_token(token, DEVICE_SECRET).wings == admitted


@pytest.mark.parametrize("wings", [[], [" "], ["a*b"]])
def test_a_bad_list_of_wings_makes_no_token(wings):
    with pytest.raises(ValueError, match=r"no wing|only at the end"):
        new_device_token(DEVICE_SECRET, "box", "pi", 1, wings)


ADMIT_EACH = """
import sys
from app.models.errors import Unauthorized
from app.models.provenance import Provenance
from app.web.exchange import Exchange
from app.web.tokens import Keyring

for token in sys.argv[2:]:
    try:
        Keyring({}, sys.argv[1], ()).admit([f"Bearer {token}"], Exchange(Provenance(), "/v1/wings"))
        print("admitted")
    except Unauthorized:
        print("refused")
"""


def test_the_release_refuses_a_token_with_wings_and_no_other(tmp_path):
    tokens = [new_device_token(DEVICE_SECRET, "box", "pi", 1, w)[0] for w in (None, ["work"])]
    said = run_in_release(tmp_path, "-c", ADMIT_EACH, DEVICE_SECRET, *tokens)
    assert said.split() == ["admitted", "refused"]


HEADER, _, SIGNATURE = signed().split(".")
BAD_TOKENS = {
    "expired": signed(exp=1_000_000_000),
    "revoked": signed(jti="00000000000000bb"),
    "minted with the shared token": signed(secret=TOKEN),
    "another algorithm": signed(algorithm="HS512"),
    "another audience": signed(aud="other"),
    "no audience": signed(without="aud"),
    "wings in version 1": signed(wings=["work"]),
    "version 2 without wings": signed(aud=AUDIENCE_WITH_WINGS),
    "both versions": signed(aud=[CLAIMS["aud"], AUDIENCE_WITH_WINGS], wings=["work"]),
    **{
        f"wings that are {wings}": signed(aud=AUDIENCE_WITH_WINGS, wings=wings)
        for wings in (None, "work", [], [""], [1], [["a"]], {"a": 1}, ["a,b"], ["a*b"], ["a\nb"])
    },
    "no expiry": signed(without="exp"),
    "an expiry that is no number": signed(exp="4102444800"),
    "no id": signed(without="jti"),
    "no device": signed(without="device"),
    "a device that is no header value": signed(device="a\r\nb"),
    "altered claims": f"{HEADER}.{segment(CLAIMS | {'device': 'other'})}.{SIGNATURE}",
    "altered spare bits": signed()[:-1] + chr(ord(SIGNATURE[-1]) + 1),
    "unsigned": f"{segment({'alg': 'none'})}.{segment(CLAIMS)}.",
    "a header that is no object": f"{segment([])}.{segment(CLAIMS)}.{SIGNATURE}",
    "an algorithm that is no name": f"{segment({'alg': {'a': 1}})}.{segment(CLAIMS)}.{SIGNATURE}",
    "a deep header": base64.urlsafe_b64encode(b"[" * 9000).decode() + ".e30.e30",
}


@pytest.mark.parametrize("name", BAD_TOKENS)
def test_bad_device_tokens(keyed, name):
    naming = name if name in ("expired", "revoked") else "not one that"
    assert_problem(get(keyed, BAD_TOKENS[name]), 401, "unauthorized", naming)


def test_token_new_prints_a_fresh_token_and_nothing_else(tmp_path):
    first, second = (run(tmp_path, "token", "new").stdout for _ in range(2))
    assert first != second
    assert first.startswith("mpg_") and len(first.split()) == 1 and len(first) > 40
