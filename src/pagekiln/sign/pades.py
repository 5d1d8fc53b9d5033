"""Fills a document's signature field, as PAdES."""

import asyncio
import dataclasses
import io
from functools import lru_cache

from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers, timestamps
from pyhanko.sign.general import SigningError
from pyhanko.stamp import NoOpStampStyle
from pyhanko_certvalidator import ValidationContext, errors
from pyhanko_certvalidator.registry import SimpleCertificateStore

from pagekiln.errors import PagekilnError
from pagekiln.model.documents import Pdf
from pagekiln.model.options import Options
from pagekiln.model.settings import Settings
from pagekiln.model.signer import SIGNATURE_FIELD, Signer
from pagekiln.sign.chain import read_certificates
from pagekiln.sign.keys import HASHES, scheme, sign_data
from pagekiln.sign.roots import as_roots, mozilla_roots

_TIMESTAMP_SECONDS = 10
# Without a size, pyHanko would ask the key and the authority twice, once to measure.
_SIGNATURE_BYTES, _TIMESTAMP_BYTES = 3000, 16_000


class PadesSealer:
    def __init__(self, settings: Settings) -> None:
        url = settings.timestamp_url
        self._timestamper = timestamps.HTTPTimeStamper(url, timeout=_TIMESTAMP_SECONDS) if url else None
        self._roots_file = settings.trust_roots

    async def seal(self, pdf: Pdf, signer: Signer, options: Options) -> Pdf:
        return dataclasses.replace(
            pdf, content=await asyncio.to_thread(self._sign, pdf.content, signer, options)
        )

    def _sign(self, content: bytes, signer: Signer, options: Options) -> bytes:
        wanted, key = options.signature, _key_for(signer)
        assert wanted
        signer.check_date()
        long_term = wanted.level in ("B-LT", "B-LTA")
        about = signers.PdfSignatureMetadata(
            SIGNATURE_FIELD,
            md_algorithm=key.hashed_with,
            reason=wanted.reason,
            location=wanted.location,
            name=signer.name,
            subfilter=fields.SigSeedSubFilter.PADES,
            embed_validation_info=long_term,
            use_pades_lta=wanted.level == "B-LTA",
            validation_context=self._validation(signer) if long_term else None,
            signer_key_usage=set(),
        )
        writer = IncrementalPdfFileWriter(io.BytesIO(content))
        if options.password:
            writer.encrypt(options.password.encode())
        room = sum(map(len, signer.chain)) + _SIGNATURE_BYTES + _TIMESTAMP_BYTES * bool(self._timestamper)
        pen = signers.PdfSigner(about, key, timestamper=self._timestamper, stamp_style=NoOpStampStyle())
        try:
            signed: io.BytesIO = pen.sign_pdf(
                writer, existing_fields_only=True, bytes_reserved=2 * room, in_place=True
            )
        except (OSError, ValueError, SigningError, errors.ValidationError, errors.PathError) as error:
            raise _explained(error) from None
        return signed.getvalue()

    def _validation(self, signer: Signer) -> ValidationContext:
        roots = [asn1.Certificate.load(signer.chain[-1]), *mozilla_roots()]
        if file := self._roots_file:
            roots += as_roots(read_certificates(file.read_bytes(), str(file)))
        return ValidationContext(roots, allow_fetching=True, revocation_mode="hard-fail")


class _Key(signers.Signer):
    def __init__(self, signer: Signer) -> None:
        chain = [asn1.Certificate.load(each) for each in signer.chain]
        super().__init__(signing_cert=chain[0], cert_registry=SimpleCertificateStore.from_certs(chain))
        self._key, self._public_key = signer.key, x509.load_der_x509_certificate(signer.chain[0]).public_key()
        self.hashed_with, _ = scheme(self._public_key)

    async def async_sign_raw(self, data: bytes, digest_algorithm: str, dry_run: bool = False) -> bytes:
        signature = sign_data(self._key, self._public_key, data)
        # An alias may have been pointed at another key since its certificate was checked.
        try:
            if isinstance(self._public_key, rsa.RSAPublicKey):
                self._public_key.verify(signature, data, padding.PKCS1v15(), HASHES[self.hashed_with])
            elif isinstance(self._public_key, ec.EllipticCurvePublicKey):
                self._public_key.verify(signature, data, ec.ECDSA(HASHES[self.hashed_with]))
        except InvalidSignature:
            raise PagekilnError("invalid_key", "the key no longer matches its certificate") from None
        return signature


_key_for = lru_cache(100)(_Key)


def _explained(error: BaseException) -> PagekilnError:
    causes = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    for cause in causes:
        if isinstance(cause, errors.InsufficientRevinfoError):
            return PagekilnError("signer_unavailable", f"revocation data could not be fetched: {cause}")
        if isinstance(cause, errors.PathBuildingError):
            return PagekilnError("invalid_certificate", f"{cause}; put its root into trust_roots")
        if isinstance(cause, (errors.ValidationError, errors.PathError)):
            return PagekilnError("invalid_certificate", str(cause))
    if isinstance(causes[-1], SigningError):
        return PagekilnError("invalid_certificate", f"the document cannot be signed: {causes[-1]}")
    # The message would hold the authority's address, which may hold a password.
    status = getattr(causes[-1], "status", None)
    reason = f"status {status}" if status else type(causes[-1]).__name__
    return PagekilnError("signer_unavailable", f"the timestamp authority gave no timestamp ({reason})")
