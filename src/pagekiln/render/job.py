"""What an engine is given."""

from collections.abc import Callable
from typing import NamedTuple


class Source(NamedTuple):
    name: str
    text: str


class Job(NamedTuple):
    data: str
    """JSON. Each part parses its own copy, so a template may change it freely."""
    partial: Callable[[str], Source | None]
    strict: bool
    locale: str
    timezone: str
