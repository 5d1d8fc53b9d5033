"""Judges a file's signatures from the file alone, without the network."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cryptography import x509
from pyhanko.pdf_utils.crypt import AuthStatus
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import validation
from pyhanko.sign.diff_analysis import ModificationLevel
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko_certvalidator import ValidationContext

from pagekiln.errors import PagekilnError
from pagekiln.sign.chain import check_usage, name_of
from pagekiln.sign.roots import as_roots, mozilla_roots


@dataclass(frozen=True)
class Verdict:
    signer: str
    time: datetime | None
    timestamped: bool
    """Whether a trusted authority vouches for the time."""
    intact: bool
    changed_since: bool
    """Whether anything but validation data was added after signing."""
    trusted: bool


def verify(
    content: bytes, roots: Sequence[x509.Certificate] = (), password: str | None = None
) -> list[Verdict]:
    """Without `roots`, Mozilla's are trusted."""
    trusted = as_roots(roots) or mozilla_roots()
    try:
        reader = PdfFileReader(io.BytesIO(content), strict=False)
        if reader.encrypted and reader.decrypt((password or "").encode()).status == AuthStatus.FAILED:
            raise PagekilnError("file_error", "its password is missing or wrong")
        stamps = [
            validation.validate_pdf_timestamp(stamp, _context(reader, trusted), skip_diff=True)
            for stamp in reader.embedded_timestamp_signatures
        ]
        # pyHanko looks at revisions, and so not at bytes after the last one.
        *earlier, last = (part[:100].split() for part in content.split(b"startxref")[1:])
        tail = (
            last[1:] != [b"%%EOF"]
            or not content.rstrip().endswith(b"%%EOF")
            or last[:1] in [each[:1] for each in earlier]
        )
        spoilt = tail or not all(stamp.intact and stamp.valid for stamp in stamps)
        return [
            _judge(signature, reader, trusted, spoilt) for signature in reader.embedded_regular_signatures
        ]
    except PagekilnError:
        raise
    except Exception as error:
        # A damaged file can fail anywhere in the parsers.
        raise PagekilnError("file_error", f"it is damaged, or not a PDF ({str(error)[:200]})") from None


def _judge(signature: Any, reader: PdfFileReader, roots: Any, spoilt: bool) -> Verdict:
    def status_at(moment: datetime | None) -> Any:
        usage = KeyUsageConstraints(key_usage=set())
        return validation.validate_pdf_signature(
            signature, _context(reader, roots, moment), key_usage_settings=usage
        )

    status = status_at(None)
    stamp = status.timestamp_validity
    timestamped = bool(stamp and stamp.intact and stamp.valid and stamp.trusted)
    if timestamped and not status.trusted and not status.revoked:
        # A certificate that has expired since was good when it signed.
        status = status_at(stamp.timestamp)
    certificate = x509.load_der_x509_certificate(status.signing_cert.dump())
    level = status.modification_level
    return Verdict(
        name_of(certificate),
        stamp.timestamp if stamp else status.signer_reported_dt,
        timestamped,
        status.intact and status.valid and (not stamp or (stamp.intact and stamp.valid)),
        spoilt or level is None or level > ModificationLevel.LTA_UPDATES,
        status.trusted and _may_sign(certificate),
    )


def _context(reader: PdfFileReader, roots: Any, moment: datetime | None = None) -> ValidationContext:
    settings = {"trust_roots": roots, "moment": moment}
    if "/DSS" in reader.root:
        return validation.DocumentSecurityStore.read_dss(reader).as_validation_context(settings)
    return ValidationContext(**settings)


def _may_sign(certificate: x509.Certificate) -> bool:
    try:
        check_usage(certificate)
    except PagekilnError:
        return False
    return True
