"""Errors as RFC 9457 problem documents."""

import json
from http import HTTPStatus

from aws_lambda_powertools.event_handler import Response

from pagekiln.errors import PagekilnError


def problem(error: PagekilnError) -> Response[str]:
    status = error.http_status
    fields = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": error.code,
        "detail": str(error),
        "file": error.file,
        "line": error.line,
    }
    body = json.dumps({name: value for name, value in fields.items() if value is not None})
    return Response(status, "application/problem+json", body, {"Retry-After": "1"} if error.retryable else {})
