"""Users' files as text."""

from charset_normalizer import from_bytes

from pagekiln.errors import Code, PagekilnError

# The first of these that fits all the bytes is taken. Judging by how the text looks, beyond one byte
# of it, takes valid UTF-8 such as "A★c" for something else.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(content: bytes, name: str, code: Code = "file_error") -> str:
    match = from_bytes(
        content, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=100, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise PagekilnError(code, "this is not text in UTF-8, Windows-1252 or UTF-16 with a BOM", name)
    return str(match)
