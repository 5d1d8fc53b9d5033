"""The routes."""

import base64
import json
import logging
from collections.abc import Mapping

from aws_lambda_powertools.event_handler import HttpResolverLocal, Response

from pagekiln.api.access import caller_with
from pagekiln.api.problems import problem
from pagekiln.api.request import RenderRequest
from pagekiln.errors import PagekilnError
from pagekiln.formats.data import parse_json
from pagekiln.formats.text import decode
from pagekiln.jobs.certificates import Certificates
from pagekiln.jobs.pipeline import Pipeline

log = logging.getLogger(__name__)

# Proxies refuse long headers.
_WARNINGS_HEADER_BYTES = 3500


def build_routes(
    pipeline: Pipeline, certificates: Certificates, keys: Mapping[str, str]
) -> HttpResolverLocal:
    app = HttpResolverLocal()

    @app.route("/health", ["GET", "HEAD"])
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.post("/render/sync")
    async def render_sync() -> Response[bytes]:
        event = app.current_event
        caller = caller_with(event.headers.get("x-api-key"), keys)
        body = event.body or ""
        text = decode(base64.b64decode(body), "request", "invalid_json") if event.is_base64_encoded else body
        request = RenderRequest.model_validate(parse_json(text, "request", "invalid_json"))
        signer = certificates.signer(request.certificate_id, caller) if request.certificate_id else None
        pdf = await pipeline.run(request.as_template(), request.data, request.options, caller, signer)
        headers = {"X-Pagekiln-Pages": str(pdf.pages)}
        if pdf.warnings:
            headers["X-Pagekiln-Warnings"] = _as_header(pdf.warnings)
        return Response(200, "application/pdf", pdf.content, headers)

    def not_found(_: Exception) -> Response[str]:
        event = app.current_event
        return problem(
            PagekilnError("not_found", f"there is no route {event.http_method} {event.path[:200]}")
        )

    def failed(error: Exception) -> Response[str]:
        if isinstance(error, PagekilnError):
            return problem(error)
        log.error("a request failed", exc_info=error)
        return problem(
            PagekilnError("internal_error", "pagekiln itself failed; the server's log has the cause")
        )

    app.not_found(not_found)
    app.exception_handler(Exception)(failed)
    return app


def _as_header(warnings: tuple[str, ...]) -> str:
    """JSON escapes whatever a header could not hold."""
    count = len(warnings)
    while len(text := json.dumps(warnings[:count])) > _WARNINGS_HEADER_BYTES:
        count -= 1
    return (
        text
        if count == len(warnings)
        else json.dumps([*warnings[:count], f"and {len(warnings) - count} more"])
    )
