"""The one folder that a function may write to."""

import os
import shutil
import tempfile
from pathlib import Path


def use_empty_scratch() -> None:
    """/tmp outlives a runtime that timed out or crashed, with the browser's profile in it."""
    folder = Path(tempfile.gettempdir(), "pagekiln")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    os.environ["HOME"] = os.environ["TMPDIR"] = str(folder)
