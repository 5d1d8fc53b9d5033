"""The handlers of the functions that run the service itself: api, dispatch and sweep."""

import asyncio
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayRestResolver

from pagekiln.api.access import caller_with
from pagekiln.api.resolver import add_routes
from pagekiln.aws.blobs import S3Blobs
from pagekiln.aws.cloudwatch import CloudWatchMeter
from pagekiln.aws.keys import SecretKeys
from pagekiln.aws.kms import KmsKey
from pagekiln.aws.layout import Deployment
from pagekiln.aws.records import DynamoRecords
from pagekiln.aws.remote import RemoteStages
from pagekiln.aws.workflow import Dispatch, StateMachine
from pagekiln.jobs.pipeline import Pipeline
from pagekiln.jobs.service import Ports, Service
from pagekiln.model import limits

Handler = Callable[[dict[str, Any], Any], object]
# In base64, within Lambda's 6 MiB.
_INLINE_PDF_BYTES = 4 * limits.MIB


def api(deployment: Deployment) -> Handler:
    keys, runner = SecretKeys(deployment.keys_secret), asyncio.Runner()
    resolver = APIGatewayRestResolver()
    add_routes(
        resolver,
        _service(deployment),
        lambda event: caller_with(event.headers.get("x-api-key"), keys.current()),
    )
    return lambda event, context: runner.run(resolver.resolve_async(event, context))


def dispatch(deployment: Deployment) -> Handler:
    steps, runner = Dispatch(_service(deployment)), asyncio.Runner()
    return lambda event, _: runner.run(steps.handle(event))


def sweep(deployment: Deployment) -> Handler:
    service, runner = _service(deployment), asyncio.Runner()
    return lambda *_: runner.run(service.sweep.run())


def _service(deployment: Deployment) -> Service:
    blobs, meter = S3Blobs(deployment.bucket), CloudWatchMeter(deployment.stack)
    stages = RemoteStages(deployment, blobs)
    pipeline = Pipeline(stages, stages, stages, bool(deployment.timestamp_url), meter)
    records, workflow = DynamoRecords(deployment.table), StateMachine(deployment.state_machine)
    # A KmsKey is only a name until it is used, and only the sign function uses one.
    return Service(
        Ports(records, blobs, workflow, meter, KmsKey, pipeline, pipeline, _INLINE_PDF_BYTES), deployment
    )
