"""The signing key, the one function that may use it, and its first certificate."""

from aws_cdk import CustomResource
from aws_cdk import aws_kms as kms
from constructs import Construct

from infra.function import Function, removal
from infra.settings import StackSettings
from infra.storage import Storage


class Signing(Construct):
    def __init__(self, scope: Construct, settings: StackSettings, storage: Storage) -> None:
        super().__init__(scope, "Signing")
        self.key = kms.Key(
            self,
            "Key",
            description="pagekiln signs documents with this",
            key_spec=kms.KeySpec.RSA_3072,
            key_usage=kms.KeyUsage.SIGN_VERIFY,
            removal_policy=removal(settings),
        )
        self.sign = Function(self, "sign", settings, 1769, 120)
        self.sign.allow(["kms:Sign", "kms:GetPublicKey"], self.key.key_arn)
        self.sign.tell(signing_key=self.key.key_arn, **settings.environment("timestamp_url"))
        storage.open_table_to(self.sign, "GetItem", "PutItem", "Query", only="certificates")
        CustomResource(
            self,
            "Certificate",
            service_token=self.sign.function.function_arn,
            properties={"SignerName": settings.signer_name},
        )
