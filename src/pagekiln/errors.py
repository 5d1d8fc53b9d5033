"""The one error that pagekiln raises. HTTP status, exit status and retries all derive from its code."""

from typing import Literal

Code = Literal[
    "invalid_json",
    "unauthorized",
    "not_found",
    "too_large",
    "invalid_request",
    "invalid_data",
    "file_error",
    "template_error",
    "render_timeout",
    "render_memory",
    "missing_asset",
    "missing_glyph",
    "script_error",
    "page_navigated",
    "content_cut",
    "page_too_wide",
    "page_timeout",
    "page_memory",
    "too_many_pages",
    "not_conformant",
    "invalid_key",
    "invalid_certificate",
    "signer_unavailable",
    "storage_unavailable",
    "idempotency_conflict",
    "use_async",
    "upload_missing",
    "cancelled",
    "interrupted",
    "overdue",
    "forbidden",
    "server_unavailable",
    "overloaded",
    "asset_unavailable",
    "browser_crashed",
    "worker_crashed",
    "browser_missing",
    "internal_error",
]

# Every other code is a fault in the request, template, data or document: 422.
_HTTP_STATUS: dict[Code, int] = {
    "invalid_json": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "too_large": 413,
    "overloaded": 429,
    "asset_unavailable": 503,
    "signer_unavailable": 503,
    "storage_unavailable": 503,
    "server_unavailable": 503,
    "browser_crashed": 503,
    "worker_crashed": 503,
    "browser_missing": 500,
    "internal_error": 500,
}


class PagekilnError(Exception):
    """A failure with a stable `code`, a message for the caller and, where known, the file and line."""

    def __init__(self, code: Code, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(code, message, file, line)
        self.code: Code = code
        self.message = message
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.message}" if place else self.message

    @property
    def http_status(self) -> int:
        return _HTTP_STATUS.get(self.code, 422)

    @property
    def retryable(self) -> bool:
        """Whether the same request may succeed later."""
        return self.http_status in (429, 503)

    @property
    def exit_status(self) -> int:
        # 2 is taken: it means wrong usage of the command.
        return 3 if self.retryable else 1
