"""Finds the files that arrived, and that Chromium would use in part or drop without a word."""

import base64
import binascii
import io
import re
import zlib

_JPEG, _PNG, _GIF = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"GIF8"
# No stylesheet, script or font starts with a tag, but some stylesheets are saved inside a `<style>`.
_MARKUP = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|<!--(?:(?!-->).)*+-->)*+<(?!style\b|!--)[a-z!?]", re.I | re.S
)
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|<!--(?:(?!-->).)*+-->)*+<(?:!doctype html|html)", re.I | re.S)
_CSS = re.compile(rb"@[a-z]|/\*|[^\s\[:,]\s*\{\s*[\w-]+\s*:", re.IGNORECASE)
_SVG_WITH_FILES = re.compile(rb"""<image\b[^<>]*?href\s*=\s*["'](?!data:|[#"'])""")
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
CUT_SHORT = "it is cut short or damaged, so that only part of the picture would be printed"


def damage(kind: str, content_type: str, body: bytes) -> str | None:
    """Why a file is of no use as the `kind` of resource that the page asked for."""
    if kind == "Document":
        return "a PDF cannot be shown inside a page" if body.startswith(b"%PDF-") else None
    if kind not in ("Image", "Font", "Stylesheet", "Script"):
        return None
    if (_PAGE if kind == "Image" else _MARKUP).match(body):
        return "it is a web page, and not the file that was asked for"
    if (
        kind == "Stylesheet"
        and re.search("html|json", content_type)
        and body.strip()
        and not _CSS.search(body)
    ):
        return f"it is {content_type.partition(';')[0]}, and not a stylesheet"
    if kind == "Image" and "svg" in content_type and _SVG_WITH_FILES.search(_COMMENT.sub(b"", body)):
        return "an SVG that is used as an image cannot load other images"
    return CUT_SHORT if kind == "Image" and is_partial(body) else None


def is_partial_inline(address: str) -> bool:
    """The same as `is_partial`, for a `data:` address."""
    header, _, content = address.partition(",")
    if not header.endswith("base64") or "%" in content:
        return False
    try:
        return is_partial(base64.b64decode(content + "=="))
    except binascii.Error, ValueError:
        # Chromium refuses it too, and that is reported.
        return False


def is_partial(picture: bytes) -> bool:
    """Chromium draws as much of a picture as it has. Decoding is slow, so only a doubtful one is decoded."""
    if picture.startswith(_JPEG):
        is_sound = picture.endswith(b"\xff\xd9")
    elif picture.startswith(_PNG):
        is_sound = _has_whole_chunks(picture)
    elif picture.startswith(_GIF):
        is_sound = picture.endswith(b"\0;")
    elif picture.startswith(b"RIFF"):
        is_sound = int.from_bytes(picture[4:8], "little") + 8 <= len(picture)
    else:
        is_sound = not picture.startswith(b"BM") or int.from_bytes(picture[2:6], "little") <= len(picture)
    return not (is_sound or _decodes(picture))


def _has_whole_chunks(png: bytes) -> bool:
    view, start = memoryview(png), len(_PNG)
    while (end := start + 8 + int.from_bytes(view[start : start + 4])) + 4 <= len(png):
        if zlib.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
            return False
        if png[start + 4 : start + 8] == b"IEND":
            return True
        start = end + 4
    return False


def _decodes(picture: bytes) -> bool:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture)) as image:
            image.draft(None, (1, 1))
            image.load()
    except Image.DecompressionBombError:
        return True
    except OSError, SyntaxError, ValueError, EOFError:
        return False
    return True
