"""What is logged and measured of each document. A message may quote the data, so only its code is logged."""

import logging
import traceback

from pagekiln.errors import PagekilnError
from pagekiln.model.views import Failure
from pagekiln.ports import Meter

log = logging.getLogger(__name__)


def completed(meter: Meter, mode: str, caller: str, job_id: str, pages: int, seconds: float) -> None:
    meter("documents", 1, mode)
    meter("document_seconds", seconds, mode)
    about = {"mode": mode, "caller": caller, "job_id": job_id}
    log.info("completed", extra=about | {"pages": pages, "seconds": round(seconds, 3)})


def failed(meter: Meter, mode: str, caller: str, job_id: str, code: str) -> None:
    meter("failures", 1, code)
    log.info("failed", extra={"mode": mode, "caller": caller, "job_id": job_id, "code": code})


def as_known(error: Exception, job_id: str | None = None) -> PagekilnError:
    if isinstance(error, PagekilnError):
        return error
    stack = "".join(traceback.format_tb(error.__traceback__))
    log.error(
        "pagekiln itself failed", extra={"job_id": job_id, "kind": type(error).__name__, "stack": stack}
    )
    return PagekilnError("internal_error", "pagekiln itself failed; the server's log has the cause")


def as_failure(error: PagekilnError) -> Failure:
    detail, file = (
        text and text.encode(errors="replace").decode() for text in (str(error)[:4000], error.file)
    )
    return Failure(code=error.code, detail=detail or "", file=file, line=error.line)
