"""What callers send to the service."""

from typing import Annotated, Any, Self

from pydantic import AliasChoices, Field, model_validator

from pagekiln.errors import PagekilnError
from pagekiln.model.bundle import Bundle, TemplateFiles
from pagekiln.model.documents import Engine, Template
from pagekiln.model.finishing import Line
from pagekiln.model.options import Options

ID = r"^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}$"
Id = Annotated[str, Field(pattern=ID)]
_INLINE = {"engine", "template", "partials", "assets", "path"}


class RenderRequest(TemplateFiles):
    """Give `engine` and `template`, or `template_id`, or `upload_id` alone."""

    engine: Engine | None = None
    template: str | None = Field(default=None, min_length=1, repr=False)
    template_id: Id | None = None
    template_version: int | None = Field(default=None, ge=1, le=10**9)
    data: Any = Field(default=None, repr=False)
    options: Options = Options()
    certificate_id: Id | None = None
    webhook_url: str | None = Field(default=None, max_length=2000, repr=False)
    upload_id: Id | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = {name for name in self.model_fields_set if getattr(self, name) not in (None, {})}
        if self.upload_id:
            extra, reason = given - {"upload_id"}, "the upload is the whole request"
        elif self.template_id:
            extra, reason = given & _INLINE, "template_id stands in for it"
        else:
            extra, reason = given & {"template_version"}, "it needs template_id"
            if missing := sorted({"engine", "template"} - given):
                raise PagekilnError(
                    "invalid_request", f"{missing[0]}: Field required, unless there is a template_id"
                )
        if extra:
            raise PagekilnError("invalid_request", f"{min(extra)}: {reason}")
        return self

    def as_template(self) -> Template:
        assert self.template
        assert self.engine
        return Template(self.template, self.engine, self.partials, self.assets, self.path)


class TemplateRequest(Bundle):
    """A `name` or `template_id` that is already stored gets its next version."""

    template: str = Field(min_length=1, repr=False, validation_alias=AliasChoices("template", "source"))
    name: Line | None = Field(default=None, min_length=1, max_length=200)
    template_id: Id | None = None
    options: Options = Options()
    data_schema: dict[str, Any] | None = Field(default=None, alias="schema", repr=False)
    signing_required: bool | None = Field(default=None, description="Else as in the version before.")
    certificate_id: Id | None = None
