"""The options of one document. The command's flags and the request's `options` are made from this table."""

import re
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from pagekiln.model.checked import Checked
from pagekiln.model.locales import find_locale, locale_tag, zone_name
from pagekiln.model.paper import parse_margins, parse_size

Fault = Literal["missing_asset", "missing_glyph", "script_error"]


class Options(Checked):
    """How one document is rendered and printed."""

    place = ("options",)

    paper: str | None = Field(
        default=None, max_length=100, description="A4, Letter or '62mm 29mm'. Else @page decides, or A4."
    )
    landscape: bool | None = Field(default=None, description="Turn the paper. Else @page decides.")
    margin: str | None = Field(
        default=None,
        max_length=100,
        coerce_numbers_to_str=True,
        description="CSS shorthand, such as '20mm 15mm'. Else @page decides, or 15mm.",
    )
    scale: float = Field(default=1, ge=0.1, le=2, description="Zoom the content, from 0.1 to 2.")
    background: bool = Field(default=True, description="Print background colours and images.")
    page_ranges: str | None = Field(
        default=None,
        max_length=1000,
        coerce_numbers_to_str=True,
        description="The pages to keep, such as '1-3,7'.",
    )
    header: str | None = Field(default=None, description="A template for the top of every page.")
    footer: str | None = Field(default=None, description="A template for the bottom of every page.")
    wait_for: str | None = Field(
        default=None,
        min_length=1,
        description="A CSS selector or JavaScript expression that must hold before printing.",
    )
    timeout: float = Field(default=60, gt=0, le=900, description="Seconds that the page may take to print.")
    locale: str = Field(default="en-US", description="The language and region, such as de-DE.")
    timezone: str = Field(default="UTC", description="An IANA time zone, such as Europe/Berlin.")
    tolerate: tuple[Fault, ...] = Field(default=(), description="Report this fault and go on.")
    strict: bool = Field(default=False, description="Printing a field that the data lacks is an error.")

    @field_validator("paper", "margin")
    @classmethod
    def _lengths(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is not None:
            (parse_size if info.field_name == "paper" else parse_margins)(text)
        return text

    @field_validator("page_ranges")
    @classmethod
    def _ranges(cls, text: str | None) -> str | None:
        if text is None:
            return None
        text = re.sub(r"\s*([-,])\s*", r"\1", text.strip().replace("–", "-"))
        for part in text.split(","):
            found = re.fullmatch(r"([1-9][0-9]{0,5})(?:-([1-9][0-9]{0,5})?)?", part)
            if not found or int(found[1]) > int(found[2] or found[1]):
                raise ValueError(f"{part[:40]!r} is not a page or a range such as 1-3 or 4-")
        return text

    @field_validator("locale")
    @classmethod
    def _locale(cls, text: str) -> str:
        find_locale(text)
        return locale_tag(text)

    @field_validator("timezone")
    @classmethod
    def _timezone(cls, text: str) -> str:
        return zone_name(text)
