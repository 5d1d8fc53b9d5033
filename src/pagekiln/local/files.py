"""Templates, data and results as files."""

import contextlib
import os
import secrets
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import parse_json
from pagekiln.formats.text import decode
from pagekiln.model import limits
from pagekiln.model.documents import ENDINGS, Engine, Template

StrPath = str | os.PathLike[str]

# A template often shares a folder with these, and could print them or send them away.
_KEY_ENDINGS = (".p12", ".pfx", ".pem", ".key")
# What goes to a server with a template. Data files and finished PDFs often lie beside it, and stay.
_ASSET_ENDINGS = (
    *(".html", ".htm", ".css", ".js", ".mjs", ".woff", ".woff2", ".ttf", ".otf"),
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico"),
)


def load_template(path: StrPath, engine: Engine | None = None, root: StrPath | None = None) -> Template:
    """Reads a template. Its partials and assets come from `root`, or its own folder, and nowhere else."""
    file = Path(path)
    source = read_text(file)
    own_folder = file.parent.resolve()
    folder = Path(root).resolve() if root else own_folder
    if not own_folder.is_relative_to(folder):
        raise PagekilnError("file_error", f"the template is not inside the root folder {root}", str(file))
    name = (own_folder / file.name).relative_to(folder).as_posix()
    assets = _Assets(folder)
    engine = engine or _engine_for(file)
    return Template(source, engine, _Partials(assets, engine), assets, name)


def load_data(path: StrPath) -> Any:
    """Reads YAML if the name ends in `.yaml` or `.yml`, and otherwise JSON. Fractions become `Decimal`s."""
    file = Path(path)
    if file.suffix.lower() in (".yaml", ".yml"):
        from pagekiln.formats.yaml_data import parse_yaml

        return parse_yaml(read_text(file), str(file))
    return parse_json(read_text(file), str(file))


def load_schema(template: Path, named: Path | None) -> Any:
    """The file that is named, or else a schema.json beside the template."""
    beside = template.with_name("schema.json")
    return load_data(named or beside) if named or beside.exists() else None


def read_text(file: Path) -> str:
    return decode(read_bytes(file), str(file))


def read_bytes(file: Path) -> bytes:
    return _read(file, str(file))


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise PagekilnError("file_error", f"cannot be made: {error.strerror}", str(folder)) from None


def read_limited(stream: BinaryIO, name: str) -> bytes:
    content = bytearray()
    while chunk := stream.read(limits.MIB // 8):
        content += chunk
        if len(content) > limits.INPUT_BYTES:
            raise PagekilnError(
                "too_large", f"the file is larger than {limits.mib(limits.INPUT_BYTES)}", name
            )
    return bytes(content)


def write_whole(file: Path, content: bytes, mode: int = 0o666) -> None:
    with whole_file(file, mode) as stream:
        stream.write(content)


@contextlib.contextmanager
def whole_file(file: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Afterwards the file has all that was written, or is as it was."""
    try:
        if file.exists() and not file.is_file():
            with file.open("wb") as stream:
                yield stream  # a pipe or a device, which a rename would replace
            return
        target = file.resolve()
        scratch = target.with_name(f".pagekiln-{secrets.token_hex(8)}")
        try:
            with open(scratch, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
                if target.exists():
                    scratch.chmod(stat.S_IMODE(target.stat().st_mode))
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise PagekilnError("file_error", f"cannot be written: {error.strerror}", str(file)) from None


def _read(file: Path, name: str) -> bytes:
    try:
        with file.open("rb") as stream:
            return read_limited(stream, name)
    except OSError as error:
        raise PagekilnError("file_error", f"cannot be read: {error.strerror}", name[:200]) from None


def _engine_for(file: Path) -> Engine:
    for engine, endings in ENDINGS.items():
        if file.suffix.lower() in endings:
            return engine
    usual = ", ".join(endings[0] for endings in ENDINGS.values())
    message = f"its ending names no engine; use one of {usual}, or give `engine` (--engine)"
    raise PagekilnError("invalid_request", message, str(file))


@dataclass(frozen=True)
class _Assets:
    root: Path

    def get(self, path: str, /) -> bytes | None:
        try:
            file = (self.root / path).resolve()
            inside = file.relative_to(self.root)
            hidden = any(part.startswith(".") for part in inside.parts)
            if hidden or file.suffix.lower() in _KEY_ENDINGS or not file.is_file():
                return None
        except OSError, ValueError, RuntimeError:
            return None
        return _read(file, path)

    def items(self) -> Iterator[tuple[str, bytes]]:
        return self.ending_in(_ASSET_ENDINGS)

    def ending_in(self, endings: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
        size = 0
        for folder, inner, names in os.walk(self.root):
            inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
            for path in (Path(folder, name).relative_to(self.root).as_posix() for name in names):
                if path.lower().endswith(endings) and (content := self.get(path)) is not None:
                    if (size := size + len(content)) > limits.INPUT_BYTES:
                        message = f"it holds more than {limits.mib(limits.INPUT_BYTES)} of assets"
                        raise PagekilnError("too_large", message, str(self.root))
                    yield path, content


@dataclass(frozen=True)
class _Partials:
    assets: _Assets
    engine: Engine

    def get(self, path: str, /) -> str | None:
        content = self.assets.get(path)
        return None if content is None else decode(content, path)

    def items(self) -> Iterator[tuple[str, str]]:
        endings = () if self.engine == "raw" else ENDINGS[self.engine]
        return ((path, decode(content, path)) for path, content in self.assets.ending_in(endings))
