"""One try at printing one document: what it may load, and what has gone wrong so far."""

import contextlib
import mimetypes
import posixpath
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pagekiln.convert.finish import Extras
from pagekiln.errors import Code, PagekilnError
from pagekiln.model import limits
from pagekiln.model.documents import Html, Template
from pagekiln.model.options import Options
from pagekiln.model.settings import Settings
from pagekiln.net.fetcher import Fetcher, Resource

if TYPE_CHECKING:
    from pagekiln.convert.press import Press

Assistance = Callable[["Press", Callable[[], bool]], Awaitable[None]]
"""Work on a second copy of a document, for as long as the second argument says that its browser is free."""

_MOST_FAULTS_NAMED = 5
_MOST_WARNINGS = 100
_TO_GO_ON: dict[Code, str] = {
    code: f". To print it as it is, set tolerate to {code}" for code in ("script_error", "content_cut")
}

# Python's own table, and not the host's, so that every machine answers alike.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".webp": "image/webp", ".mjs": "text/javascript"}


@dataclass
class Document:
    html: Html
    template: Template
    options: Options
    caller: str
    fetcher: Fetcher
    settings: Settings
    extras: Extras
    borrow: Callable[[Document, Assistance], Awaitable[None]]
    """Has the work done in another browser, or not at all if none is free."""

    awaits_server: set[str] = field(default_factory=set)
    is_busy_elsewhere: bool = False
    uncounted_seconds: float = 0
    """Time that the product's own checks took, which does not count against the timeout."""
    uncut: str = ""
    """Why it is printed whole, although it is long."""
    doing: str = "it was still loading, or a script was still running"
    _faults: dict[tuple[Code, str], None] = field(default_factory=dict)
    _requests: int = 0
    _loaded_bytes: int = 0

    def peek(self, address: str) -> Resource | None:
        """What `load` would give, if that is known without the network."""
        if not address.startswith("/"):
            return self.fetcher.cached(address, self.caller)
        path = posixpath.normpath(unquote(address.partition("?")[0])).lstrip("/")
        body = self.template.assets.get(path)
        return None if body is None else Resource(body, _TYPES.get(posixpath.splitext(path)[1].lower(), ""))

    async def load(self, address: str) -> Resource:
        """An asset by its path from the root, with a leading slash, or a URL."""
        self._requests += 1
        if self._requests > limits.ASSET_REQUESTS:
            raise PagekilnError("too_large", f"the page makes more than {limits.ASSET_REQUESTS:,} requests")
        resource = self.peek(address)
        if resource is None:
            if address.startswith("/"):
                raise PagekilnError("missing_asset", "it is not among the template's assets")
            self.awaits_server.add(address)
            try:
                resource = await self.fetcher.fetch(address, self.caller)
            finally:
                self.awaits_server.discard(address)
        self._loaded_bytes += len(resource.body)
        if self._loaded_bytes > limits.ASSETS_BYTES:
            raise PagekilnError("too_large", f"the page loads more than {limits.mib(limits.ASSETS_BYTES)}")
        return resource

    def report(self, code: Code, message: str) -> None:
        if len(self._faults) < _MOST_WARNINGS or not self._tolerates(code):
            self._faults[code, message[:500]] = None

    def forget_faults(self) -> None:
        self._faults.clear()

    def check(self) -> None:
        """Raises unless all faults so far are tolerated. A missing file is named before its effects."""
        fatal = [(code, message) for code, message in self._faults if not self._tolerates(code)]
        if fatal:
            code = min((code for code, _ in fatal), key=lambda code: code == "script_error")
            messages = [message for other, message in fatal if other == code]
            more = len(messages) - _MOST_FAULTS_NAMED
            text = "; ".join(messages[:_MOST_FAULTS_NAMED]) + (f"; and {more} more" if more > 0 else "")
            raise PagekilnError(code, text + _TO_GO_ON.get(code, ""), self.template.name)

    @contextlib.contextmanager
    def busy_elsewhere(self) -> Iterator[None]:
        """Meanwhile its browser does nothing, and has not hung."""
        self.is_busy_elsewhere = True
        try:
            yield
        finally:
            self.is_busy_elsewhere = False

    def too_large(self) -> PagekilnError:
        cause = f", and cannot be printed in parts ({self.uncut})" if self.uncut else ""
        remedy = "split the document or its longest table, or raise browser_memory_mb"
        message = f"the page needs more than {self.settings.browser_memory_mb} MB{cause}; {remedy}"
        return PagekilnError("page_memory", message, self.template.name)

    def lacks_pages(self) -> PagekilnError:
        message = f"options.page_ranges: the document has no page in {self.options.page_ranges}"
        return PagekilnError("invalid_request", message)

    def check_pages(self, pages: int) -> None:
        if pages > (most := self.settings.max_pages):
            raise PagekilnError("too_many_pages", f"the document has more than {most:,} pages")

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(f"{code}: {message}" for code, message in self._faults)

    def holdup(self) -> str:
        return f"it was waiting for {shown(min(self.awaits_server))}" if self.awaits_server else self.doing

    def _tolerates(self, code: Code) -> bool:
        return ("missing_asset" if code == "asset_unavailable" else code) in self.options.tolerate


def shown(address: str) -> str:
    """An address as a message names it."""
    text = unquote(address[1:]) if address.startswith("/") else address
    longest = 60 if text.startswith("data:") else 200
    return text if len(text) <= longest else text[:longest] + "…"
