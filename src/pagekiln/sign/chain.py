"""Reads certificates as authorities hand them out, and checks that they can sign with a key."""

import contextlib
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID, PublicKeyAlgorithmOID

from pagekiln.errors import PagekilnError
from pagekiln.model.signer import Signer, SigningKey
from pagekiln.sign.keys import scheme

_NOT_FOR_DOCUMENTS = {
    ExtendedKeyUsageOID.SERVER_AUTH,
    ExtendedKeyUsageOID.CLIENT_AUTH,
    ExtendedKeyUsageOID.TIME_STAMPING,
    ExtendedKeyUsageOID.OCSP_SIGNING,
}


def read_certificates(content: bytes, name: str) -> list[x509.Certificate]:
    """PEM, DER or PKCS#7."""
    readers = (
        x509.load_pem_x509_certificates,
        pkcs7.load_pem_pkcs7_certificates,
        lambda der: [x509.load_der_x509_certificate(der)],
        pkcs7.load_der_pkcs7_certificates,
    )
    for read in readers:
        with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
            return read(content.removeprefix(b"\xef\xbb\xbf"))
    raise PagekilnError("invalid_certificate", "it holds no certificate in PEM, DER or PKCS#7", name)


def checked_signer(key: SigningKey, certificates: Sequence[x509.Certificate]) -> Signer:
    """The certificates may come in any order. Of several for the key, the one that lasts longest is taken."""
    public_key = serialization.load_der_public_key(key.public_key())
    scheme(public_key)
    own = [certificate for certificate in certificates if certificate.public_key() == public_key]
    if not own:
        names = ", ".join(map(name_of, certificates[:5]))
        raise PagekilnError("invalid_certificate", f"no certificate is for this key; they are for {names}")
    chain = [max(own, key=lambda certificate: certificate.not_valid_after_utc)]
    while issuer := next(
        (each for each in certificates if each not in chain and _issued(each, chain[-1])), None
    ):
        chain.append(issuer)
    for certificate in chain:
        _check_dates(certificate)
    check_usage(chain[0])
    if chain[0].public_key_algorithm_oid == PublicKeyAlgorithmOID.RSASSA_PSS:
        raise PagekilnError("invalid_key", "the key is only for RSA-PSS; use a plain RSA or an ECDSA key")
    encoded = tuple(each.public_bytes(serialization.Encoding.DER) for each in chain)
    return Signer(key, encoded, name_of(chain[0]), min(each.not_valid_after_utc for each in chain))


def name_of(certificate: x509.Certificate) -> str:
    names = map(certificate.subject.get_attributes_for_oid, (NameOID.COMMON_NAME, NameOID.ORGANIZATION_NAME))
    return next((str(found[0].value) for found in names if found), certificate.subject.rfc4514_string())


def _check_dates(certificate: x509.Certificate) -> None:
    now = datetime.now(UTC)
    if now > certificate.not_valid_after_utc:
        raise _refused(certificate, f"expired on {certificate.not_valid_after_utc:%Y-%m-%d}")
    if now < certificate.not_valid_before_utc:
        raise _refused(
            certificate, f"is not valid before {certificate.not_valid_before_utc:%Y-%m-%d %H:%M} UTC"
        )


def check_usage(certificate: x509.Certificate) -> None:
    for extension in certificate.extensions:
        match extension.value:
            case x509.KeyUsage(digital_signature=False, content_commitment=False):
                raise _refused(
                    certificate, "may not sign: it allows neither digitalSignature nor nonRepudiation"
                )
            case x509.ExtendedKeyUsage() as purposes if set(purposes) <= _NOT_FOR_DOCUMENTS:
                raise _refused(certificate, "may not sign documents: it is for TLS, timestamps or OCSP alone")


def _issued(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except ValueError, TypeError, InvalidSignature:
        return False
    return certificate.issuer != certificate.subject


def _refused(certificate: x509.Certificate, reason: str) -> PagekilnError:
    return PagekilnError("invalid_certificate", f"the certificate of {name_of(certificate)} {reason}")
