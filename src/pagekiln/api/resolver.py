"""Puts the routes on one of Powertools' resolvers: for ASGI, or for API Gateway."""

import asyncio
import inspect
import re
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.event_handler import ApiGatewayResolver, Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from pydantic import BaseModel

from pagekiln.api.call import Call
from pagekiln.api.problems import problem
from pagekiln.api.routes import OPEN_PATH, ROUTES, Route
from pagekiln.errors import PagekilnError
from pagekiln.jobs import outcomes
from pagekiln.jobs.service import Service
from pagekiln.model.requests import ID


def add_routes(app: ApiGatewayResolver, service: Service, identify: Callable[[BaseProxyEvent], str]) -> None:
    """`identify` gives the caller, or raises `unauthorized`."""

    def attach(route: Route) -> None:
        async def answer(**ids: str) -> Response[Any]:
            event = app.current_event
            caller = "" if route.path == OPEN_PATH else identify(event)
            return await _answer(route, Call(service, event, caller), ids)

        app.route(route.path, [route.method, *["HEAD"] * (route.path == OPEN_PATH)])(answer)

    def not_found(_: Exception) -> Response[str]:
        event = app.current_event
        return problem(
            PagekilnError("not_found", f"there is no route {event.http_method} {event.path[:200]}")
        )

    for route in ROUTES:
        attach(route)
    app.not_found(not_found)
    app.exception_handler(Exception)(lambda error: problem(outcomes.as_known(error)))


async def _answer(route: Route, call: Call, ids: dict[str, str]) -> Response[Any]:
    arguments: dict[str, Any] = dict(ids)
    for name, value in ids.items():
        if not re.fullmatch(ID, value):
            raise PagekilnError("not_found", f"this is not a {name}")
    if route.query:
        arguments["query"] = route.query.model_validate(call.query())
    if inspect.iscoroutinefunction(route.handler):
        result = await route.handler(call, **arguments)
    else:
        result = await asyncio.to_thread(route.handler, call, **arguments)
    if isinstance(result, Response):
        return result
    if not route.answer:
        return Response(route.status, None, "")
    shown = route.answer.model_validate(result.model_dump() if isinstance(result, BaseModel) else result)
    return Response(route.status, "application/json", shown.model_dump_json(), {"Cache-Control": "no-store"})
