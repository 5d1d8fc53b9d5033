"""Lays out each function's code under .build, with only the packages that it needs. Zips need no Docker."""

import hashlib
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
_BUILD = ROOT / ".build"
_REQUIREMENTS = {
    "api": "service",
    "dispatch": "service",
    "sweep": "service",
    "batch": "batch",
    "render": "render",
    "sign": "sign",
}
_PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 35))]


def packages(group: str) -> Path:
    """Installed for Lambda's Python and system, whatever this machine has."""
    requirements, folder = ROOT / f"requirements/lambda-{group}.txt", _BUILD / group
    stamp, digest = _BUILD / f"{group}.sha256", hashlib.sha256(requirements.read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        shutil.rmtree(folder, ignore_errors=True)
        target = [
            f"--python-version={PYTHON_VERSION}",
            "--only-binary=:all:",
            *(f"--platform={name}" for name in _PLATFORMS),
        ]
        install = [
            "install",
            "--quiet",
            "--no-compile",
            "--no-deps",
            "--require-hashes",
            f"--target={folder}",
        ]
        subprocess.run(
            [sys.executable, "-m", "pip", *install, *target, "-r", requirements],
            check=True,
            stdout=sys.stderr,
        )
        shutil.rmtree(folder / "bin", ignore_errors=True)
        _compile(folder, folder)
        stamp.write_text(digest)
    return folder


@cache
def zip_folder(function: str) -> Path:
    """Functions with the same packages share a zip, and differ in the handler that they name."""
    group = _REQUIREMENTS[function]
    folder = packages(group)
    _copy_product(folder, with_engines=group == "render")
    for name in (name for name, its in _REQUIREMENTS.items() if its == group):
        (folder / "functions" / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / f"functions/{name}/handler.py", folder / "functions" / name)
    _compile(folder / "pagekiln", folder)
    return folder


@cache
def image_context() -> Path:
    folder = _BUILD / "image"
    _copy_product(folder / "task", with_engines=False)
    shutil.copy(ROOT / "functions/convert/handler.py", folder / "task")
    shutil.copy(ROOT / "requirements/lambda-convert.txt", folder / "requirements.txt")
    shutil.copy(ROOT / "layers/chromium/Dockerfile", folder)
    return folder


def _copy_product(folder: Path, with_engines: bool) -> None:
    shutil.rmtree(folder / "pagekiln", ignore_errors=True)
    unwanted = shutil.ignore_patterns("__pycache__", "go", *["vendor"] * (not with_engines))
    shutil.copytree(ROOT / "src/pagekiln", folder / "pagekiln", ignore=unwanted)


def _compile(part: Path, folder: Path) -> None:
    # Lambda cannot write bytecode, and a zip does not keep the times that it is usually checked by.
    flags = ["-qq", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(folder), "-p", "/var/task"]
    subprocess.run([sys.executable, "-m", "compileall", *flags, part], check=False)
