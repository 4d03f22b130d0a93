"""`demo`: a palace under a private home directory, served, with commands to try."""

import json
import os
import shlex
from pathlib import Path
from urllib.parse import urlencode

from app import serve
from app.demo.model import fetch_model
from app.demo.palace import build_palace, private_environment
from app.launch.command import require_core
from app.launch.supervisor import supervised_hub
from app.modes.all_modes import MODES
from app.modes.mode import Mode
from app.settings import Settings, read_setting
from app.web.explorer import ROUTE as EXPLORER_ROUTE
from app.web.tokens import new_shared_token

HOST = "127.0.0.1"
TRENDS = "q=migraine,Redis&source_file=daily/"
# The demo takes only these of the user's settings, so that device tokens can be tried on it. Each
# group has the variables that give one setting.
INHERITED = (
    ("GATEWAY_DEVICE_TOKEN_SECRET", "GATEWAY_DEVICE_TOKEN_SECRET_FILE"),
    ("GATEWAY_REVOKED_TOKENS",),
    ("GATEWAY_REVOCATION_FILE",),
)


def demo_home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return cache.resolve() / "mempalace-gateway" / "demo"


def run_demo(port: int) -> None:
    require_core()
    serve.prepare(HOST, port)
    home = demo_home()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    fetch_model(home)
    palace = build_palace(home)
    token_file = home / "token"
    if not token_file.exists():
        token_file.write_text(new_shared_token(), encoding="utf-8")
    url = f"http://{HOST}:{port}"
    inherited = {name: value for names in INHERITED for name, value in read_setting(*names).items()}
    settings = Settings.parse(
        {
            **inherited,
            "GATEWAY_TOKEN_FILE": str(token_file),
            "GATEWAY_PRIMARY_NAME": "demo",
            # So that POST can be tried from /docs.
            "GATEWAY_ALLOWED_ORIGINS": f"{url},http://localhost:{port}",
        }
    )
    welcome = _welcome(url, settings.secrets()["token"])
    with supervised_hub(palace, private_environment(home), settings.index_memory_mb) as locate:
        serve.run(settings, locate, HOST, port, on_ready=lambda: print(welcome, flush=True))


def _welcome(url: str, token: str) -> str:
    lines = [f"\nThe demo is at {url}. In another terminal:\n", f"TOKEN={token}\n"]
    for mode in MODES.values():
        lines += [f"# {mode.summary}", _curl_command(url, mode)]
    lines += [
        f"\nAdd format=markdown to read them at ease, or open {url}/docs.",
        "\nFor `mempalace-gateway ask`:\n",
        f"export MEMPALACE_GATEWAY_URL={url} MEMPALACE_GATEWAY_TOKEN={token}",
        f"\nThe explorer is at {url}{EXPLORER_ROUTE}/ and takes this token:\n\n    {token}\n",
        f"A year of notes is in its trends: {url}{EXPLORER_ROUTE}/#/trends?{TRENDS}\n",
        "Ctrl-C stops.\n",
    ]
    return "\n".join(lines)


def _curl_command(url: str, mode: Mode) -> str:
    curl, address = 'curl -H "Authorization: Bearer $TOKEN"', f"{url}/v1/{mode.name}"
    if "GET" not in mode.methods:
        return f"{curl} '{address}' -d {shlex.quote(json.dumps(dict(mode.example)))}"
    query = urlencode(mode.example, doseq=True, safe=":/")
    return f"{curl} '{address}?{query}'" if query else f"{curl} '{address}'"
