"""Mustache, read by chevron. Its renderer walks Python's objects and the disk, so the lookups are here."""

import html
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from cachetools import LRUCache, cached
from chevron.tokenizer import ChevronError, tokenize

from pagekiln.errors import PagekilnError
from pagekiln.formats.decimals import plain
from pagekiln.render.engines import CACHED_SOURCE_CHARACTERS, anchored
from pagekiln.render.job import Job, Source

_MISSING = object()
_LINE_END = re.compile(r"[ \t]*(\r?\n|\Z)")


class _Tag(NamedTuple):
    kind: str
    key: str
    line: int
    indent: str
    inside: list[str | _Tag]


class _Tree(NamedTuple):
    nodes: list[str | _Tag]
    size: int


def render(source: Source, job: Job) -> str:
    output: list[str] = []
    try:
        _write(_parse(source).nodes, [json.loads(job.data, parse_float=Decimal)], source.name, job, output)
    except RecursionError:
        raise PagekilnError(
            "template_error", "the template nests or includes itself too deeply", source.name
        ) from None
    return "".join(output)


def check(source: Source) -> None:
    _parse(source)


def _write(nodes: list[str | _Tag], scopes: list[Any], file: str, job: Job, output: list[str]) -> None:
    for node in nodes:
        if isinstance(node, str):
            output.append(node)
        elif node.kind == "partial":
            if found := job.partial(anchored(node.key, file)):
                _write(_parse(found, node.indent).nodes, scopes, found.name, job, output)
            else:
                # Mustache prints nothing for it, which would be an incomplete document.
                raise PagekilnError(
                    "template_error", f"the partial {node.key!r} could not be found", file, node.line
                )
        elif node.kind == "section":
            # Inside a section on `true`, {{.}} is still what it was outside.
            for item in _items(value := _find(node.key, scopes)):
                _write(
                    node.inside,
                    scopes if item is True and not isinstance(value, list) else [item, *scopes],
                    file,
                    job,
                    output,
                )
        elif node.kind == "inverted section":
            if not _items(_find(node.key, scopes)):
                _write(node.inside, scopes, file, job, output)
        else:
            value = _find(node.key, scopes)
            if value is _MISSING and job.strict:
                raise PagekilnError("template_error", f'the data has no field "{node.key}"', file, node.line)
            output.append(html.escape(_text(value)) if node.kind == "variable" else _text(value))


def _find(key: str, scopes: list[Any]) -> Any:
    if key == ".":
        return scopes[0]
    first, *rest = key.split(".")
    value = next((scope[first] for scope in scopes if isinstance(scope, dict) and first in scope), _MISSING)
    for name in rest:
        if isinstance(value, dict):
            value = value.get(name, _MISSING)
        elif isinstance(value, list) and name.isdecimal() and len(name) < 10 and int(name) < len(value):
            value = value[int(name)]
        else:
            value = len(value) if name == "length" and isinstance(value, (list, str)) else _MISSING
    return value


def _items(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value is not _MISSING and (value or value == {}) else []


def _text(value: Any) -> str:
    """As JavaScript would print it, where most Mustache templates come from."""
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return plain(Decimal(value))
        case list():
            return ",".join(map(_text, value))
    return "[object Object]" if isinstance(value, dict) else ""


@cached(LRUCache(CACHED_SOURCE_CHARACTERS, lambda tree: tree.size))
def _parse(source: Source, indent: str = "") -> _Tree:
    text = re.sub(r"(?m)^(?=[^\r\n])", indent, source.text) if indent else source.text
    places = _Places(text)
    opened = [_Tag("", "", 1, "", [])]
    try:
        for kind, key in _tokens(text, places):
            nodes = opened[-1].inside
            if kind == "literal":
                nodes.append(key)
                continue
            # chevron leaves a tab, or a partial's indentation, before a tag that is alone on its line.
            if (
                kind not in ("variable", "no escape")
                and places.indent
                and nodes
                and isinstance(nodes[-1], str)
            ):
                nodes[-1] = nodes[-1].rstrip(" \t")
            if kind == "end":
                opened.pop()
            elif kind != "set delimiter":
                nodes.append(tag := _Tag(kind, key, places.line, places.indent, []))
                opened += [tag] if kind.endswith("section") else []
    except (ChevronError, IndexError, ValueError) as error:
        # Its own count of lines skips those with a tag alone on them.
        message = re.sub(r"\s*(was opened )?(at )?line \d+", "", str(error)).replace("\n", "; ")
        if "EOF" not in message:
            places.advance()
        line = opened[-1].line if "EOF" in message else places.line
        shown = message if isinstance(error, ChevronError) else "this is not a tag that Mustache knows"
        raise PagekilnError("template_error", shown, source.name, line) from None
    return _Tree(opened[0].inside, len(text) + 2000)


def _tokens(text: str, places: _Places) -> Iterator[tuple[str, str]]:
    for kind, key in tokenize(text):
        if kind == "no escape?" or (
            kind == "variable" and key.startswith(("<", "$")) and f"/{key[1:]}" in text
        ):
            raise ValueError
        if kind != "literal":
            places.advance()
        if kind == "set delimiter":
            places.delimiters = key.split()[0], key.split()[-1]
        yield kind, key


class _Places:
    """Follows chevron from tag to tag, since its tokens do not say where they are."""

    def __init__(self, text: str) -> None:
        self.delimiters = ("{{", "}}")
        self.line = 1
        self.indent = ""
        """What is before the tag, if it is alone on its line."""
        self._text = text
        self._start = self._end = 0

    def advance(self) -> None:
        text, (opening, closing) = self._text, self.delimiters
        while (start := text.find(opening, self._end)) >= 0:
            before = text[max(self._end - 1, 0) : start]
            self.line += text.count("\n", self._start, start)
            end = text.find(closing, start + len(opening))
            self._start, self._end = start, len(text) if end < 0 else end + len(closing)
            if not text.startswith("!", start + len(opening)):
                indent = before.rpartition("\n")[2]
                alone = not indent.strip(" \t") and _LINE_END.match(text, self._end)
                self.indent = indent if alone else ""
                return
