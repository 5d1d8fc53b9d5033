"""Exceptions to cdk-nag's rules, each made where its reason is."""

from aws_cdk import Stack, Validations
from constructs import Construct, IConstruct


def acknowledge(scope: IConstruct, rule: str, reason: str) -> None:
    scope.node.add_metadata(Validations.ACKNOWLEDGED_RULES_METADATA_KEY, {f"AwsSolutions-{rule}": reason})


def logical_id(resource: Construct) -> str:
    stack = Stack.of(resource)
    return str(stack.resolve(stack.get_logical_id(resource.node.default_child)))  # type: ignore[arg-type]
