"""boto3's clients, and its errors as pagekiln's."""

import contextlib
from collections.abc import Iterator
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from pagekiln.errors import Code, PagekilnError


def client(service: Any, **config: Any) -> Any:
    usual: dict[str, Any] = {
        "connect_timeout": 3,
        "read_timeout": 10,
        "retries": {"mode": "standard"},
        "max_pool_connections": 32,
    }
    return boto3.client(service, config=Config(**usual | config))


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextlib.contextmanager
def explained(service: str, code: Code = "storage_unavailable") -> Iterator[None]:
    try:
        yield
    except (ClientError, BotoCoreError) as error:
        # AWS's own message names roles and resources, which are not the caller's to see.
        cause = (
            f"{error.operation_name}: {code_of(error)}"
            if isinstance(error, ClientError)
            else type(error).__name__
        )
        raise PagekilnError(code, f"{service} failed ({cause})") from None
