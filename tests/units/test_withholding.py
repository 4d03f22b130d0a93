import hashlib
import json

import pytest

from app.hub.records import StoredDrawer
from app.hub.withholding import Withholding
from app.web.tokens import new_device_token, new_shared_token
from tests.support.seed import GITHUB_TOKEN, KEY_LINES, PRIVATE_KEY

BEGIN, END = PRIVATE_KEY.splitlines()[0], PRIVATE_KEY.splitlines()[-1]
DIGESTS = [hashlib.sha256(bytes([n])).hexdigest() for n in range(4)]
SECRET = {
    "opted out": "[no-memory]\r\nprivate",
    "opted out in a transcript": "> [No-Memory]\nprivate",
    "a key": PRIVATE_KEY,
    "a key's start": f"Here it is:\n{BEGIN}\n{KEY_LINES[0][:30]}",
    "a key's middle": "\r\n".join(KEY_LINES[3:6]),
    "a key's indented middle": "".join(f"    {line}\n" for line in KEY_LINES[3:6]),
    "a key's end": f"{KEY_LINES[-1][:20]}\n{END}\nThat was all.",
    "a key in JSON": json.dumps("\n".join(KEY_LINES[3:6])),
    "a key on one line": PRIVATE_KEY[:70].replace("\n", " "),
    "GitHub": f"token={GITHUB_TOKEN}",
    "GitHub, after an escaped line break": json.dumps(f"line\n{GITHUB_TOKEN}"),
    "AWS": "AKIA" + "Q7" * 8,
    "Anthropic": "sk-" + "ant-api03-" + "x1" * 20,
    "Slack": "xox" + "b-1234567890-abcdef",
    "an earlier shared token": new_shared_token(),
    "a device token": new_device_token("s" * 32, "box", "pi", 1)[0],
    "our own secret": "it is correct-horse-battery, keep it safe",
}
INNOCENT = {
    "prose": "Rotate the password and the API key; never commit a private key or a bearer token.",
    "the marker in mid-text": "Start a note with\n[no-memory]\nto keep it home.",
    "a key's marker in prose": f"The file starts with {BEGIN} and is PKCS#1.",
    "digests": "\n".join(DIGESTS),
    "digests in both cases": f"{DIGESTS[0]}\n{DIGESTS[1].upper()}",
    "a UUID": "123e4567-e89b-12d3-a456-426614174000",
    "prefixes alone": "GitHub tokens start with ghp_, AWS ids with AKIA, others with sk-ant-.",
    "a word ending in sk": "task-" + "a1" * 20,
    "one line of base64": KEY_LINES[0],
    "a short hub token": "the cat sat",
}


def hidden(text, **metadata):
    drawer = StoredDrawer(drawer_id="d", content=text, metadata=metadata)
    return Withholding(["correct-horse-battery", "cat"], enabled=True).hides_drawer(drawer)


@pytest.mark.parametrize("name", SECRET)
def test_withheld(name):
    assert hidden(SECRET[name])


@pytest.mark.parametrize("name", INNOCENT)
def test_served(name):
    assert not hidden(INNOCENT[name])


def test_a_secret_in_a_label_withholds_the_drawer():
    assert hidden("harmless", added_by=GITHUB_TOKEN)
