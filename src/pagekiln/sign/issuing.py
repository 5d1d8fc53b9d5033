"""A self-signed certificate or a signing request, for a key that may never leave its home."""

from datetime import UTC, datetime, timedelta
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, load_der_public_key
from cryptography.x509 import NameOID

from pagekiln.errors import PagekilnError
from pagekiln.model.signer import SigningKey
from pagekiln.sign.keys import HASHES, scheme, sign_data

_SIGNS = x509.KeyUsage(True, True, *[False] * 7)


def subject(
    name: str, organization: str | None = None, country: str | None = None, email: str | None = None
) -> x509.Name:
    parts = [
        ("country", NameOID.COUNTRY_NAME, country and country.upper()),
        ("organization", NameOID.ORGANIZATION_NAME, organization),
        ("name", NameOID.COMMON_NAME, name),
        ("email", NameOID.EMAIL_ADDRESS, email),
    ]
    attributes = []
    for label, oid, value in parts:
        try:
            attributes += [] if value is None else [x509.NameAttribute(oid, value)]
        except ValueError as error:
            raise PagekilnError("invalid_request", f"{label}: {error}") from None
    return x509.Name(attributes)


def self_signed(key: SigningKey, name: x509.Name, days: int) -> bytes:
    stand_in, hashed_with = _stand_in(key)
    # A reader's clock may be a little behind.
    start = datetime.now(UTC) - timedelta(minutes=10)
    public_key, serial = stand_in.public_key(), x509.random_serial_number()
    builder = x509.CertificateBuilder(name, name, public_key, serial, start, start + timedelta(days))
    builder = builder.add_extension(_SIGNS, True).add_extension(x509.BasicConstraints(False, None), True)
    return builder.sign(stand_in, hashed_with).public_bytes(Encoding.PEM)


def signing_request(key: SigningKey, name: x509.Name) -> bytes:
    builder = x509.CertificateSigningRequestBuilder(name).add_extension(_SIGNS, True)
    return builder.sign(*_stand_in(key)).public_bytes(Encoding.PEM)


def _stand_in(key: SigningKey) -> tuple[Any, Any]:
    """cryptography signs with whatever is registered as a private key."""
    public_key = load_der_public_key(key.public_key())
    hashed_with, kind = scheme(public_key)

    class StandIn:
        def public_key(self) -> object:
            return public_key

        def sign(self, data: bytes, *_: object) -> bytes:
            return sign_data(key, public_key, data)

    (rsa.RSAPrivateKey if kind == "rsa" else ec.EllipticCurvePrivateKey).register(StandIn)
    return StandIn(), HASHES[hashed_with]
