"""All that is done to Chromium's PDF on request, between one opening and one saving."""

import contextlib
import io
import unicodedata
from dataclasses import dataclass
from typing import Any

import pikepdf

from pagekiln.convert.finish import (
    archive,
    artifacts,
    attachments,
    layers,
    metadata,
    photos,
    shadows,
    signature_field,
    tags,
)
from pagekiln.model.options import Options

_MANY_MASKS = 20


@dataclass(frozen=True)
class Extras:
    """What has been made ready beside the document."""

    stationery: bytes | None = None
    watermark: bytes | None = None
    stamp: bytes | None = None
    invoice_profile: str | None = None


def finish(pdf: pikepdf.Pdf, options: Options, extras: Extras, language: str = "") -> bytes:
    # A copied stream is read from its own file only when this one is saved.
    with contextlib.ExitStack() as sources:

        def opened(content: bytes | None) -> pikepdf.Pdf | None:
            return sources.enter_context(pikepdf.open(io.BytesIO(content))) if content else None

        photos.fit_for_print(pdf, options.image_dpi)
        masks = shadows.shrink(pdf)
        places = signature_field.take_placeholders(pdf)
        if options.signature:
            signature_field.add(pdf, opened(extras.stamp), places)
        if options.is_tagged:
            artifacts.mark_untagged(pdf)
            tags.repair(pdf, options)
        layers.add(pdf, opened(extras.stationery), opened(extras.watermark))
        attachments.add(pdf, options, extras.invoice_profile)
        if options.is_pdfa:
            archive.add_colour_profile(pdf)
            archive.keep_links_within_limits(pdf)
        if options.needs_unicode:
            archive.complete_unicode(pdf, options)
        metadata.write(pdf, options, extras.invoice_profile, language)
        return _saved(pdf, options, has_many_objects=options.is_tagged or masks > _MANY_MASKS)


def _saved(pdf: pikepdf.Pdf, options: Options, has_many_objects: bool) -> bytes:
    how: dict[str, Any] = {"stream_decode_level": pikepdf.StreamDecodeLevel.none}
    if password := options.password:
        # Some readers normalise what is typed and some do not, so either form opens it.
        normalised = unicodedata.normalize("NFKC", password)
        how = {
            "encryption": pikepdf.Encryption(
                password, normalised, allow=pikepdf.Permissions(modify_assembly=True)
            )
        }
    elif options.is_pdfa or options.pdfua:
        how["min_version"] = "1.7"
    if has_many_objects:
        # Tags and masks are many small objects, which are a fifth of the size when compressed together.
        how["object_stream_mode"] = pikepdf.ObjectStreamMode.generate
    output = io.BytesIO()
    pdf.save(output, fix_metadata_version=False, **how)
    return output.getvalue()
