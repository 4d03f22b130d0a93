"""`doctor` on the primary: what `serve` would find."""

import platform
import shlex
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from app import __version__
from app.doctor.answers import examine_answers
from app.doctor.asking import asking
from app.doctor.environment import examine_environment
from app.doctor.file_checks import examine_files
from app.doctor.report import Report
from app.doctor.token_checks import examine_tokens
from app.doctor.wing_checks import examine_privacy
from app.extension.preflight import wrong_user
from app.launch.command import require_core
from app.launch.discovery import default_palace, embeds_with_default_model, missing_model_files
from app.models.errors import GatewayError, SetupError
from app.serve import Locate, palace_to_serve, running_hub
from app.settings import Settings


def examine_local(given_palace: Path | None, report: Report) -> None:
    report.ok("gateway", f"{__version__} on Python {platform.python_version()}")
    examine_environment(report)
    try:
        settings = Settings.load().with_palace(given_palace)
    except SetupError as error:
        report.fail("settings", error)
        return
    report.ok("settings", f"hosts {', '.join(host.name for host in settings.allowed_hosts)}")
    if settings.previous_token:
        report.warn("settings", "GATEWAY_PREVIOUS_TOKEN still opens the gateway. Unset it soon.")
    examine_tokens(settings, report)
    # The files are checked before the hub, because a full disk explains the failures that follow.
    palace = settings.palace or (None if settings.hub_url else default_palace())
    if palace and palace.is_dir():
        examine_files(palace, report)
    if locate := running_hub(settings):
        _examine_hub(settings, locate, report)
    else:
        _examine_start(settings, report)


def _examine_hub(settings: Settings, locate: Locate, report: Report) -> None:
    try:
        with asking(settings, locate) as ask:
            status = ask("status", {})["results"][0]
            rows = examine_answers(ask, status, report)
    except GatewayError as error:
        report.fail("hub", f"{error.code}: {error.detail}")
        return
    if rows is not None:
        is_extended = status["hub"]["extension"] is not None
        examine_privacy(settings, rows, is_extended, report)


def _examine_start(settings: Settings, report: Report) -> None:
    """Checks whether `serve` could start a hub."""
    try:
        palace = palace_to_serve(settings)
        require_core()
    except SetupError as error:
        report.fail("palace", error)
        return
    report.warn("hub", "None is running, so `serve` will start one. Ask again then for the modes.")
    if objection := wrong_user(palace):
        report.fail("palace", objection)
    if settings.hub_version not in (None, core := _installed("mempalace")):
        report.fail(
            "hub", f"It would be {core}, and GATEWAY_HUB_VERSION is {settings.hub_version}."
        )
    if embeds_with_default_model():
        _examine_embedder(palace, report)


def _examine_embedder(palace: Path, report: Report) -> None:
    if not (_installed("tokenizers") or "0.").startswith("0."):
        report.fail(
            "embedder", "chromadb cannot embed with this tokenizers. Install 'tokenizers<1'."
        )
    elif missing_model_files(Path.home()):
        report.fail(
            "embedder",
            "The model is not in ~/.cache/chroma. A first search fetches it:\n"
            f"mempalace --palace {shlex.quote(str(palace))} search test",
        )
    else:
        report.ok("embedder", "the model is in place")


def _installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
