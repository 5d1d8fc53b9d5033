"""Which job an Idempotency-Key stands for."""

import hashlib
from datetime import datetime, timedelta

from pagekiln.errors import PagekilnError
from pagekiln.jobs.stored import Stored, Table, now
from pagekiln.ports import Records

_LIFE = timedelta(days=1)


class Claim(Stored):
    job_id: str
    fingerprint: str
    upload_id: str | None
    """The upload is deleted once it is accepted, so a repeat is known by this."""
    retired: bool = False
    expires_at: datetime

    def due(self) -> float:
        return self.expires_at.timestamp()


def claim_name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


class Claims:
    def __init__(self, records: Records) -> None:
        self._table = Table(records, Claim)

    def job_for(self, caller: str, name: str, fingerprint: str) -> str | None:
        claim = self._get(caller, name)
        if claim and claim.fingerprint != fingerprint:
            raise PagekilnError("idempotency_conflict", "this Idempotency-Key was used with another request")
        return claim.job_id if claim else None

    def job_for_upload(self, caller: str, name: str, upload_id: str) -> str | None:
        claim = self._get(caller, name)
        return claim.job_id if claim and claim.upload_id == upload_id else None

    def take(self, caller: str, name: str, fingerprint: str, upload_id: str | None, job_id: str) -> str:
        """Gives the job that has it, which is another if the same request came first."""
        claim = Claim(job_id=job_id, fingerprint=fingerprint, upload_id=upload_id, expires_at=now() + _LIFE)
        self._table.add(f"claims/{caller}", name, claim)
        return self.job_for(caller, name, fingerprint) or job_id

    def retire(self, caller: str, name: str, job_id: str) -> None:
        """A repeat must not bring a deleted job back."""

        def retired(claim: Claim | None) -> Claim | None:
            return claim.but(retired=True) if claim and claim.job_id == job_id else None

        self._table.change(f"claims/{caller}", name, retired)

    def _get(self, caller: str, name: str) -> Claim | None:
        claim = self._table.get(f"claims/{caller}", name)
        if claim and claim.retired:
            raise PagekilnError("not_found", "the job of this Idempotency-Key has been deleted")
        return claim
