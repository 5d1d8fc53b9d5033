"""The callers of a stack, in one secret."""

import json
import time

from pagekiln.aws.clients import client, explained
from pagekiln.aws.layout import SECRET_FORMAT
from pagekiln.errors import PagekilnError

_FRESH_SECONDS = 60


class SecretKeys:
    def __init__(self, secret: str) -> None:
        self._secret, self._client = secret, client("secretsmanager")
        self._keys: dict[str, str] = {}
        self._fresh_until = 0.0

    def current(self) -> dict[str, str]:
        if time.monotonic() >= self._fresh_until:
            self._keys, self._fresh_until = self.stored(), time.monotonic() + _FRESH_SECONDS
        return self._keys

    def stored(self) -> dict[str, str]:
        with explained("Secrets Manager"):
            fields = json.loads(self._client.get_secret_value(SecretId=self._secret)["SecretString"])
        if any(fields.pop(name, value) != value for name, value in SECRET_FORMAT.items()):
            raise PagekilnError("internal_error", "a newer pagekiln wrote the secret of API keys")
        return {caller: key for caller, key in fields.items() if key and isinstance(key, str)}

    def write(self, keys: dict[str, str]) -> None:
        with explained("Secrets Manager"):
            self._client.put_secret_value(
                SecretId=self._secret, SecretString=json.dumps({**SECRET_FORMAT, **keys})
            )
