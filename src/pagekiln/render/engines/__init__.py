"""One module an engine, named after it, that has the two functions of `Engine`."""

import importlib
import posixpath
from typing import Protocol, cast

from pagekiln.render.job import Job, Source

CACHED_SOURCE_CHARACTERS = 8_000_000
"""Each engine keeps compiled templates until their sources add up to this."""


NO_DATA = Job("{}", lambda _: None, False, "en-US", "UTC")


class Engine(Protocol):
    def render(self, source: Source, job: Job) -> str: ...

    def check(self, source: Source) -> None:
        """Compiles it without running it."""


def load_engine(name: str) -> Engine:
    return cast("Engine", importlib.import_module(f"{__name__}.{name}"))


def anchored(name: str, includer: str) -> str:
    """A relative name as a path from the root; any other name as it is."""
    if name.startswith(("./", "../")):
        return "/" + posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
    return name
