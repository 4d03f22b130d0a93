"""Serves the explorer, the page for people. Its files are in app/explorer and hold no data."""

import re
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Scope

FOLDER = Path(__file__).resolve().parents[1] / "explorer"
ROUTE = "/ui"

_HEADERS = {
    # With no Trusted Types policy allowed, the browser refuses to read any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


class Explorer:
    def __init__(self, root_path: str) -> None:
        icon = _read(FOLDER / "icon.svg")
        # No answer may be cached, so Chromium would fetch a linked icon again for every view.
        inline_icon = f"data:image/svg+xml,{quote(icon)}"

        def page(name: str) -> str:
            return _read(FOLDER / name).replace("{icon}", inline_icon).replace("{root}", root_path)

        styles = "\n".join(map(_read, sorted(FOLDER.glob("styles/*.css"))))
        self._files = {
            "/": (page("welcome.html"), "text/html"),
            ROUTE: (page("index.html"), "text/html"),
            f"{ROUTE}/explorer.js": (join_modules(FOLDER / "scripts"), "text/javascript"),
            f"{ROUTE}/explorer.css": (styles, "text/css"),
            f"{ROUTE}/icon.svg": (icon, "image/svg+xml"),
        }

    def response_to(self, scope: Scope) -> Response | None:
        """None if the request is not for the explorer. Only a browser gets a page at `/`."""
        path = scope["path"]
        if path not in self._files or scope["method"] not in ("GET", "HEAD"):
            return None
        if path == "/" and "text/html" not in Headers(scope=scope).get("accept", ""):
            return None
        text, media_type = self._files[path]
        return Response(text, headers=_HEADERS, media_type=media_type)


def join_modules(folder: Path) -> str:
    """A folder of JavaScript modules as one ordinary script, each in a function of its own.

    Chromium sends an Origin header when it fetches a module, even from the page's own host, and
    the guard refuses every Origin that is not listed. It sends none for an ordinary script.

    Modules may import by name only, without renaming or cycles, and export where they declare.
    """
    sources = {path: _read(path) for path in sorted(folder.rglob("*.js"))}
    variables = {path: f"module{number}" for number, path in enumerate(sources)}

    def target(path: Path, statement: re.Match[str]) -> Path:
        return (path.parent / statement[2]).resolve()

    def as_function(path: Path) -> str:
        exported = ", ".join(name for _, name in _EXPORT.findall(sources[path]))
        body = _IMPORT.sub(
            lambda statement: f"const {statement[1]} = {variables[target(path, statement)]};",
            _EXPORT.sub(r"\1", sources[path]),
        )
        return (
            f"// {path.relative_to(folder).as_posix()}\n"
            f"const {variables[path]} = (() => {{\n{body}return {{ {exported} }};\n}})();\n"
        )

    imports = {
        path: [target(path, statement) for statement in _IMPORT.finditer(source)]
        for path, source in sources.items()
    }
    in_order = TopologicalSorter(imports).static_order()
    return "\n".join(['"use strict";', *map(as_function, in_order)])


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
