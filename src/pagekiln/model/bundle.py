"""A template with all its files, as JSON: in a request, in storage, and on its way to another process."""

import posixpath
from typing import Any

from pydantic import Field, field_validator

from pagekiln.model.checked import Checked, Content
from pagekiln.model.documents import Engine, Template


def inner_path(name: str) -> str:
    path = posixpath.normpath(name.replace("\\", "/").lstrip("/"))
    if path.partition("/")[0] in (".", "..") or "\0" in path:
        raise ValueError(f"{name[:200]!r} is not a path inside the template's folder")
    return path


class TemplateFiles(Checked):
    partials: dict[str, str] = Field(default_factory=dict, repr=False)
    assets: dict[str, Content] = Field(default_factory=dict, repr=False)
    path: str = Field(
        default="template", max_length=500, description="The template's own place among its files."
    )

    @field_validator("path")
    @classmethod
    def _path(cls, name: str) -> str:
        return inner_path(name)

    @field_validator("partials", "assets")
    @classmethod
    def _paths(cls, files: dict[str, Any]) -> dict[str, Any]:
        paths = {}
        for name, content in files.items():
            if (path := inner_path(name)) in paths:
                raise ValueError(f"{path[:200]!r} is given twice")
            paths[path] = content
        return paths


class Bundle(TemplateFiles):
    engine: Engine
    template: str = Field(min_length=1, repr=False)

    @classmethod
    def of(cls, template: Template) -> Bundle:
        files = {"partials": dict(template.partials.items()), "assets": dict(template.assets.items())}
        return Bundle.model_validate(
            {"engine": template.engine, "template": template.source, "path": template.name} | files
        )

    def as_template(self) -> Template:
        return Template(self.template, self.engine, self.partials, self.assets, self.path)
