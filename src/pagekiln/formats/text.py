"""Users' files as text."""

from charset_normalizer import from_bytes

from pagekiln.errors import Code, PagekilnError

# Left open, the guess is often wrong for short files.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def decode(content: bytes, name: str, code: Code = "file_error") -> str:
    match = from_bytes(content, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise PagekilnError(code, "this is not text in UTF-8, UTF-16 or Windows-1252", name)
    return str(match)
