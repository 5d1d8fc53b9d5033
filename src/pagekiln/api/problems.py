"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus

from aws_lambda_powertools.event_handler import Response

from pagekiln.errors import PagekilnError
from pagekiln.jobs.outcomes import as_failure
from pagekiln.model.views import Problem


def problem(error: PagekilnError) -> Response[str]:
    status = error.http_status
    body = Problem(title=HTTPStatus(status).phrase, status=status, **as_failure(error).model_dump())
    headers = {"Retry-After": "1"} if error.retryable else {}
    return Response(status, "application/problem+json", body.model_dump_json(exclude_none=True), headers)
