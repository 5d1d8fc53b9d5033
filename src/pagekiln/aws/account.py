"""What an operator's own machine asks of AWS."""

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.session import get_session

from pagekiln.aws.clients import client, explained
from pagekiln.errors import PagekilnError


def stack_outputs(name: str) -> dict[str, str]:
    with explained(f"reading the stack {name}", "invalid_request"):
        (stack,) = client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}
    if "KeysSecret" not in outputs:
        raise PagekilnError("invalid_request", f"{name} is not a pagekiln stack that has been deployed")
    return outputs


class IamAuth:
    """Signs requests for an API that was deployed with `iam_auth`."""

    def __init__(self, region: str) -> None:
        credentials = get_session().get_credentials()
        if credentials is None:
            raise PagekilnError("unauthorized", "there are no AWS credentials to sign requests with")
        self._region, self._credentials = region, credentials

    def __call__(self, method: str, url: str, body: bytes | None, headers: dict[str, str]) -> dict[str, str]:
        request = AWSRequest(method, url, headers, body)
        SigV4Auth(self._credentials.get_frozen_credentials(), "execute-api", self._region).add_auth(request)
        return dict(request.headers.items())
