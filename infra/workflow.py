"""The state machine, built from the stages that the local runner follows, with its queues and the sweep."""

from aws_cdk import ArnFormat, Duration, Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_sqs as sqs
from aws_cdk import aws_stepfunctions as sfn
from aws_cdk import aws_stepfunctions_tasks as tasks
from aws_cdk.aws_lambda_event_sources import SqsEventSource
from constructs import Construct

from infra.exceptions import acknowledge, logical_id
from infra.function import Function, log_group
from infra.settings import StackSettings
from infra.signing import Signing
from infra.stages import Stages
from infra.storage import Storage
from pagekiln.aws.layout import BUSY, DUE_INDEX
from pagekiln.jobs import policy

_DISPATCH_SECONDS = 900
_REFERENCE = {"caller.$": "$.caller", "job_id.$": "$.job_id"}
# Five hours of being throttled. More would pass the 25,000 events that an execution may have.
_BUSY_SECONDS, _BUSY_RETRIES = 15, 1200
_WEBHOOK_SETTINGS = ("allow_hosts", "public_fetch", "retention_days")


class Workflow(Construct):
    def __init__(
        self, scope: Construct, settings: StackSettings, storage: Storage, stages: Stages, signing: Signing
    ) -> None:
        super().__init__(scope, "Workflow")
        self.dispatch = Function(self, "dispatch", settings, 1769, _DISPATCH_SECONDS, in_vpc=True)
        self.dispatch.may_call(render=stages.render, convert=stages.convert, sign=signing.sign)
        self.dispatch.tell(**settings.environment(*_WEBHOOK_SETTINGS))
        storage.open_table_to(self.dispatch, "GetItem", "PutItem", "UpdateItem", "DeleteItem")
        own = ("jobs", "scratch")
        storage.open_bucket_to(self.dispatch, get=(*own, "templates"), put=own, delete=own)
        self.dispatch.allow(["states:SendTaskSuccess", "states:SendTaskFailure"], "*")
        acknowledge(
            self.dispatch.role, "IAM5[Resource::*]", "These actions take no resource; the token is the right."
        )

        self.dead_letters = sqs.Queue(
            self,
            "DeadLetters",
            retention_period=Duration.days(14),
            enforce_ssl=True,
            encryption=sqs.QueueEncryption.SQS_MANAGED,
        )
        self.queues = {stage.name: self._queue(stage, settings.concurrency) for stage in policy.STAGES}
        self.machine = sfn.StateMachine(
            self,
            "Machine",
            definition_body=sfn.DefinitionBody.from_chainable(self._steps()),
            timeout=Duration.seconds(2 * policy.LONGEST_WAIT.total_seconds()),
            logs=sfn.LogOptions(destination=log_group(self, "Logs", settings), level=sfn.LogLevel.ERROR),
        )
        acknowledge(
            self.machine, "SF1", "Each execution has its history; logging it all again doubles the cost."
        )
        acknowledge(self.machine, "SF2", "The dashboard has each stage's time.")
        acknowledge(self.machine.role, "IAM5[Resource::*]", "Setting up log delivery takes no resource.")
        versions = f"IAM5[Resource::<{logical_id(self.dispatch.function)}.Arn>:*]"
        acknowledge(self.machine.role, versions, "The versions of the one function that it calls.")

        self.sweep = Function(self, "sweep", settings, 1024, 120, in_vpc=True)
        self.sweep.tell(stack=Stack.of(self).stack_name, **settings.environment(*_WEBHOOK_SETTINGS))
        storage.open_table_to(self.sweep, "GetItem", "PutItem", "DeleteItem", "Query")
        self.sweep.allow(["dynamodb:Query"], f"{storage.table.table_arn}/index/{DUE_INDEX}")
        storage.open_bucket_to(self.sweep, delete=(*own, "templates", "uploads"))
        self.open_to(self.sweep)
        every_minute = events.Schedule.rate(Duration.minutes(1))
        events.Rule(
            self, "EveryMinute", schedule=every_minute, targets=[targets.LambdaFunction(self.sweep.function)]
        )

    def open_to(self, function: Function) -> None:
        executions = Stack.of(self).format_arn(
            service="states",
            resource="execution",
            resource_name=f"{self.machine.state_machine_name}:*",
            arn_format=ArnFormat.COLON_RESOURCE_NAME,
        )
        function.allow(["states:StartExecution"], self.machine.state_machine_arn)
        function.allow(["states:DescribeExecution"], executions)
        function.tell(state_machine=self.machine.state_machine_arn)
        account = "arn:<AWS::Partition>:states:<AWS::Region>:<AWS::AccountId>"
        pattern = f"{account}:execution:<{logical_id(self.machine)}.Name>:*"
        acknowledge(function.role, f"IAM5[Resource::{pattern}]", "The executions of this one state machine.")

    def _queue(self, stage: policy.Stage, concurrency: int) -> sqs.Queue:
        queue = sqs.Queue(
            self,
            stage.name.title() + "Queue",
            visibility_timeout=Duration.seconds(6 * _DISPATCH_SECONDS),
            dead_letter_queue=sqs.DeadLetterQueue(max_receive_count=5, queue=self.dead_letters),
            encryption=sqs.QueueEncryption.SQS_MANAGED,
            enforce_ssl=True,
        )
        self.dispatch.function.add_event_source(
            SqsEventSource(queue, batch_size=1, max_concurrency=concurrency)
        )
        return queue

    def _steps(self) -> sfn.IChainable:
        end = tasks.LambdaInvoke(
            self,
            "End",
            lambda_function=self.dispatch.function,
            payload=sfn.TaskInput.from_object(_REFERENCE),
            result_path=sfn.JsonPath.DISCARD,
        )
        end.add_retry(errors=["States.TaskFailed"], interval=Duration.seconds(5), max_attempts=6)
        following: sfn.IChainable = end
        for stage in reversed(policy.STAGES):
            step = tasks.SqsSendMessage(
                self,
                stage.name.title(),
                queue=self.queues[stage.name],
                message_body=sfn.TaskInput.from_object(
                    _REFERENCE | {"stage": stage.name, "token": sfn.JsonPath.task_token}
                ),
                integration_pattern=sfn.IntegrationPattern.WAIT_FOR_TASK_TOKEN,
                task_timeout=sfn.Timeout.duration(Duration.seconds(policy.LONGEST_WAIT.total_seconds())),
                result_path="$.stage",
            )
            step.add_retry(
                errors=[BUSY],
                interval=Duration.seconds(_BUSY_SECONDS),
                backoff_rate=1,
                max_attempts=_BUSY_RETRIES,
            )
            # The job counts its own tries and ends itself. This only sets the waits.
            step.add_retry(
                errors=["States.TaskFailed"],
                interval=Duration.seconds(policy.FIRST_WAIT_SECONDS),
                backoff_rate=policy.WAIT_FACTOR,
                max_attempts=policy.PATIENT_RETRIES,
            )
            step.add_catch(end, result_path="$.stage")
            if following is not end:
                is_open = sfn.Condition.boolean_equals("$.stage.open", True)
                following = (
                    sfn.Choice(self, f"Open after {stage.name}").when(is_open, following).otherwise(end)
                )
            step.next(following)
            following = step
        return following
