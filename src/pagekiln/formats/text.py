"""Users' files as text."""

from charset_normalizer import CharsetMatch, from_bytes

from pagekiln.errors import Code, PagekilnError

_ENCODINGS = {"utf_8": "utf-8", "utf_16": "utf-16", "cp1252": "windows-1252"}


def decode(content: bytes, name: str, code: Code = "file_error") -> str:
    match = _match(content)
    if match is None or "\0" in str(match):
        raise PagekilnError(code, "this is not text in UTF-8, Windows-1252 or UTF-16 with a BOM", name)
    return str(match)


def charset(content: bytes) -> str:
    """The encoding that `decode` would take, by its name on the web."""
    match = _match(content)
    return _ENCODINGS[match.encoding if match else "utf_8"]


def _match(content: bytes) -> CharsetMatch | None:
    # The first encoding that fits all the bytes is taken. Judging by how the text looks, beyond one byte
    # of it, takes valid UTF-8 such as "A★c" for something else.
    return from_bytes(
        content, cp_isolation=[*_ENCODINGS], steps=1, chunk_size=1, threshold=100, preemptive_behaviour=False
    ).best()
