"""A function with a role and a log group of its own. It may write its logs, and what `allow` adds."""

from typing import Any

from aws_cdk import Duration, RemovalPolicy, Size, Stack
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from aws_cdk.aws_ecr_assets import Platform
from constructs import Construct

from infra import packaging
from infra.exceptions import acknowledge
from infra.settings import StackSettings

_NETWORK_INTERFACES = [
    "ec2:AssignPrivateIpAddresses",
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:UnassignPrivateIpAddresses",
]


def log_group(scope: Construct, name: str, settings: StackSettings) -> logs.LogGroup:
    # The audit lines of signatures are in these.
    group = logs.LogGroup(scope, name, removal_policy=removal(settings))
    resource: Any = group.node.default_child
    resource.retention_in_days = settings.log_days
    return group


def removal(settings: StackSettings) -> RemovalPolicy:
    return RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE if settings.keep_data else RemovalPolicy.DESTROY


class Function(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        settings: StackSettings,
        memory_mb: int,
        seconds: int,
        in_vpc: bool = False,
        disk_mb: int | None = None,
    ) -> None:
        super().__init__(scope, name.title().replace("-", ""))
        self.role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        group = log_group(self, "Logs", settings)
        group.grant_write(self.role)
        common: dict[str, Any] = {
            "description": f"pagekiln {name}",
            "role": self.role,
            "log_group": group,
            "memory_size": memory_mb,
            "ephemeral_storage_size": Size.mebibytes(disk_mb) if disk_mb else None,
            "timeout": Duration.seconds(seconds),
            "reserved_concurrent_executions": settings.reservations.get(name),
        }
        if name.startswith("convert"):
            image = lambda_.DockerImageCode.from_image_asset(
                str(packaging.image_context()), platform=Platform.LINUX_AMD64
            )
            self.function: lambda_.Function = lambda_.DockerImageFunction(
                self, "Function", code=image, **common
            )
        else:
            code = lambda_.Code.from_asset(str(packaging.zip_folder(name)))
            handler = f"functions.{name}.handler.handler"
            # CDK has no constant for this runtime yet.
            runtime = lambda_.Runtime(f"python{packaging.PYTHON_VERSION}", lambda_.RuntimeFamily.PYTHON)
            self.function = lambda_.Function(
                self, "Function", code=code, handler=handler, runtime=runtime, **common
            )
            acknowledge(self.function, "L1", "The packages are locked and tested for this Python.")
        self.target: lambda_.IFunction = self.function
        """What callers invoke."""
        if in_vpc and settings.vpc_id:
            self._join_vpc(settings.vpc_id, settings.subnet_ids)

    def allow(self, actions: list[str], *resources: str, **more: Any) -> None:
        self.role.add_to_policy(iam.PolicyStatement(actions=actions, resources=list(resources), **more))

    def tell(self, **values: str) -> None:
        for name, value in values.items():
            self.function.add_environment(f"PAGEKILN_{name.upper()}", value)

    def may_call(self, **stages: Function) -> None:
        self.allow(["lambda:InvokeFunction"], *(stage.target.function_arn for stage in stages.values()))
        self.tell(stack=Stack.of(self).stack_name)
        self.tell(**{f"{name}_function": stage.target.function_arn for name, stage in stages.items()})

    def _join_vpc(self, vpc_id: str, subnet_ids: tuple[str, ...]) -> None:
        group = ec2.CfnSecurityGroup(
            self, "Outbound", group_description="pagekiln: outbound only", vpc_id=vpc_id
        )
        resource: Any = self.function.node.default_child
        resource.vpc_config = lambda_.CfnFunction.VpcConfigProperty(
            security_group_ids=[group.attr_group_id], subnet_ids=list(subnet_ids)
        )
        self.allow(_NETWORK_INTERFACES, "*")
        # Lambda itself needs those. This key is there only when the function's own code calls.
        self.allow(
            _NETWORK_INTERFACES,
            "*",
            effect=iam.Effect.DENY,
            conditions={"Null": {"lambda:SourceFunctionArn": "false"}},
        )
        acknowledge(
            self.role, "IAM5[Resource::*]", "Lambda manages network interfaces, which have no ARN beforehand."
        )
