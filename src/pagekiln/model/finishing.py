"""The options that have fields of their own."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from pagekiln.model.checked import Checked, Content

LANGUAGE_TAG = r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,8}$"


def _one_line(text: str) -> str:
    if found := re.search("[\0-\b\x0e-\x1f\ud800-\udfff\ufffe\uffff]", text):
        raise ValueError(f"it holds U+{ord(found[0]):04X}, which is not a character that can be shown")
    return " ".join(text.split())


Line = Annotated[str, Field(max_length=2000), AfterValidator(_one_line)]


class Metadata(Checked):
    place = ("options", "metadata")

    title: Line | None = Field(default=None, description="The document's title. Else its <title>.")
    author: Line | None = Field(default=None, description="The document's author.")
    subject: Line | None = Field(default=None, description="The document's subject.")
    keywords: Line | None = Field(default=None, description="The document's keywords.")
    language: str | None = Field(default=None, pattern=LANGUAGE_TAG, description="Else its <html lang>.")


class Attachment(Checked):
    place = ("options", "attachments")

    name: Line
    content: Content = Field(repr=False)
    description: Line | None = None
    media_type: str | None = Field(
        default=None, max_length=200, pattern=r"^[-A-Za-z0-9_+.]+/[-A-Za-z0-9_+.]+$"
    )
    relationship: Literal["Source", "Data", "Alternative", "Supplement", "Unspecified"] = "Unspecified"

    @field_validator("name")
    @classmethod
    def _file_name(cls, name: str) -> str:
        if not name.strip(".") or re.search(r"[/\\]", name) or len(name) > 255:
            raise ValueError(f"{name[:80]!r} is not a file name without a folder")
        return name


class Signature(Checked):
    place = ("options", "signature")

    reason: Line | None = Field(default=None, max_length=200, description="Why the document is signed.")
    location: Line | None = Field(default=None, max_length=200, description="Where it is signed.")
    visible: bool = Field(default=False, description="Show the signature on the page.")
    level: Literal["B-B", "B-T", "B-LT", "B-LTA"] = Field(
        default="B-B", description="The least PAdES level. With a timestamp authority it is B-T or more."
    )
