"""Who is calling."""

import hmac
from collections.abc import Mapping

from pagekiln.errors import PagekilnError


def caller_with(key: str | None, keys: Mapping[str, str]) -> str:
    given = (key or "").encode(errors="replace")
    callers = [caller for caller, known in keys.items() if hmac.compare_digest(given, known.encode())]
    if not callers:
        raise PagekilnError("unauthorized", "send a valid key in the X-API-Key header")
    return callers[0]
