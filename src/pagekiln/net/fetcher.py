"""Fetches one address, with a cache for each caller. A redirect is returned, so each hop is checked anew."""

import asyncio
import contextlib
import ipaddress
import re
import socket
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from cachetools import TLRUCache

from pagekiln.errors import PagekilnError
from pagekiln.model import limits
from pagekiln.model.settings import Settings
from pagekiln.net.rules import is_listed, is_public

if TYPE_CHECKING:
    import aiohttp

_CACHE_BYTES = 256 * limits.MIB
_LONGEST_CACHED_SECONDS = 3600
_TRANSIENT_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_REDIRECTS = {301, 302, 303, 307, 308}
_NOT_PUBLIC = "it is not a public address; the operator can list the host in allow_hosts"
_HEADERS = {
    # Font services choose the file format by the browser's name.
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36 pagekiln",
}


class Resource(NamedTuple):
    body: bytes
    content_type: str
    redirect: str | None = None
    fresh_seconds: float = 0


class _NotPublicError(Exception):
    """Not an OSError, so that the client gives up instead of trying the host's next address."""


class Fetcher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._cache: TLRUCache[tuple[str, str], Resource] = TLRUCache(
            _CACHE_BYTES,
            ttu=lambda _, resource, now: now + resource.fresh_seconds,
            timer=time.monotonic,
            getsizeof=lambda resource: len(resource.body) + 2000,
        )

    def cached(self, url: str, caller: str) -> Resource | None:
        return self._cache.get((caller, url))

    async def fetch(self, url: str, caller: str) -> Resource:
        """Raises `missing_asset` with the reason, or `asset_unavailable` where a retry may help."""
        resource = self.cached(url, caller)
        if resource is None:
            async with self._request("GET", url) as response:
                resource = self._cache[caller, url] = await _read(response)
        return resource

    async def post(self, url: str, body: bytes, headers: dict[str, str]) -> None:
        """Raises unless the answer is a success. A redirect is not followed."""
        try:
            async with (
                asyncio.timeout(limits.ASSET_SECONDS),
                self._request("POST", url, body, headers) as response,
            ):
                if not 200 <= response.status < 300:
                    raise _unavailable(f"its server answered {response.status}")
        except TimeoutError:
            raise _unavailable(f"its server gave no answer for {limits.ASSET_SECONDS} s") from None

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    @contextlib.asynccontextmanager
    async def _request(
        self, method: str, url: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        # Most documents fetch nothing, and this import takes a fifth of a second.
        import aiohttp
        from yarl import URL

        listed = self.admit(url)
        if listed not in self._sessions:
            self._sessions[listed] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=None if listed else _public_socket),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers=_HEADERS,
                timeout=aiohttp.ClientTimeout(
                    total=None, connect=limits.ASSET_SECONDS, sock_read=limits.ASSET_SECONDS
                ),
            )
        try:
            # Left as the browser wrote it, since a signed link breaks when it is quoted again.
            address, session = URL(url, encoded=method == "GET"), self._sessions[listed]
            async with session.request(
                method, address, data=body, headers=headers, allow_redirects=False
            ) as response:
                yield response
        except _NotPublicError:
            raise _missing(_NOT_PUBLIC) from None
        except TimeoutError:
            raise _unavailable(f"its server gave no answer for {limits.ASSET_SECONDS} s") from None
        except aiohttp.ClientSSLError:
            raise _missing("its server's TLS certificate or handshake was not accepted") from None
        except aiohttp.ClientConnectorDNSError as error:
            fault = _unavailable if error.os_error.errno == socket.EAI_AGAIN else _missing
            raise fault("its host's name could not be resolved") from None
        except ValueError:
            raise _missing("it is not a valid address") from None
        except (aiohttp.ClientError, OSError) as error:
            raise _unavailable(f"the connection failed ({type(error).__name__})") from None

    def admit(self, url: str) -> bool:
        """Refuses what the address alone rules out, and tells whether the host is listed."""
        try:
            parts = urlsplit(url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            raise _missing("it is not a valid address") from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise _missing("only http and https addresses are fetched")
        listed = is_listed(parts.hostname, port, self._settings.allow_hosts)
        if not listed and not self._settings.public_fetch:
            raise _missing("the operator has turned public_fetch off, and allow_hosts lacks this host")
        with contextlib.suppress(ValueError):
            if not listed and not is_public(str(ipaddress.ip_address(parts.hostname))):
                raise _missing(_NOT_PUBLIC)
        return listed


def _public_socket(address: Any) -> socket.socket:
    """Checks the very address that is about to be connected, so a name cannot change in between."""
    family, kind, protocol, _, (ip, *_) = address
    if not is_public(ip):
        raise _NotPublicError
    return socket.socket(family, kind, protocol)


async def _read(response: aiohttp.ClientResponse) -> Resource:
    headers = response.headers
    fresh = _fresh_seconds(headers.get("Cache-Control", ""), headers.get("Age", ""))
    if response.status in _REDIRECTS and "Location" in headers:
        return Resource(b"", "", headers["Location"], fresh)
    if not 200 <= response.status < 300:
        fault = _unavailable if response.status in _TRANSIENT_STATUSES else _missing
        raise fault(f"its server answered {response.status}")
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if max(len(body), response.content_length or 0) > limits.ASSET_BYTES:
            raise _missing(f"it is larger than {limits.mib(limits.ASSET_BYTES)}")
    return Resource(bytes(body), headers.get("Content-Type", ""), None, fresh)


def _fresh_seconds(cache_control: str, age: str) -> float:
    """Only what the server allows in so many words is cached: a guess could print yesterday's chart."""
    found = re.search(r"\bmax-age=([0-9]{1,12})", cache_control, re.IGNORECASE)
    if not found or re.search("no-store|no-cache", cache_control, re.IGNORECASE):
        return 0
    return min(int(found[1]) - (int(age) if age.isdecimal() else 0), _LONGEST_CACHED_SECONDS)


def _missing(reason: str) -> PagekilnError:
    return PagekilnError("missing_asset", reason)


def _unavailable(reason: str) -> PagekilnError:
    return PagekilnError("asset_unavailable", reason)
