"""Files in a folder, with links that are signed with HMAC."""

import contextlib
import hmac
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import parse_qsl, urlencode

from pagekiln.errors import PagekilnError
from pagekiln.local.files import write_whole

LINK_PATH = "/files/"


class FolderBlobs:
    def __init__(self, root: Path, link_key: bytes) -> None:
        self._root, self._link_key = root, link_key

    def put(self, name: str, content: bytes) -> None:
        file = self._root / name
        with _explained():
            new = [folder for folder in file.parents if not folder.exists()]
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(file, content, 0o600)
            # Until its folders are on the disk too, a power cut could lose the name.
            for folder in [file.parent, *(each.parent for each in new)]:
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def get(self, name: str) -> bytes | None:
        with _explained(), contextlib.suppress(FileNotFoundError):
            return (self._root / name).read_bytes()
        return None

    # The gateway has refused what was too large.
    get_upload = get

    def open(self, name: str) -> BinaryIO:
        with _explained(), contextlib.suppress(FileNotFoundError):
            return (self._root / name).open("rb")
        raise PagekilnError("not_found", "the file has been deleted")

    def delete(self, name: str) -> None:
        with _explained():
            (self._root / name).unlink(missing_ok=True)
        # Only a job's or a template's own folder; another writer may be about to use a caller's.
        if name.count("/") > 2:
            with contextlib.suppress(OSError):
                (self._root / name).parent.rmdir()

    def each(self, folder: str, after: str = "") -> Iterator[tuple[str, float]]:
        entries = []
        with _explained(), contextlib.suppress(FileNotFoundError), os.scandir(self._root / folder) as found:
            entries = sorted((folder + entry.name + "/" * entry.is_dir(), entry) for entry in found)
        for name, entry in entries:
            if name.endswith("/") and (name > after or after.startswith(name)):
                yield from self.each(name, after)
            elif name > after:
                with _explained(), contextlib.suppress(FileNotFoundError):
                    yield name, entry.stat().st_mtime

    def link(self, name: str, seconds: int, save_as: str) -> str:
        return self._link("GET", name, seconds, save_as)

    def upload_link(self, name: str, seconds: int) -> str:
        return self._link("PUT", name, seconds, "")

    def verified(self, method: str, path: str, query: str) -> tuple[str, str]:
        """The file that a link names, and the name to save it as."""
        name, given = path.removeprefix(LINK_PATH), dict(parse_qsl(query))
        expires, save_as = given.get("expires", ""), given.get("as", "")
        expected = self._signature("GET" if method == "HEAD" else method, name, expires, save_as)
        if not hmac.compare_digest(given.get("signature", "").encode(), expected.encode()):
            raise PagekilnError("forbidden", "this link was not made by this server, or has been altered")
        if int(expires) < time.time():
            raise PagekilnError("forbidden", "this link has expired; ask for a new one")
        return name, save_as

    def _link(self, method: str, name: str, seconds: int, save_as: str) -> str:
        expires = str(int(time.time()) + seconds)
        query = {
            "expires": expires,
            "as": save_as,
            "signature": self._signature(method, name, expires, save_as),
        }
        return f"{LINK_PATH}{name}?{urlencode(query)}"

    def _signature(self, *parts: str) -> str:
        return hmac.digest(self._link_key, ascii(parts).encode(), "sha256").hex()


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PagekilnError("storage_unavailable", f"a file cannot be used: {error.strerror}") from None
    except PagekilnError as error:
        raise PagekilnError("storage_unavailable", f"a file {error.message}") from None
