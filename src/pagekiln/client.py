"""A client for the HTTP API. It retries, polls and uploads by itself."""

import base64
import contextlib
import json
import os
import secrets
import shutil
import string
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self, cast, get_args
from urllib.parse import quote

import urllib3

from pagekiln.errors import Code, PagekilnError
from pagekiln.formats.data import dump_json
from pagekiln.local.files import StrPath, load_template, whole_file
from pagekiln.model import limits
from pagekiln.model.batches import BatchDocument, BatchInfo, BatchView, check_rows_size
from pagekiln.model.bundle import Bundle
from pagekiln.model.documents import Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.views import Failure, JobInfo, JobView, TemplateInfo

# Lambda takes 6 MB, in base64.
_INLINE_BYTES = 4 * limits.MIB


class _Retry(urllib3.Retry):
    def increment(self, *arguments: Any, **details: Any) -> Self:
        response = details.get("response")
        # Before a 503 of its own, the server has tried four times itself.
        if response and response.status == 503 and _is_problem(response) and len(self.history) >= 2:
            return urllib3.Retry.increment(self.new(total=0), *arguments, **details)
        return super().increment(*arguments, **details)


_RETRY = _Retry(
    7,
    redirect=False,
    allowed_methods=None,
    status_forcelist=(429, 502, 503, 504),
    backoff_factor=0.25,
    backoff_jitter=0.25,
    raise_on_status=False,
    raise_on_redirect=False,
)
Source = Template | TemplateInfo | StrPath


class Client:
    """Share one between threads. Without `api_key`, `PAGEKILN_API_KEY` is used.

    With `aws_region` or `PAGEKILN_AWS_REGION`, requests are also signed for IAM.
    Where a template is asked for, give a `Template`, a path, or a stored template's id as `template_id`.
    """

    def __init__(self, url: str, api_key: str | None = None, aws_region: str | None = None) -> None:
        if not url.startswith(("http://", "https://")):
            raise PagekilnError(
                "invalid_request", f"{url[:100]!r} is not an address such as http://127.0.0.1:8080"
            )
        self._url = url.rstrip("/")
        self._key = (api_key or os.environ.get("PAGEKILN_API_KEY", "")).strip()
        self._authorize: Callable[[str, str, bytes | None, dict[str, str]], dict[str, str]] | None = None
        if region := aws_region or os.environ.get("PAGEKILN_AWS_REGION"):
            from pagekiln.aws.account import IamAuth

            self._authorize = IamAuth(region)
        timeout = urllib3.Timeout(connect=10, read=120)
        self._http = urllib3.PoolManager(maxsize=16, timeout=timeout, retries=_RETRY)

    def render(
        self,
        template: Source | None = None,
        data: object = None,
        options: Options | None = None,
        **fields: Any,
    ) -> Pdf:
        """A document that is too slow for one call becomes a job. `fields` are the request's others."""
        body = _body(template, options, fields | {"data": data})
        try:
            response = self._post("/render/sync", body)
        except PagekilnError as error:
            if error.code != "use_async":
                raise
            return self.result(self._submit(body, None).job_id)
        content = (
            self._send("GET", response.headers["Location"]).data if response.status == 303 else response.data
        )
        warnings = json.loads(response.headers.get("X-Pagekiln-Warnings", "[]"))
        if "X-Pagekiln-Pages" not in response.headers or not content.startswith(b"%PDF-"):
            raise _not_pagekiln(response.status)
        return Pdf(content, int(response.headers["X-Pagekiln-Pages"]), tuple(warnings))

    def submit(
        self,
        template: Source | None = None,
        data: object = None,
        options: Options | None = None,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> JobView:
        """Starts a job. Its own retries never start a second one."""
        return self._submit(_body(template, options, fields | {"data": data}), idempotency_key)

    def job(self, job_id: str) -> JobView:
        return JobView.model_validate(self.call("GET", f"/jobs/{job_id}"))

    def wait(self, job_id: str, timeout: float | None = None) -> JobView:
        """Until it has completed or failed. Raises `TimeoutError` after `timeout` seconds."""
        return _ended(self.job, job_id, timeout)

    def result(self, job_id: str, timeout: float | None = None) -> Pdf:
        """Waits for the job, and gives its PDF or raises its error."""
        job = self.wait(job_id, timeout)
        if job.error:
            raise _error(job.error)
        return Pdf(self._send("GET", job.download_url or "").data, job.pages or 0, job.warnings)

    def start_batch(
        self,
        template: Source | None = None,
        rows: StrPath | Sequence[object] | None = None,
        options: Options | None = None,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> BatchView:
        """`rows` is the path of a file, or a list. `fields` are the request's others, such as `batch`."""
        if isinstance(rows, (str, os.PathLike)):
            fields["file"] = self._rows_file(Path(rows))
        else:
            fields["rows"] = rows
        body = _body(template, options, fields)
        return BatchView.model_validate(_json(self._post("/batches", body, _once(idempotency_key))))

    def batch(self, batch_id: str) -> BatchView:
        return BatchView.model_validate(self.call("GET", f"/batches/{batch_id}"))

    def wait_for_batch(self, batch_id: str, timeout: float | None = None) -> BatchView:
        """As `wait`. A batch that has completed may still have `failed` documents."""
        return _ended(self.batch, batch_id, timeout)

    def documents(self, batch_id: str) -> Iterator[BatchDocument]:
        """Those that are made or have failed. A page's links are made when it is reached."""
        return map(BatchDocument.model_validate, self._items(f"/batches/{batch_id}/documents"))

    def download(self, link: str, path: StrPath) -> None:
        """Saves what one of the service's links leads to, without holding it in memory."""
        response = self._send("GET", link, streamed=True)
        with contextlib.closing(response), whole_file(Path(path)) as file, _reaching(link):
            shutil.copyfileobj(response, file)

    def batches(self) -> Iterator[BatchInfo]:
        return map(BatchInfo.model_validate, self._items("/batches"))

    def jobs(self) -> Iterator[JobInfo]:
        return map(JobInfo.model_validate, self._items("/jobs"))

    def templates(self) -> Iterator[TemplateInfo]:
        return map(TemplateInfo.model_validate, self._items("/templates"))

    def push(
        self, template: Template | StrPath, options: Options | None = None, **fields: Any
    ) -> TemplateInfo:
        """Stores a template, or the next version of the one with this `name`."""
        return TemplateInfo.model_validate(_json(self._post("/templates", _body(template, options, fields))))

    def call(self, method: str, path: str) -> Any:
        """Any route that takes no body."""
        response = self._send(method, self._url + path, headers={"X-API-Key": self._key})
        return None if response.status == 204 else _json(response)

    def close(self) -> None:
        self._http.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(self, body: bytes, key: str | None) -> JobView:
        return JobView.model_validate(_json(self._post("/render/async", body, _once(key))))

    def _rows_file(self, path: Path) -> dict[str, str]:
        """A small file goes in the request, so that an idempotency key knows it again."""
        try:
            with path.open("rb") as file:
                if (size := path.stat().st_size) <= _INLINE_BYTES // 2:
                    return {"name": path.name, "content": base64.b64encode(file.read()).decode()}
                check_rows_size(size)
                return {"name": path.name, "upload_id": self._upload(file, size)}
        except OSError as error:
            raise PagekilnError("file_error", f"cannot be read: {error.strerror}", str(path)) from None

    def _items(self, path: str) -> Iterator[Any]:
        page = self.call("GET", path)
        yield from page["items"]
        while page["next"]:
            page = self.call("GET", f"{path}?after={page['next']}")
            yield from page["items"]

    def _post(
        self, path: str, body: bytes, headers: dict[str, str] | None = None
    ) -> urllib3.BaseHTTPResponse:
        if len(body) > limits.INPUT_BYTES:
            raise PagekilnError("too_large", f"the request is larger than {limits.mib(limits.INPUT_BYTES)}")
        # A gateway may decide by the first type in Accept whether it sends a PDF as base64.
        own = {"Content-Type": "application/json", "Accept": "application/pdf, application/json, */*"}
        headers = own | {"X-API-Key": self._key} | (headers or {})
        if len(body) <= _INLINE_BYTES:
            return self._send("POST", self._url + path, body, headers)
        try:
            return self._send("POST", self._url + path, self._uploaded(body), headers)
        except PagekilnError as error:
            # A try whose answer was lost has used the upload.
            if error.code != "upload_missing":
                raise
            return self._send("POST", self._url + path, self._uploaded(body), headers)

    def _uploaded(self, body: bytes) -> bytes:
        return dump_json({"upload_id": self._upload(body, len(body))})

    def _upload(self, body: bytes | BinaryIO, size: int) -> str:
        upload = self.call("POST", "/uploads")
        # S3 takes no body of unknown length.
        self._send("PUT", upload["upload_url"], body, {"Content-Length": str(size)})
        return str(upload["upload_id"])

    def _send(
        self,
        method: str,
        url: str,
        body: Any = None,
        headers: dict[str, str] | None = None,
        streamed: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        # Links are signed already, and are sent without the key.
        if headers and "X-API-Key" in headers and self._authorize:
            headers = self._authorize(method, url, body, headers)
        with _reaching(url):
            # A redirect would take the key to another host.
            response = self._http.request(
                method, url, body=body, headers=headers, redirect=False, preload_content=not streamed
            )
        if response.status < 300 or response.status == 303:
            return response
        if _is_problem(response):
            raise _error(Failure.model_validate(_json(response)))
        raise _not_pagekiln(response.status)


@contextlib.contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except urllib3.exceptions.HTTPError as error:
        cause = type(getattr(error, "reason", error)).__name__
        raise PagekilnError(
            "server_unavailable", f"{url.partition('?')[0]} cannot be reached ({cause})"
        ) from None


def _once(key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": quote(str(key or secrets.token_hex(16)), " " + string.punctuation)}


def _ended[View: (JobView, BatchView)](look: Callable[[str], View], name: str, timeout: float | None) -> View:
    start = time.monotonic()
    while (view := look(name)).status not in ("completed", "failed"):
        waited = time.monotonic() - start
        if timeout is not None and waited > timeout:
            raise TimeoutError(f"{name} is still {view.status}")
        time.sleep(min(0.05 + waited / 5, 5))
    return view


def _body(template: Source | None, options: Options | None, fields: dict[str, Any]) -> bytes:
    if isinstance(template, TemplateInfo):
        fields = {"template_id": template.template_id, "template_version": template.version} | fields
    elif template is not None:
        loaded = template if isinstance(template, Template) else load_template(template)
        fields = Bundle.of(loaded).model_dump(mode="json") | fields
    chosen = Options.model_validate(options or {}).model_dump(mode="json", exclude_unset=True)
    return dump_json(
        {name: value for name, value in fields.items() if value is not None} | {"options": chosen}
    )


def _is_problem(response: urllib3.BaseHTTPResponse) -> bool:
    return response.headers.get("Content-Type", "").startswith("application/problem+json")


def _json(response: urllib3.BaseHTTPResponse) -> Any:
    try:
        return response.json()
    except ValueError:
        raise _not_pagekiln(response.status) from None


def _not_pagekiln(status: int) -> PagekilnError:
    code: Code = "server_unavailable" if status == 429 or status >= 500 else "invalid_request"
    return PagekilnError(code, f"the server answered {status}, and not as pagekiln does; check the address")


def _error(failure: Failure) -> PagekilnError:
    code = cast("Code", failure.code if failure.code in get_args(Code) else "internal_error")
    place = str(PagekilnError(code, "", failure.file, failure.line))
    return PagekilnError(code, failure.detail.removeprefix(place), failure.file, failure.line)
