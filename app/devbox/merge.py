"""`connect --write`: keeps our entry in a harness's config current, and touches nothing else.

An entry that we write carries a hash of itself, as a header that servers ignore. If the hash no
longer fits, someone has edited the entry, and we leave it alone.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from app.devbox.harnesses import PERMISSIONS_SECTION, Entry
from app.devbox.jsonc import Document
from app.models.errors import SetupError

FINGERPRINT_HEADER = "X-Gateway-Entry"


def merge(
    files: list[Path], section: str, name: str, entry: Entry, permissions: Mapping[str, str]
) -> str:
    """Sets the entry, adds the permission rules that are missing, and says what was done."""
    path = (section, name)
    documents = {file: _read(file, path) for file in files if file.exists()}
    holding = (file for file, document in documents.items() if document.find(path))
    file = next(holding, next(iter(documents), files[-1]))
    document = documents.get(file) or Document("")
    signed = _signed(entry)
    missing = _missing_permissions(file, document, permissions)
    if current := document.find(path):
        headers = current.value.get("headers") if isinstance(current.value, dict) else None
        if not isinstance(headers, dict) or FINGERPRINT_HEADER not in headers:
            return (
                f"Left {file} alone: its entry {name} was not written by this command. Remove it, "
                "or choose another --name."
            )
        if current.value == signed and not missing:
            return f"{name} in {file} is up to date."
        if current.value != _signed(current.value) or document.has_comments_in(current):
            return (
                f"Left {file} alone: its entry {name} has been edited by hand. Remove it to have "
                "it follow the environment again."
            )
    text = document.with_value(path, signed)
    for tool in missing:
        text = Document(text).with_value((PERMISSIONS_SECTION, tool), permissions[tool])
    _replace(file, text)
    return f"{'Updated' if current else 'Added'} {name} in {file}."


def _missing_permissions(
    file: Path, document: Document, permissions: Mapping[str, str]
) -> list[str]:
    try:
        return [tool for tool in permissions if not document.find((PERMISSIONS_SECTION, tool))]
    except ValueError as error:
        raise SetupError(
            f"Changed nothing: cannot add rules for tools to {file} ({error}). A single word there "
            f'can be written as "{PERMISSIONS_SECTION}": {{"*": "allow"}}.'
        ) from None


def _signed(entry: Entry) -> Entry:
    """Users' files hold these, so the recipe of a `v1` fingerprint must never change."""
    headers = {key: value for key, value in entry["headers"].items() if key != FINGERPRINT_HEADER}
    canonical = json.dumps(entry | {"headers": headers}, sort_keys=True)
    fingerprint = "v1:" + hashlib.sha256(canonical.encode()).hexdigest()[:16]
    return entry | {"headers": headers | {FINGERPRINT_HEADER: fingerprint}}


def _read(file: Path, path: tuple[str, str]) -> Document:
    try:
        document = Document(file.read_bytes().decode())
        document.find(path)
    except UnicodeError:
        raise SetupError(f"Changed nothing: {file} is not UTF-8 text. Save it so.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise SetupError(f"Changed nothing: cannot read {file} as JSON ({error}).") from None
    return document


def _replace(file: Path, text: str) -> None:
    target = file.resolve()  # a dotfiles symlink stays a symlink
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder) / target.name
            with draft.open("wb") as stream:
                stream.write(text.encode())
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                _keep_owner_and_mode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise SetupError(f"Changed nothing: cannot write {file} ({error.strerror}).") from None


def _keep_owner_and_mode(original: Path, draft: Path) -> None:
    shutil.copymode(original, draft)
    # Container entry points often run as root, on a file that belongs to the user.
    if os.name == "posix" and os.geteuid() == 0:
        os.chown(draft, original.stat().st_uid, original.stat().st_gid)
