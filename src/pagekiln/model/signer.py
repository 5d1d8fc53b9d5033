"""Who signs: a key that may be anywhere, and its certificates."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Protocol

from pagekiln.errors import PagekilnError

Hash = Literal["sha256", "sha384", "sha512"]
SIGNATURE_FIELD = "Signature"


class SigningKey(Protocol):
    def public_key(self) -> bytes:
        """SubjectPublicKeyInfo, in DER."""

    def sign(self, digest: bytes, hashed_with: Hash, kind: Literal["rsa", "ecdsa"]) -> bytes:
        """PKCS#1 v1.5, or ECDSA in DER. Raises `signer_unavailable` where a retry may help."""


@dataclass(frozen=True)
class Signer:
    """A key with a chain that has been checked against it. `load_signer` makes one."""

    key: SigningKey = field(repr=False)
    chain: tuple[bytes, ...] = field(repr=False)
    """DER, the key's own certificate first."""
    name: str
    expires_at: datetime
    certificate_id: str | None = None

    def check_date(self) -> None:
        if datetime.now(UTC) > self.expires_at:
            message = f"the certificate of {self.name} expired on {self.expires_at:%Y-%m-%d}"
            raise PagekilnError("invalid_certificate", message)
