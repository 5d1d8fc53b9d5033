"""The certificates that an operator has installed, and who may sign with each."""

import logging
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache

from pagekiln.errors import PagekilnError
from pagekiln.jobs.stored import Stored, Table
from pagekiln.model.checked import Content
from pagekiln.model.requests import ID
from pagekiln.model.signer import Signer, SigningKey
from pagekiln.ports import Records

log = logging.getLogger(__name__)
DEFAULT_CERTIFICATE = "default"
_PARTITION = "certificates"


class Certificate(Stored):
    certificate_id: str
    name: str
    key: str
    """Where the key is. The key itself is never stored."""
    chain: tuple[Content, ...]
    callers: tuple[str, ...]
    expires_at: datetime


class Certificates:
    def __init__(self, records: Records, open_key: Callable[[str], SigningKey]) -> None:
        self._table = Table(records, Certificate)
        # With the chain in the cache's key, a file that was replaced and imported again is read again.
        self._open = lru_cache(100)(lambda key, _chain: open_key(key))

    def install(self, certificate_id: str, key: str, signer: Signer, callers: Sequence[str]) -> Certificate:
        if not re.fullmatch(ID, certificate_id):
            raise PagekilnError("invalid_request", "a certificate's id is up to 64 letters, digits, . _ or -")
        certificate = Certificate(
            certificate_id=certificate_id,
            name=signer.name,
            key=key,
            chain=signer.chain,
            callers=tuple(callers),
            expires_at=signer.expires_at,
        )
        self._table.change(_PARTITION, certificate_id, lambda _: certificate)
        return certificate

    def all(self) -> list[Certificate]:
        return list(self._table.each(_PARTITION))

    def get(self, certificate_id: str, caller: str) -> Certificate:
        found = self._table.get(_PARTITION, certificate_id)
        if not found or caller not in found.callers:
            raise PagekilnError(
                "invalid_request", f"certificate_id: you have no certificate {certificate_id!r}"
            )
        return found

    def signer(self, certificate_id: str, caller: str) -> Signer:
        return self.signer_of(self.get(certificate_id, caller))

    def installed(self, certificate_id: str) -> Certificate:
        """Whoever may use it. For the operator, and for a sign stage that only the service can call."""
        found = self._table.get(_PARTITION, certificate_id)
        if not found:
            raise PagekilnError("invalid_certificate", f"there is no certificate {certificate_id!r}")
        return found

    def allow(self, certificate_id: str, callers: Sequence[str]) -> None:
        self.installed(certificate_id)
        self._table.change(
            _PARTITION,
            certificate_id,
            lambda found: found and found.but(callers=tuple(callers)),
        )

    def signer_of(self, found: Certificate) -> Signer:
        certificate_id = found.certificate_id
        try:
            key = self._open(found.key, found.chain)
        except PagekilnError as error:
            log.warning(
                "a key cannot be opened", extra={"certificate_id": certificate_id, "reason": str(error)}
            )
            raise PagekilnError(
                "signer_unavailable", f"the server cannot open the key of {certificate_id!r}"
            ) from None
        return Signer(key, found.chain, found.name, found.expires_at, certificate_id)
