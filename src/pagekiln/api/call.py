"""One request, as a handler sees it."""

import base64
import re
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import parse_json
from pagekiln.formats.text import decode
from pagekiln.jobs.service import Service


@dataclass(frozen=True)
class Call:
    service: Service
    event: BaseProxyEvent
    caller: str

    @cached_property
    def _body(self) -> Any:
        body = self.event.body or ""
        text = (
            decode(base64.b64decode(body), "request", "invalid_json")
            if self.event.is_base64_encoded
            else body
        )
        return parse_json(text, "request", "invalid_json")

    @property
    def upload_id(self) -> str | None:
        match self._body:
            case {"upload_id": str(found)} if len(self._body) == 1 and re.fullmatch("up_[0-9a-f]{24}", found):
                return found
        return None

    def json(self) -> AbstractAsyncContextManager[Any]:
        """The body, or the upload that it names."""
        if self.upload_id:
            return self.service.intake.uploaded(self.caller, self.upload_id)
        return nullcontext(self._body)

    def query(self) -> dict[str, str]:
        return dict(self.event.query_string_parameters or {})

    def absolute(self, link: str) -> str:
        if not link.startswith("/"):
            return link
        scheme = "https" if self.event.headers.get("x-forwarded-proto") == "https" else "http"
        base = self.service.settings.public_url or f"{scheme}://{self.event.headers.get('host', 'localhost')}"
        try:
            return urljoin(base.rstrip("/") + "/", link[1:])
        except ValueError:
            raise PagekilnError("invalid_request", "the Host header is not a host") from None
