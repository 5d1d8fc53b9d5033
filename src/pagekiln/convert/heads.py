"""Splits a document into what the next one from its template will have too, and what is its own.

A shared tab that holds the same head keeps it, with its styles and fonts, and gets only the title and body.
"""

import re
from typing import NamedTuple

_SPACE = r"[ \t\n\r\f]"
_ATTRIBUTES = rf"""
    (?: {_SPACE}++ [\w:-]++ (?: = (?: "[^"]*+" | '[^']*+' | [^\s"'<>]++ ) )? )*+ {_SPACE}*+ /?>"""
_PIECES = rf"""(?:
      {_SPACE}++ | <!doctype[^>]*+> | <!--(?!-?>) (?:[^-]++|-(?!-))*+ --> | </head>
    | <(?:html|head|meta|link) {_ATTRIBUTES}
    | <style {_ATTRIBUTES} (?:[^<]++|<(?!/style))*+ </style>
)*+"""
# Only plain spellings match, in which the parser cannot see the body start anywhere else.
_HEAD = re.compile(
    rf"""({_PIECES}) (?: <title>([^<]*+)</title> ({_PIECES}) )?
    ( <body {_ATTRIBUTES} | (?=<(?:div|p|h[1-6]|table|header|main|section|article)[ >]) )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_NEEDS_WHOLE_DOCUMENT = re.compile(
    r"""<(?: html | body | frameset                # change the elements that are kept
           | link | style | image | feimage | use | input  # only the `load` event tells when these are ready
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

Head = tuple[str, str | None, str]
"""The text before the title, that after it if there is a title, and the body's tag."""


class Split(NamedTuple):
    head: Head
    title: str | None
    body: str


def split(html: str) -> Split | None:
    """Gives nothing for a document whose body might come out otherwise if it were parsed by itself."""
    found = _HEAD.match(html)
    if not found or _NEEDS_WHOLE_DOCUMENT.search(html, found.end()):
        return None
    before, title, after, tag = found.groups()
    return Split((before, after, tag), title, html[found.end() :])
