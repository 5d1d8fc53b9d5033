"""A signing key in a PKCS#12 or PEM file."""

import warnings
from collections.abc import Callable
from typing import Literal

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

from pagekiln.errors import PagekilnError
from pagekiln.model.signer import Hash
from pagekiln.sign.keys import HASHES, scheme


class FileKey:
    def __init__(self, content: bytes, name: str, ask_password: Callable[[], str | None]) -> None:
        """The password is asked for only if the file has one."""
        if b"PRIVATE KEY-----" not in content and not content.startswith(b"\x30"):
            raise PagekilnError("invalid_key", "it holds no private key in PKCS#12 or PEM", name)
        try:
            key, self.certificates = _read(content, None)
        except TypeError, ValueError:
            password = ask_password()
            try:
                key, self.certificates = _read(content, (password or "").encode())
            except TypeError, ValueError, UnsupportedAlgorithm:
                cause = (
                    "the password is wrong" if password else "it needs a password (PAGEKILN_SIGN_PASSWORD)"
                )
                raise PagekilnError("invalid_key", f"{cause}, or it is not a key file", name) from None
        if not isinstance(key, (rsa.RSAPrivateKey, ec.EllipticCurvePrivateKey)):
            raise PagekilnError("invalid_key", "it holds no RSA or ECDSA key", name)
        scheme(key.public_key())
        self._key = key

    def public_key(self) -> bytes:
        return self._key.public_key().public_bytes(
            Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )

    def sign(self, digest: bytes, hashed_with: Hash, kind: Literal["rsa", "ecdsa"]) -> bytes:
        hashed = utils.Prehashed(HASHES[hashed_with])
        if isinstance(self._key, rsa.RSAPrivateKey):
            return self._key.sign(digest, padding.PKCS1v15(), hashed)
        return self._key.sign(digest, ec.ECDSA(hashed))


def new_key(kind: str, password: str | None) -> bytes:
    key = rsa.generate_private_key(65537, 3072) if kind == "rsa" else ec.generate_private_key(ec.SECP256R1())
    lock = (
        serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    )
    return key.private_bytes(Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)


def _read(content: bytes, password: bytes | None) -> tuple[object, list[x509.Certificate]]:
    if b"PRIVATE KEY-----" in content:
        content = content.removeprefix(b"\xef\xbb\xbf")
        certificates = x509.load_pem_x509_certificates(content) if b"BEGIN CERTIFICATE" in content else []
        return serialization.load_pem_private_key(content, password), certificates
    # Windows exports BER, which is read with a warning.
    with warnings.catch_warnings(action="ignore"):
        key, own, others = pkcs12.load_key_and_certificates(content, password)
    return key, [*([own] if own else []), *others]
