"""What the service answers with."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from pagekiln.model.documents import Engine

Status = Literal["queued", "rendering", "signing", "signing_retry", "completed", "failed"]


class Failure(BaseModel):
    code: str
    detail: str
    file: str | None = None
    line: int | None = None


class Problem(Failure):
    type: str = "about:blank"
    title: str
    status: int


class JobInfo(BaseModel):
    job_id: str
    status: Status
    created_at: datetime
    started_at: datetime | None = None
    completed_at: datetime | None = Field(default=None, description="When it completed or failed.")
    expires_at: datetime | None = None
    template_id: str | None = None
    template_version: int | None = None
    certificate_id: str | None = None
    pages: int | None = None
    warnings: tuple[str, ...] = ()
    error: Failure | None = Field(default=None, description="Why it failed, or why it is being retried.")
    webhook: Literal["pending", "delivered", "failed"] | None = None


class JobView(JobInfo):
    download_url: str | None = None
    html_url: str | None = None


class TemplateInfo(BaseModel):
    template_id: str
    name: str | None = None
    version: int
    engine: Engine
    created_at: datetime
    signing_required: bool
    certificate_id: str | None = None


class CertificateInfo(BaseModel):
    certificate_id: str
    name: str
    expires_at: datetime


class Upload(BaseModel):
    upload_id: str
    upload_url: str = Field(description="PUT a request's JSON or a file of rows here, without the API key.")


class UsageDay(BaseModel):
    day: date
    documents: int
    pages: int


class WebhookSecret(BaseModel):
    secret: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Page[Item](BaseModel):
    items: list[Item]
    next: str | None = Field(default=None, description="Give this as `after` for the next page.")
