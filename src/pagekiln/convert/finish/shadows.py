"""Chromium stores each blurred shadow as a picture at 300 dpi. A blur has no such detail, and many repeat."""

import hashlib
import io
import threading
import zlib
from collections.abc import Iterator
from typing import Any

import pikepdf
from cachetools import LRUCache, cached
from pikepdf import Name

_REDUCTIONS = (6, 3)
# Of 255, at the worst pixel, and before the shadow's own faintness. A sharp edge differs by far more.
_UNSEEN_DIFFERENCE = 24
_LEAST_BYTES = 1500
_CACHED_BYTES = 4_000_000


def shrink(pdf: pikepdf.Pdf) -> int:
    """Gives the number of masks that the file has."""
    first_of: dict[bytes, Any] = {}
    count, seen = 0, set[tuple[int, int]]()
    for page in pdf.pages:
        for table, name, mask in _masks(page.obj.Resources, seen):
            count += 1
            content = mask.read_raw_bytes()
            kept = table[name] = first_of.setdefault(hashlib.sha256(content).digest(), mask)
            if kept is mask and len(content) > _LEAST_BYTES and (smaller := _reduced(content)):
                mask.write(smaller[0], filter=Name.FlateDecode)
                mask.Width, mask.Height = smaller[1]
                if "/ColorTransform" in mask:
                    del mask.ColorTransform
    return count


def _masks(
    resources: Any, seen: set[tuple[int, int]], is_mask: bool = False
) -> Iterator[tuple[Any, str, Any]]:
    for state in resources.get("/ExtGState", {}).values():
        group = state.SMask.G if isinstance(state.get("/SMask"), pikepdf.Dictionary) else None
        if group is not None and group.objgen not in seen and "/Resources" in group:
            seen.add(group.objgen)
            yield from _masks(group.Resources, seen, is_mask=True)
    for name, inner in list(resources.get("/XObject", {}).items()):
        if inner.objgen in seen:
            continue
        if "/Resources" in inner:
            seen.add(inner.objgen)
            yield from _masks(inner.Resources, seen)
        elif is_mask and inner.get("/Filter") == Name.DCTDecode and inner.ColorSpace == Name.DeviceGray:
            seen.add(inner.objgen)
            yield resources.XObject, name, inner


# A template's shadows come again in each of its documents.
@cached(
    LRUCache(_CACHED_BYTES, lambda found: 200 + len(found[0] if found else b"")),
    key=lambda content: hashlib.sha256(content).digest(),
    lock=threading.Lock(),
)
def _reduced(content: bytes) -> tuple[bytes, tuple[int, int]] | None:
    """Fewer pixels that look the same, compressed, and their size."""
    from PIL import Image, ImageChops, JpegImagePlugin

    mask = JpegImagePlugin.JpegImageFile(io.BytesIO(content))
    for factor in _REDUCTIONS:
        small = mask.resize((mask.width // factor + 1, mask.height // factor + 1), Image.Resampling.BOX)
        # Some readers do not smooth what they enlarge.
        difference = ImageChops.difference(mask, small.resize(mask.size, Image.Resampling.NEAREST))
        if not any(difference.histogram()[_UNSEEN_DIFFERENCE:]):
            packed = zlib.compress(small.tobytes())
            return (packed, small.size) if len(packed) < len(content) else None
    return None
