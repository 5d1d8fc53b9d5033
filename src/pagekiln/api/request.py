"""The body of a render request."""

import posixpath
from typing import Any

from pydantic import Field, field_validator

from pagekiln.model.checked import Checked, Content
from pagekiln.model.documents import Engine, Template
from pagekiln.model.options import Options


class RenderRequest(Checked):
    engine: Engine
    template: str = Field(min_length=1)
    data: Any = None
    partials: dict[str, str] = Field(default_factory=dict)
    assets: dict[str, Content] = Field(default_factory=dict)
    options: Options = Options()
    certificate_id: str | None = Field(default=None, min_length=1, max_length=64)

    def as_template(self) -> Template:
        return Template(self.template, self.engine, self.partials, self.assets)

    @field_validator("partials", "assets")
    @classmethod
    def _paths(cls, files: dict[str, Any]) -> dict[str, Any]:
        paths = {}
        for name, content in files.items():
            path = posixpath.normpath(name.replace("\\", "/").lstrip("/"))
            if path.partition("/")[0] in (".", ".."):
                raise ValueError(f"{name[:200]!r} is not a path inside the template's folder")
            if path in paths:
                raise ValueError(f"{path[:200]!r} is given twice")
            paths[path] = content
        return paths
