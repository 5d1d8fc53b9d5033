"""How a file of rows becomes documents, and what the service shows of a batch."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pagekiln.errors import PagekilnError
from pagekiln.model import limits
from pagekiln.model.checked import Checked
from pagekiln.model.finishing import Line
from pagekiln.model.views import Failure


def check_rows_size(size: int) -> None:
    if size > limits.ROWS_BYTES:
        raise PagekilnError("too_large", f"a file of rows may have {limits.mib(limits.ROWS_BYTES)}")


class Layout(Checked):
    place = ("batch",)

    name: Line | None = Field(default=None, max_length=500, description="A pattern such as '{number}'.")
    group_by: Line | None = Field(
        default=None, max_length=200, description="Rows that share this field make one document."
    )
    sheet: Line | None = Field(default=None, max_length=200, description="The sheet of a workbook.")
    zip: bool = Field(default=False, description="Also pack the PDFs and the manifest into one file.")
    merge: bool = Field(default=False, description="Also join the PDFs into one, if no row has failed.")

    @property
    def pattern(self) -> str:
        return self.name or f"{{{self.group_by or 'row'}}}"

    def over(self, defaults: Layout) -> Layout:
        return Layout.model_validate(
            defaults.model_dump(exclude_unset=True) | self.model_dump(exclude_unset=True)
        )


class BatchInfo(BaseModel):
    batch_id: str
    status: Literal["queued", "reading", "printing", "completed", "failed"]
    source: str = Field(description="The name of its file of rows, or that file's key in the input bucket.")
    created_at: datetime
    completed_at: datetime | None = Field(default=None, description="When it completed or failed.")
    expires_at: datetime | None = None
    template_id: str | None = None
    template_version: int | None = None
    certificate_id: str | None = None
    retry_of: str | None = None
    documents: int | None = Field(default=None, description="Known once the file has been read.")
    made: int = 0
    failed: int = 0
    pages: int = 0
    warnings: tuple[str, ...] = Field(default=(), description="Why there is no ZIP or merged PDF.")
    error: Failure | None = Field(default=None, description="Why the whole batch was stopped.")


class BatchView(BatchInfo):
    manifest_url: str | None = None
    zip_url: str | None = None
    merged_url: str | None = None


class BatchDocument(BaseModel):
    rows: list[int]
    file: str | None = None
    pages: int | None = None
    sha256: str | None = None
    warnings: str | None = None
    error: Failure | None = None
    download_url: str | None = None
