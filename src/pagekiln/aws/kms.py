"""A signing key that stays in KMS, which only ever sees a digest."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import boto3
from botocore import exceptions
from botocore.config import Config

from pagekiln.errors import PagekilnError
from pagekiln.model.signer import Hash

if TYPE_CHECKING:
    from mypy_boto3_kms import KMSClient

# The stage is retried as a whole.
_CONFIG = Config(connect_timeout=5, read_timeout=10, retries={"total_max_attempts": 1})
_TRANSIENT = ("Throttling", "KeyUnavailable", "DependencyTimeout", "KMSInternal", "LimitExceeded")


class KmsKey:
    def __init__(self, key_id: str) -> None:
        self.key_id = key_id

    def public_key(self) -> bytes:
        with self._explained():
            found = self._client.get_public_key(KeyId=self.key_id)
        if found["KeyUsage"] != "SIGN_VERIFY":
            raise PagekilnError("invalid_key", f"the KMS key {self.key_id} is not for signing")
        return found["PublicKey"]

    def sign(self, digest: bytes, hashed_with: Hash, kind: Literal["rsa", "ecdsa"]) -> bytes:
        algorithm: Any = f"{'RSASSA_PKCS1_V1_5' if kind == 'rsa' else 'ECDSA'}_SHA_{hashed_with[3:]}"
        with self._explained():
            signed = self._client.sign(
                KeyId=self.key_id, Message=digest, MessageType="DIGEST", SigningAlgorithm=algorithm
            )
        return signed["Signature"]

    @cached_property
    def _client(self) -> KMSClient:
        region = (
            self.key_id.split(":")[3]
            if self.key_id.startswith("arn:") and self.key_id.count(":") > 4
            else None
        )
        return boto3.Session().client("kms", region_name=region, config=_CONFIG)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.ClientError as error:
            code = error.response["Error"].get("Code", "")
            if code.startswith(_TRANSIENT) or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                raise PagekilnError("signer_unavailable", f"KMS cannot sign just now ({code})") from None
            raise PagekilnError("invalid_key", f"KMS refused the key {self.key_id}: {error}") from None
        except exceptions.ConnectionError, exceptions.HTTPClientError:
            raise PagekilnError("signer_unavailable", "KMS cannot be reached") from None
        except exceptions.BotoCoreError as error:
            raise PagekilnError("invalid_key", f"KMS cannot be asked for {self.key_id}: {error}") from None
