"""An HTML template and JSON become a complete PDF."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagekiln.client import Client
    from pagekiln.errors import PagekilnError
    from pagekiln.library import Kiln, render_pdf
    from pagekiln.local.files import load_data, load_template
    from pagekiln.model.documents import Pdf, Template
    from pagekiln.model.options import Options
    from pagekiln.model.settings import Settings
    from pagekiln.model.signer import Signer
    from pagekiln.signers import load_signer

__all__ = [
    "Client",
    "Kiln",
    "Options",
    "PagekilnError",
    "Pdf",
    "Settings",
    "Signer",
    "Template",
    "load_data",
    "load_signer",
    "load_template",
    "render_pdf",
]

# A name is imported when it is first used, so that a process loads only the stage that it runs.
_HOMES = {
    "Client": "client",
    "Kiln": "library",
    "Options": "model.options",
    "PagekilnError": "errors",
    "Pdf": "model.documents",
    "Settings": "model.settings",
    "Signer": "model.signer",
    "Template": "model.documents",
    "load_data": "local.files",
    "load_signer": "signers",
    "load_template": "local.files",
    "render_pdf": "library",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'pagekiln' has no attribute {name!r}")
        return getattr(importlib.import_module(f"pagekiln.{_HOMES[name]}"), name)
