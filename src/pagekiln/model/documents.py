"""What the stages take and give: a template, the HTML made from it, and the PDF."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Protocol

Engine = Literal["raw", "jinja2", "mustache", "handlebars", "ejs", "gotempl"]

# The first ending is the usual one.
ENDINGS: dict[Engine, tuple[str, ...]] = {
    "raw": (".html", ".htm"),
    "jinja2": (".j2", ".jinja", ".jinja2"),
    "mustache": (".mustache",),
    "handlebars": (".hbs", ".handlebars"),
    "ejs": (".ejs",),
    "gotempl": (".gohtml", ".tmpl"),
}


class Files[Content](Protocol):
    """Contents by a relative path with forward slashes. A dict is one; a folder is another."""

    def get(self, path: str, /) -> Content | None: ...

    def items(self) -> Iterable[tuple[str, Content]]:
        """Those to send along when the template goes to a server."""


@dataclass(frozen=True)
class Template:
    """A template's text, with all that it may read."""

    source: str
    engine: Engine
    partials: Files[str] = field(default_factory=dict)
    assets: Files[bytes] = field(default_factory=dict)
    name: str = "template"
    """Its path among the partials and assets. Relative addresses start from it, and errors name it."""


@dataclass(frozen=True)
class Html:
    """What the render stage makes, and the convert stage prints."""

    body: str
    header: str | None = None
    footer: str | None = None


@dataclass(frozen=True)
class Pdf:
    """A complete PDF."""

    content: bytes = field(repr=False)
    pages: int
    warnings: tuple[str, ...] = ()
    """The faults that `tolerate` let pass."""
