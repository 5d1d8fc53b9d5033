"""What the job logic needs from the stages, wherever they run."""

from typing import Protocol

from pagekiln.model.documents import Html, Pdf, Template
from pagekiln.model.options import Options


class Renderer(Protocol):
    async def render(self, template: Template, data: bytes, options: Options) -> Html:
        """Runs the template, its header and its footer over `data`, which is JSON."""


class Converter(Protocol):
    async def convert(self, html: Html, template: Template, options: Options, caller: str) -> Pdf:
        """Prints `html` once, with the template's assets."""
