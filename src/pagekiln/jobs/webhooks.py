"""Tells a caller that its job has ended, as Standard Webhooks describes."""

import asyncio
import base64
import hmac
import json
import logging
import secrets

from pagekiln.errors import PagekilnError
from pagekiln.jobs.job import Job
from pagekiln.jobs.jobs import Jobs
from pagekiln.jobs.policy import WEBHOOK_WAITS
from pagekiln.jobs.stored import Stored, Table, now
from pagekiln.model.checked import Content
from pagekiln.model.views import JobInfo
from pagekiln.net.fetcher import Fetcher
from pagekiln.ports import Records

log = logging.getLogger(__name__)


class Secret(Stored):
    value: Content


def kept_secret(records: Records, name: str) -> bytes:
    """Made when it is first asked for."""
    table = Table(records, Secret)
    while not (found := table.get("secrets", name)):
        table.add("secrets", name, Secret(value=secrets.token_bytes(32)))
    return found.value


class Webhooks:
    def __init__(self, jobs: Jobs, records: Records, fetcher: Fetcher) -> None:
        self._jobs, self._records, self._fetcher = jobs, records, fetcher

    def secret(self, caller: str) -> str:
        return "whsec_" + base64.b64encode(self._key(caller)).decode()

    def check(self, url: str) -> None:
        try:
            self._fetcher.admit(url)
        except PagekilnError as error:
            raise PagekilnError("invalid_request", f"webhook_url: {error.message}") from None

    async def try_once(self, caller: str, job_id: str) -> None:
        """Does nothing unless a try is due. The next is booked first, so a crash loses none."""
        job = await asyncio.to_thread(self._book, caller, job_id)
        if not job or not job.webhook_url:
            return
        info = JobInfo.model_validate(job.model_dump()).model_dump(mode="json", exclude={"webhook"})
        body = json.dumps(
            {"type": f"job.{job.status}", "timestamp": info["completed_at"], "data": info}
        ).encode()
        message_id, sent = f"msg_{job_id}", str(int(now().timestamp()))
        key = await asyncio.to_thread(self._key, caller)
        signature = base64.b64encode(
            hmac.digest(key, f"{message_id}.{sent}.".encode() + body, "sha256")
        ).decode()
        headers = {
            "webhook-id": message_id,
            "webhook-timestamp": sent,
            "webhook-signature": f"v1,{signature}",
        }
        try:
            await self._fetcher.post(job.webhook_url, body, headers | {"Content-Type": "application/json"})
            outcome = "delivered"
        except PagekilnError as error:
            log.info("webhook failed", extra={"job_id": job_id, "reason": error.message})
            outcome = "pending" if job.webhook_tries <= len(WEBHOOK_WAITS) else "failed"
        if outcome != "pending":
            await asyncio.to_thread(self._jobs.change, job, lambda found: found.but(webhook=outcome))

    def _book(self, caller: str, job_id: str) -> Job | None:
        def book(job: Job) -> Job | None:
            if not job.ended or job.webhook != "pending" or (job.webhook_tries and job.look_at > now()):
                return None
            wait = WEBHOOK_WAITS[min(job.webhook_tries, len(WEBHOOK_WAITS) - 1)]
            return job.but(webhook_tries=job.webhook_tries + 1, look_at=now() + wait)

        job = self._jobs.find(caller, job_id)
        return self._jobs.change(job, book) if job and job.webhook_url else None

    def _key(self, caller: str) -> bytes:
        return kept_secret(self._records, f"webhooks/{caller}")
