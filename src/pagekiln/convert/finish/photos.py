"""Keeps photos to the size that print needs, and stores each picture once."""

import hashlib
import io
import math
import re
import threading
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pikepdf
from cachetools import LRUCache, cached
from pikepdf import Matrix, Name

if TYPE_CHECKING:
    from PIL.Image import Image

# Skia writes one operator a line.
_STEP = re.compile(rb"(?m)^(?:(q)|(Q)|((?:\S+ ){6})cm|(?:/Pattern CS/Pattern cs)?(/\w+) (?:Do$|SCN.*))$")
# There is nothing to gain from a smaller file, or from a picture that is only a little too fine.
_LEAST_BYTES, _LEAST_EXCESS = 40_000, 1.25
_QUALITY = 85
_CACHED_BYTES = 16_000_000
# A chart, a screenshot or a barcode has fewer colours than this or packs better, and keeps every pixel.
_COLOURS_OF_A_PHOTO, _PACKING_OF_A_PHOTO = {"RGB": 4000, "L": 200}, 0.2
_SHADES = 256
# Chromium draws whatever has a filter at this resolution, however few pixels its picture had.
_RASTER_DPI = 300
_ENLARGEMENTS = (4, 3, 2, 1.5)
# Of 255. Text and lines differ by far more at their edges.
_UNSEEN_ON_AVERAGE, _UNSEEN_ANYWHERE = 2.5, 40

type _Size = tuple[int, int]


def fit_for_print(pdf: pikepdf.Pdf, dpi: int) -> None:
    first_of: dict[object, Any] = {}
    identities: dict[tuple[int, int], object] = {}
    large, seen = [], set[tuple[int, int]]()
    for page in pdf.pages:
        for table, name, image in _images(page.obj.Resources, seen):
            if image.objgen not in identities:
                identities[image.objgen] = _identity(image)
            table[name] = kept = first_of.setdefault(identities[image.objgen], image)
            if dpi and int(kept.Length) > _LEAST_BYTES:
                large.append(kept)
    if large:
        shown: dict[tuple[int, int], tuple[float, float]] = {}
        for page in pdf.pages:
            _measure(page.obj, Matrix(), shown)
        for key, image in {image.objgen: image for image in large}.items():
            if key in shown:
                is_raster = abs(int(image.Width) / max(shown[key][0], 1) * 72 - _RASTER_DPI) < 3
                _reduce(image, [max(side * dpi / 72, 1) for side in shown[key]], is_raster)


def _images(resources: Any, seen: set[tuple[int, int]]) -> Iterator[tuple[Any, str, Any]]:
    for kind in ("/XObject", "/Pattern"):
        for name, inner in list(resources[kind].items()) if kind in resources else ():
            if inner.get("/Subtype") == Name.Image:
                yield resources[kind], name, inner
            elif "/Resources" in inner and inner.objgen not in seen:
                seen.add(inner.objgen)
                yield from _images(inner.Resources, seen)


def _identity(image: Any) -> object:
    space = image.get("/ColorSpace")
    profile = space[1].read_raw_bytes() if isinstance(space, pikepdf.Array) else str(space).encode()
    mask = _identity(image.SMask) if "/SMask" in image else None
    return int(image.Width), hashlib.sha256(image.read_raw_bytes() + profile).digest(), mask


def _measure(drawing: Any, start: Matrix, shown: dict[tuple[int, int], tuple[float, float]]) -> None:
    """Notes the greatest width and height, in points, at which each image is drawn."""
    resources = drawing.get("/Resources", {})
    named = {
        name: each for kind in ("/XObject", "/Pattern") for name, each in resources.get(kind, {}).items()
    }
    if not named:
        return
    contents = drawing.get("/Contents", drawing)
    streams = contents if isinstance(contents, pikepdf.Array) else [contents]
    stack = [start]
    for save, restore, numbers, name in _STEP.findall(b"\n".join(each.read_bytes() for each in streams)):
        if save:
            stack.append(stack[-1])
        elif restore:
            stack.pop()
        elif numbers:
            stack[-1] = Matrix(*map(float, numbers.split())) @ stack[-1]
        elif (inner := named[name.decode()]).get("/Subtype") == Name.Image:
            width, height = shown.get(inner.objgen, (0, 0))
            a, b, c, d, _, _ = stack[-1].shorthand
            shown[inner.objgen] = max(width, math.hypot(a, b)), max(height, math.hypot(c, d))
        else:
            # A pattern is placed on the page or group, and not by what is in force where it is used.
            outer = start if "/PatternType" in inner else stack[-1]
            _measure(inner, Matrix(inner.get("/Matrix", Matrix())) @ outer, shown)


def _reduce(image: Any, needed: list[float], is_raster: bool) -> None:
    size = int(image.Width), int(image.Height)
    share = max(need / side for need, side in zip(needed, size, strict=True))
    share = share if share * _LEAST_EXCESS < 1 else 1
    target = math.ceil(size[0] * share), math.ceil(size[1] * share)
    photo, mask, target = _reduced(image, target, is_raster)
    if mask:
        _replace(image.SMask, mask, Name.FlateDecode, target)
    if photo:
        _replace(image, photo, Name.DCTDecode, target)


# A template's pictures come again in each of its documents.
@cached(
    LRUCache(_CACHED_BYTES, lambda found: len(found[0]) + len(found[1]) + 1000),
    key=lambda image, *how: (_identity(image), how),
    lock=threading.Lock(),
)
def _reduced(image: Any, target: _Size, is_raster: bool) -> tuple[bytes, bytes, _Size]:
    """The image as a JPEG, its mask, and their size. Each is empty if it should stay as it is."""
    from PIL import Image, JpegImagePlugin

    size = int(image.Width), int(image.Height)
    picture: Image.Image
    if image.Filter == Name.DCTDecode:
        if target == size:
            return b"", b"", size
        picture = JpegImagePlugin.JpegImageFile(io.BytesIO(image.read_raw_bytes()))
        picture.draft(None, target)
    else:
        # Chromium also unpacks a JPEG that is turned or cropped.
        picture = _unpacked(image)
        # A filter such as grayscale() or sepia() leaves a photo in RGB, with no more shades than a grey one.
        mode = "L" if picture.getcolors(_SHADES) else picture.mode
        packing = int(image.Length) / (size[0] * size[1] * len(mode))
        if is_raster and (source := _size_of_detail(picture)) < size:
            target = min(source, target)
        elif packing < _PACKING_OF_A_PHOTO or picture.getcolors(_COLOURS_OF_A_PHOTO[mode]):
            return b"", b"", size
    output = io.BytesIO()
    try:
        picture.resize(target, Image.Resampling.LANCZOS).save(output, "JPEG", quality=_QUALITY)
    except OSError:
        # Chromium shows some damaged files that Pillow refuses, and JPEG ends at 65,500 pixels a side.
        return b"", b"", size
    if output.tell() > int(image.Length):
        return b"", b"", size
    if "/SMask" not in image or target == size:
        return output.getvalue(), b"", target
    mask = _unpacked(image.SMask).resize(target, Image.Resampling.LANCZOS)
    return output.getvalue(), zlib.compress(mask.tobytes()), target


def _size_of_detail(raster: Image) -> _Size:
    """The fewest pixels that hold a raster's detail. A filtered photo has no more than its file had."""
    from PIL import Image, ImageChops

    grey = raster.convert("L")
    for factor in _ENLARGEMENTS:
        size = math.ceil(grey.width / factor), math.ceil(grey.height / factor)
        again = grey.resize(size, Image.Resampling.LANCZOS).resize(grey.size, Image.Resampling.LANCZOS)
        counts = ImageChops.difference(grey, again).histogram()
        mean = sum(step * count for step, count in enumerate(counts)) / sum(counts)
        if mean < _UNSEEN_ON_AVERAGE and sum(counts[_UNSEEN_ANYWHERE:]) < sum(counts) / 10_000:
            return size
    return grey.size


def _unpacked(image: Any) -> Image:
    from PIL import Image

    size, pixels = (int(image.Width), int(image.Height)), image.read_bytes()
    return Image.frombytes("L" if len(pixels) == size[0] * size[1] else "RGB", size, pixels)


def _replace(image: Any, content: bytes, encoding: Name, size: tuple[int, int]) -> None:
    image.write(content, filter=encoding)
    image.Width, image.Height = size
    if "/ColorTransform" in image:
        del image.ColorTransform
