"""The options of one document. The command's flags and the request's `options` are made from this table."""

import re
import unicodedata
from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from pagekiln.errors import PagekilnError
from pagekiln.model.checked import Checked, Content
from pagekiln.model.finishing import Attachment, Line, Metadata, Signature
from pagekiln.model.locales import find_locale, locale_tag, zone_name
from pagekiln.model.paper import parse_margins, parse_size

Fault = Literal["missing_asset", "missing_glyph", "script_error", "content_cut"]
INVOICE_FILE = "factur-x.xml"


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
    strict: bool | None = Field(
        default=None, description="Printing a field that the data lacks is an error. On when signing."
    )
    image_dpi: int = Field(
        default=300, ge=0, le=4800, description="The resolution that photos are scaled down to. 0 keeps them."
    )
    outline: bool = Field(default=False, description="Make bookmarks from the headings.")
    tagged: bool | None = Field(default=None, description="Keep the structure, for screen readers.")
    pdfa: Literal["auto", "none", "2b", "2u", "2a", "3b", "3u", "3a"] = Field(
        default="auto", description="The PDF/A level. auto is none, unless it is signed or an e-invoice."
    )
    pdfua: bool = Field(default=False, description="Conform to PDF/UA-1.")
    metadata: Metadata | None = None
    attachments: tuple[Attachment, ...] = Field(default=(), max_length=1000)
    facturx: str | None = Field(default=None, min_length=1, repr=False, description="An e-invoice's XML.")
    password: str | None = Field(
        default=None, min_length=1, repr=False, description="Encrypt with AES-256; this opens the file."
    )
    stationery: Content | None = Field(
        default=None, min_length=1, repr=False, description="A PDF to print on."
    )
    watermark: Line | None = Field(default=None, max_length=100, description="Text across every page.")
    signature: Signature | None = None

    @property
    def is_pdfa(self) -> bool:
        return self.pdfa not in ("auto", "none")

    @property
    def is_accessible(self) -> bool:
        return self.pdfua or self.pdfa in ("2a", "3a")

    @property
    def is_tagged(self) -> bool:
        return bool(self.tagged) or self.is_accessible

    @property
    def needs_unicode(self) -> bool:
        return self.is_accessible or self.pdfa in ("2u", "3u")

    def settled(self, signed: bool) -> Self:
        """With the defaults filled in that depend on other options, and on whether there is a signature."""
        if self.signature and not signed:
            raise _conflict("signature needs a key: give certificate_id, --sign or a signer")
        changes: dict[str, object] = {}
        if self.pdfa == "auto" and (self.facturx or (signed and not self.password)):
            changes["pdfa"] = "3b" if self.facturx or self.attachments else "2b"
        if signed:
            changes |= {"strict": self.strict is not False, "signature": self.signature or Signature()}
        return self.model_copy(update=changes) if changes else self

    @model_validator(mode="after")
    def _agree(self) -> Self:
        names = [file.name.lower() for file in self.attachments] + [INVOICE_FILE] * bool(self.facturx)
        if self.password and (self.is_pdfa or self.facturx):
            raise _conflict("PDF/A, and so Factur-X, forbids a password")
        if names and self.pdfa.startswith("2"):
            raise _conflict(f"PDF/A-{self.pdfa} cannot hold attachments or Factur-X; use 3{self.pdfa[1]}")
        if self.facturx and self.pdfa == "none":
            raise _conflict("Factur-X is PDF/A-3, so pdfa cannot be none")
        if self.tagged is False and self.is_tagged:
            raise _conflict("pdfua and PDF/A's level a need tags, so tagged cannot be off")
        if len(set(names)) < len(names):
            raise _conflict(f"two attachments are named {max(names, key=names.count)!r}")
        return self

    @field_validator("pdfa", mode="before")
    @classmethod
    def _level(cls, level: object) -> object:
        return (
            re.sub(r"^(pdf/?)?a-?", "", level.lower())
            if isinstance(level, str) and level[-2:-1].isdigit()
            else level
        )

    @field_validator("facturx")
    @classmethod
    def _as_utf8(cls, xml: str | None) -> str | None:
        """It is text by now, and will be stored as UTF-8 whatever its file was."""
        return xml and re.sub(
            r"""^(<\?xml[^>]*?encoding=["'])[^"']*""", r"\1UTF-8", xml.lstrip("\ufeff \r\n")
        )

    @field_validator("password")
    @classmethod
    def _typable(cls, password: str | None) -> str | None:
        normalised = unicodedata.normalize("NFKC", password or "")
        # Readers take no more than that.
        if password and (
            not normalised.isprintable() or max(len(password.encode()), len(normalised.encode())) > 127
        ):
            raise ValueError("it may have up to 127 bytes, and no control characters")
        return password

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


def _conflict(reason: str) -> PagekilnError:
    return PagekilnError("invalid_request", f"options: {reason}")
