"""Root certificates, as pyHanko takes them."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import certifi
from asn1crypto import pem
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding


def as_roots(certificates: Iterable[x509.Certificate]) -> list[Any]:
    return [Certificate.load(each.public_bytes(Encoding.DER)) for each in certificates]


@cache
def mozilla_roots() -> list[Any]:
    return [Certificate.load(der) for _, _, der in pem.unarmor(certifi.contents().encode(), multiple=True)]
