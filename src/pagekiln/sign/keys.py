"""Which keys can sign, and with which hash."""

import hashlib
from typing import Literal

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from pagekiln.errors import PagekilnError
from pagekiln.model.signer import Hash, SigningKey

HASHES: dict[Hash, hashes.SHA256 | hashes.SHA384 | hashes.SHA512] = {
    "sha256": hashes.SHA256(),
    "sha384": hashes.SHA384(),
    "sha512": hashes.SHA512(),
}
# KMS ties each curve to one hash.
_CURVES: dict[str, Hash] = {"secp256r1": "sha256", "secp384r1": "sha384", "secp521r1": "sha512"}


def scheme(public_key: object) -> tuple[Hash, Literal["rsa", "ecdsa"]]:
    if isinstance(public_key, rsa.RSAPublicKey) and public_key.key_size >= 2048:
        return "sha256", "rsa"
    if isinstance(public_key, ec.EllipticCurvePublicKey) and public_key.curve.name in _CURVES:
        return _CURVES[public_key.curve.name], "ecdsa"
    raise PagekilnError(
        "invalid_key", "the key must be RSA of 2,048 bits or more, or ECDSA on P-256, P-384 or P-521"
    )


def sign_data(key: SigningKey, public_key: object, data: bytes) -> bytes:
    hashed_with, kind = scheme(public_key)
    return key.sign(hashlib.new(hashed_with, data).digest(), hashed_with, kind)
