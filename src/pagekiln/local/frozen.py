"""A folder's template as it is now, so that a file which is edited during a long run does not change it."""

import contextlib
import dataclasses
from collections.abc import Iterable

from pagekiln.errors import PagekilnError
from pagekiln.model.documents import Files, Template


def frozen(template: Template) -> Template:
    return dataclasses.replace(template, partials=_Frozen(template.partials), assets=_Frozen(template.assets))


class _Frozen[Content]:
    """Other kinds of file, and a folder of photos too large to hold, are still read when they are needed."""

    def __init__(self, folder: Files[Content]) -> None:
        self._folder = folder
        self._held: dict[str, Content] = {}
        with contextlib.suppress(PagekilnError):
            self._held = dict(folder.items())

    def get(self, path: str, /) -> Content | None:
        return self._held[path] if path in self._held else self._folder.get(path)

    def items(self) -> Iterable[tuple[str, Content]]:
        return self._held.items()
