"""One module an engine, named after it, with one function: `render(source, job) -> str`."""

import importlib
import posixpath
from collections.abc import Callable
from typing import cast

from pagekiln.render.job import Job, Source

CACHED_SOURCE_CHARACTERS = 8_000_000
"""Each engine keeps compiled templates until their sources add up to this."""


def load_engine(name: str) -> Callable[[Source, Job], str]:
    return cast("Callable[[Source, Job], str]", importlib.import_module(f"{__name__}.{name}").render)


def anchored(name: str, includer: str) -> str:
    """A relative name as a path from the root; any other name as it is."""
    if name.startswith(("./", "../")):
        return "/" + posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
    return name
