"""The callers of the server, and their API keys."""

import os
import re
from pathlib import Path

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import dump_json, parse_json
from pagekiln.local.files import make_private_folder, read_text, write_whole
from pagekiln.model.requests import ID

_FORMAT = 1


class KeyFile:
    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / "api-keys.json"
        self.from_environment = os.environ.get("PAGEKILN_API_KEY", "").strip()
        self._read: tuple[object, dict[str, str]] = (None, {})

    def current(self) -> dict[str, str]:
        """Read again whenever the file changes. `PAGEKILN_API_KEY` is the key of the caller `default`."""
        try:
            status = self.path.stat()
            stamp: object = status.st_ino, status.st_mtime_ns
        except OSError:
            stamp = None
        if stamp != self._read[0]:
            self._read = stamp, self.stored()
        return self._read[1] | ({"default": self.from_environment} if self.from_environment else {})

    def stored(self) -> dict[str, str]:
        if not self.path.exists():
            return {}
        match parse_json(read_text(self.path), str(self.path), "file_error"):
            case {"format": 1, "keys": dict(keys)} if all(
                re.fullmatch(ID, caller) and key and isinstance(key, str) for caller, key in keys.items()
            ):
                return keys
        raise PagekilnError("file_error", f"this is not a key file of format {_FORMAT}", str(self.path))

    def write(self, keys: dict[str, str]) -> None:
        make_private_folder(self.path.parent)
        write_whole(self.path, dump_json({"format": _FORMAT, "keys": keys}), 0o600)
