"""Most of `pagekiln render` is spent on starting, so Playwright's driver starts before the flags are read."""

import os
from pathlib import Path

import click

from pagekiln.local.background import Background


def background_of(ctx: click.Context) -> Background:
    """Starts one if the command has none yet. It stops when the command ends."""
    root = ctx.find_root()
    if not root.obj:
        # Node then keeps the driver's compiled code, and starts a quarter faster.
        cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
        if cache.is_absolute():
            os.environ.setdefault("NODE_COMPILE_CACHE", str(cache / "pagekiln"))
        root.obj = Background()
        root.call_on_close(root.obj.stop)
    background: Background = root.obj
    return background
