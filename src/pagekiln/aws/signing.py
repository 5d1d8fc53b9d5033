"""The sign function: the only one that may use the stack's key."""

import contextlib
import json
import time
import urllib.request
from typing import Any

from pagekiln.aws.calls import PdfMessage, stage_handler
from pagekiln.aws.kms import KmsKey
from pagekiln.aws.layout import Deployment
from pagekiln.aws.records import DynamoRecords
from pagekiln.errors import PagekilnError
from pagekiln.jobs.certificates import DEFAULT_CERTIFICATE, Certificates
from pagekiln.model.options import Options
from pagekiln.sign import chain, issuing
from pagekiln.sign.pades import PadesSealer

_SELF_SIGNED_DAYS = 1095


class SignFunction:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._sealer = deployment, PadesSealer(deployment)
        self._certificates = Certificates(DynamoRecords(deployment.table), KmsKey)
        self._stage = stage_handler(self._sign)

    def __call__(self, event: dict[str, Any], context: object) -> object:
        return self._on_deploy(event) if "RequestType" in event else self._stage(event, context)

    async def _sign(self, request: dict[str, Any]) -> object:
        signer = self._certificates.signer_of(self._certificates.installed(request["certificate_id"]))
        pdf, options = (
            PdfMessage.model_validate(request["pdf"]).as_pdf(),
            Options.model_validate(request["options"]),
        )
        return PdfMessage.of(await self._sealer.seal(pdf, signer, options)).model_dump(mode="json")

    def _on_deploy(self, event: dict[str, Any]) -> object:
        """CloudFormation's custom resource. It waits an hour for an answer, so it always gets one."""
        answer = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")}
        answer |= {"PhysicalResourceId": "certificate", "Status": "SUCCESS"}
        try:
            if event["RequestType"] != "Delete":
                self._make_certificate_patiently(event["ResourceProperties"]["SignerName"])
        except Exception as error:
            answer |= {"Status": "FAILED", "Reason": str(error)[:500]}
        request = urllib.request.Request(
            event["ResponseURL"], json.dumps(answer).encode(), {"Content-Type": ""}, method="PUT"
        )
        urllib.request.urlopen(request, timeout=20).close()
        return None

    def _make_certificate_patiently(self, name: str) -> None:
        # The key and the role's rights are seconds old, and may not hold everywhere yet.
        for wait in (2, 5, 10, 20):
            with contextlib.suppress(PagekilnError):
                return self._make_certificate(name)
            time.sleep(wait)
        return self._make_certificate(name)

    def _make_certificate(self, name: str) -> None:
        if any(each.certificate_id == DEFAULT_CERTIFICATE for each in self._certificates.all()):
            return
        key = KmsKey(arn := self._deployment.signing_key)
        certificates = chain.read_certificates(
            issuing.self_signed(key, issuing.subject(name), _SELF_SIGNED_DAYS), name
        )
        self._certificates.install(
            DEFAULT_CERTIFICATE, arn, chain.checked_signer(key, certificates), ["default"]
        )
