"""Turns a caller's request into a task, or refuses it."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import parse_json
from pagekiln.formats.text import decode
from pagekiln.jobs.certificates import DEFAULT_CERTIFICATE, Certificates
from pagekiln.jobs.pipeline import Pipeline, Task, retried
from pagekiln.jobs.templates import Templates, Version
from pagekiln.model.options import Options
from pagekiln.model.requests import RenderRequest
from pagekiln.model.views import Upload
from pagekiln.ports import Blobs

_THE_TEMPLATES_OWN = ("header", "footer", "attachments")


@dataclass(frozen=True)
class Intake:
    pipeline: Pipeline
    templates: Templates
    certificates: Certificates
    blobs: Blobs

    def new_upload(self, caller: str, seconds: int) -> Upload:
        upload_id = "up_" + secrets.token_hex(12)
        return Upload(
            upload_id=upload_id, upload_url=self.blobs.upload_link(f"uploads/{caller}/{upload_id}", seconds)
        )

    @contextlib.asynccontextmanager
    async def uploaded(self, caller: str, upload_id: str) -> AsyncIterator[object]:
        """It may hold a password, so it is deleted after use, unless sending it again could help."""
        name, keep = f"uploads/{caller}/{upload_id}", False
        content = await asyncio.to_thread(self.blobs.get_upload, name)
        if content is None:
            raise PagekilnError(
                "upload_missing", f"nothing has been uploaded as {upload_id}, or it has been used"
            )
        try:
            yield await asyncio.to_thread(
                parse_json, decode(content, "upload", "invalid_json"), "upload", "invalid_json"
            )
        except PagekilnError as error:
            keep = error.retryable
            raise
        finally:
            with contextlib.suppress(PagekilnError):
                if not keep:
                    await asyncio.to_thread(self.blobs.delete, name)

    async def task(self, caller: str, job_id: str, request: RenderRequest) -> tuple[Task, Version | None]:
        version, schema, options, certificate_id = None, None, request.options, request.certificate_id
        if request.template_id:
            version = await asyncio.to_thread(
                self.templates.get, caller, request.template_id, request.template_version
            )
            contents = await asyncio.to_thread(self.templates.contents, version.blob)
            template, schema = contents.bundle.as_template(), contents.data_schema
            options = _merged(contents.options, options)
            # Asking for an older version is no way round a signature.
            newest = (
                await asyncio.to_thread(self.templates.get, caller, request.template_id)
                if request.template_version
                else version
            )
            if version.signing_required or newest.signing_required:
                certificate_id = (
                    certificate_id or version.certificate_id or newest.certificate_id or DEFAULT_CERTIFICATE
                )
        else:
            template = request.as_template()
        signer = (
            await asyncio.to_thread(self.certificates.signer, certificate_id, caller)
            if certificate_id
            else None
        )
        task = self.pipeline.admit(template, request.data, options, signer, caller, job_id)
        if schema:
            await retried(lambda: self.pipeline.renderer.validate(schema, task.data))
        return task, version


def _merged(defaults: Options, asked: Options) -> Options:
    for name in _THE_TEMPLATES_OWN:
        if getattr(asked, name):
            raise PagekilnError(
                "invalid_request", f"options.{name}: a request cannot change a stored template's"
            )
    fields = defaults.model_dump(exclude_unset=True)
    for name, value in asked.model_dump(
        exclude_unset=True, exclude_none=True, exclude={*_THE_TEMPLATES_OWN}
    ).items():
        # A request that adds a reason must not drop the template's level.
        fields[name] = (fields.get(name) or {}) | value if isinstance(value, dict) else value
    return Options.model_validate(fields)
