"""One request, as a handler sees it."""

import base64
import re
from dataclasses import dataclass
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

    def text(self) -> str:
        body = self.event.body or ""
        return (
            decode(base64.b64decode(body), "request", "invalid_json")
            if self.event.is_base64_encoded
            else body
        )

    async def json(self) -> Any:
        """The body, or the upload that it names."""
        text = self.text()
        body = parse_json(text, "request", "invalid_json")
        match body:
            case {"upload_id": str(upload_id)} if len(body) == 1 and re.fullmatch(
                "up_[0-9a-f]{24}", upload_id
            ):
                return await self.service.intake.uploaded(self.caller, upload_id)
        return body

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
