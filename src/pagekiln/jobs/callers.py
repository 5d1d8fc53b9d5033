"""Gives callers their API keys, and takes them away."""

import re
import secrets

from pagekiln.errors import PagekilnError
from pagekiln.model.requests import ID
from pagekiln.ports import Keys


def add_caller(keys: Keys, caller: str) -> str:
    if not re.fullmatch(ID, caller):
        raise PagekilnError("invalid_request", "a caller's name is up to 64 letters, digits, . _ or -")
    key = secrets.token_hex(24)
    keys.write(keys.stored() | {caller: key})
    return key


def remove_caller(keys: Keys, caller: str) -> None:
    stored = keys.stored()
    if not stored.pop(caller, None):
        raise PagekilnError("not_found", f"there is no caller {caller}")
    keys.write(stored)
