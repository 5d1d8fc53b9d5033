"""What the emulator does not enforce, read from the CloudFormation template."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

from infra import deploy, packaging
from infra.settings import StackSettings
from pagekiln.jobs import policy
from pagekiln.jobs.batch.splitting import CHUNK_DOCUMENTS
from pagekiln.model import limits

pytestmark = pytest.mark.slow
EVERYTHING = {
    "stack_name": "second",
    "batch_concurrency": 15,
    "reserve": "false",
    "warm_instances": 1,
    "iam_auth": "true",
    "vpc_id": "vpc-0000000a",
    "subnet_ids": "subnet-0000000a,subnet-0000000b",
    "data_key_arn": "arn:aws:kms:us-east-1:000000000000:key/k",
    "allow_hosts": "*.intranet",
    "timestamp_url": "https://tsa.example",
    "alarm_email": "ops@example.com",
}


class Synthesized:
    def __init__(self, folder, context):
        """It fails on any finding of cdk-nag."""
        context = (
            json.loads((ROOT / "cdk.json").read_text())["context"]
            | context
            | {"aws:cdk:disable-asset-staging": True}
        )
        environment = os.environ | {"CDK_OUTDIR": str(folder), "CDK_CONTEXT_JSON": json.dumps(context)}
        done = subprocess.run(
            [sys.executable, "app.py"], cwd=ROOT, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-4000:]
        assert "AwsSolutions" not in done.stdout + done.stderr
        (self.file,) = folder.glob("*.template.json")
        self.resources = json.loads(self.file.read_text())["Resources"]
        self.functions = {each["Description"].split()[1]: each for each in self.all("Lambda::Function")}

    def all(self, kind):
        return [
            each | each.get("Properties", {})
            for each in self.resources.values()
            if each["Type"] == f"AWS::{kind}"
        ]

    def statements(self, function):
        role = {"Ref": self.functions[function]["Role"]["Fn::GetAtt"][0]}
        assert "ManagedPolicyArns" not in self.resources[role["Ref"]]["Properties"]
        policies = [each for each in self.all("IAM::Policy") if role in each["Roles"]]
        return [statement for each in policies for statement in each["PolicyDocument"]["Statement"]]

    def actions(self, function):
        listed = (statement["Action"] for statement in self.statements(function))
        return {action for each in listed for action in ([each] if isinstance(each, str) else each)}

    def states(self, first="Render"):
        (machine,) = [
            each for each in self.all("StepFunctions::StateMachine") if f'"StartAt":"{first}"' in str(each)
        ]
        return json.loads(
            "".join(
                part if isinstance(part, str) else "X" for part in machine["DefinitionString"]["Fn::Join"][1]
            )
        )


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return Synthesized(tmp_path_factory.mktemp("usual"), {})


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return Synthesized(tmp_path_factory.mktemp("other"), EVERYTHING)


def test_cfn_lint_passes(usual, other):
    # W3005: CDK writes DependsOn where a reference already implies it.
    command = [
        Path(sys.executable).with_name("cfn-lint"),
        "--ignore-checks",
        "W3005",
        "--",
        usual.file,
        other.file,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_functions_that_run_templates_can_only_log(usual, other):
    for name in ("render", "convert", "convert-sync"):
        assert usual.actions(name) == {"logs:CreateLogStream", "logs:PutLogEvents"}
    allowed, denied = [each for each in other.statements("convert") if "ec2:" in str(each["Action"])]
    assert (allowed["Action"], denied["Effect"]) == (denied["Action"], "Deny")


def test_only_sign_may_sign_and_only_api_reads_the_keys(usual):
    for action, owner in {"kms:Sign": "sign", "secretsmanager:GetSecretValue": "api"}.items():
        assert [name for name in usual.functions if action in usual.actions(name)] == [owner]
    assert not [action for name in usual.functions for action in usual.actions(name) if "*" in action]
    (table,) = [each for each in usual.statements("sign") if "dynamodb" in str(each["Action"])]
    assert table["Condition"] == {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": ["certificates"]}}


def test_one_number_bounds_conversion(usual, other):
    assert usual.functions["convert"]["ReservedConcurrentExecutions"] == 20
    assert usual.functions["convert"]["MemorySize"] == 3008
    bounds = {
        re.sub("[0-9A-F]{8}$", "", each["EventSourceArn"]["Fn::GetAtt"][0]): each["ScalingConfig"][
            "MaximumConcurrency"
        ]
        for each in other.all("Lambda::EventSourceMapping")
    }
    assert (bounds["WorkflowConvertQueue"], bounds["BatchesChunkQueue"]) == (5, 15)
    assert not any("ReservedConcurrentExecutions" in each for each in other.functions.values())
    dispatch = usual.functions["dispatch"]["Timeout"]
    assert dispatch > usual.functions["convert"]["Timeout"]
    for queue in (each for each in usual.all("SQS::Queue") if "RedrivePolicy" in each):
        assert queue["VisibilityTimeout"] >= 6 * dispatch
        assert queue["RedrivePolicy"]["maxReceiveCount"] >= 5


def test_the_state_machine_carries_references_and_always_reaches_its_end(usual):
    states, events = usual.states()["States"], 0
    for stage in policy.STAGES:
        state = states[stage.name.title()]
        assert set(state["Parameters"]["MessageBody"]) == {"caller.$", "job_id.$", "stage", "token.$"}
        busy, transient = state["Retry"]
        assert (busy["ErrorEquals"], busy["MaxAttempts"] * busy["IntervalSeconds"] >= 3600) == (
            ["Busy"],
            True,
        )
        assert transient["MaxAttempts"] >= stage.retries
        assert state["Catch"] == [{"ErrorEquals": ["States.ALL"], "ResultPath": "$.stage", "Next": "End"}]
        events += 5 * (busy["MaxAttempts"] + transient["MaxAttempts"])
    assert events < 25_000
    assert ["States.TaskFailed"] in [each["ErrorEquals"] for each in states["End"]["Retry"]]
    machine = [each for each in usual.all("IAM::Policy") if "Machine" in each["PolicyName"]]
    assert all(action in str(machine) for action in ("sqs:SendMessage", "lambda:InvokeFunction"))


def test_nothing_in_a_batchs_states_grows_with_its_rows(usual):
    states = usual.states("Split")["States"]
    chunks = states["Chunks"]
    inner = chunks["ItemProcessor"]["States"]
    assert chunks["ItemProcessor"]["ProcessorConfig"] == {"Mode": "DISTRIBUTED", "ExecutionType": "STANDARD"}
    assert chunks["ItemReader"]["Resource"].endswith("s3:getObject")
    assert (chunks["ResultPath"], chunks["MaxConcurrency"]) == (None, 20)
    for state in (states["Split"], inner["Print"], states["Finish"]):
        assert set(state["Parameters"]["MessageBody"]) <= {
            "caller.$",
            "job_id.$",
            "stage",
            "token.$",
            "chunk.$",
        }
    assert {state["Catch"][0]["Next"] for state in (states["Split"], chunks)} == {"Finish"}
    # The Map gathers its children's outputs before it discards them.
    (last,) = [state for state in inner.values() if state.get("End")]
    assert len(json.dumps([last["Result"]] * limits.BATCH_CHUNKS)) < 256 * 1024
    # At worst, each of a chunk's documents is a step of its own.
    assert 7 * CHUNK_DOCUMENTS + 5 * sum(each["MaxAttempts"] for each in inner["Print"]["Retry"]) < 25_000
    assert limits.BATCH_ROWS / CHUNK_DOCUMENTS < limits.BATCH_CHUNKS


def test_the_batch_machine_may_run_its_chunks_and_read_only_their_lists(usual):
    policies = [each for each in usual.all("IAM::Policy") if each["PolicyName"].startswith("BatchesMachine")]
    statements = [statement for each in policies for statement in each["PolicyDocument"]["Statement"]]
    for action in ("sqs:SendMessage", "s3:GetObject", "states:StartExecution", "states:DescribeExecution"):
        assert any(action in each["Action"] and each["Effect"] == "Allow" for each in statements)
    (denied,) = [each for each in statements if each["Effect"] == "Deny"]
    assert "/batches/*/chunks/list.json" in str(denied["NotResource"])


def test_output_never_triggers_input(usual):
    (inbox,) = [name for name, each in usual.resources.items() if "NotificationConfiguration" in str(each)]
    assert usual.resources[inbox]["Properties"]["VersioningConfiguration"] == {"Status": "Enabled"}
    (only,) = [each for name in usual.functions for each in usual.statements(name) if inbox in str(each)]
    assert not [action for action in only["Action"] if "Put" in action and "Tagging" not in action]


def test_data_is_private_and_outlives_the_stack(usual, other):
    for kind in ("S3::Bucket", "DynamoDB::Table", "KMS::Key", "SecretsManager::Secret"):
        assert all(each["DeletionPolicy"].startswith("Retain") for each in usual.all(kind))
    (table,) = usual.all("DynamoDB::Table")
    for bucket, rules in zip(usual.all("S3::Bucket"), usual.all("S3::BucketPolicy"), strict=True):
        assert all(bucket["PublicAccessBlockConfiguration"].values())
        assert rules["PolicyDocument"]["Statement"][0]["Condition"] == {
            "Bool": {"aws:SecureTransport": "false"}
        }
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert table["TimeToLiveSpecification"]["Enabled"]
    assert {each["RetentionInDays"] for each in usual.all("Logs::LogGroup")} == {30}
    assert all(
        EVERYTHING["data_key_arn"] in str(other.all(kind)) for kind in ("S3::Bucket", "DynamoDB::Table")
    )


def test_the_other_settings_take_effect_and_nothing_has_a_fixed_name(usual, other):
    assert {each["AuthorizationType"] for each in other.all("ApiGateway::Method")} == {"AWS_IAM"}
    assert other.functions["convert"]["VpcConfig"]["SubnetIds"] == ["subnet-0000000a", "subnet-0000000b"]
    assert "Alias" in str(other.functions["api"]["Environment"]["Variables"]["PAGEKILN_CONVERT_FUNCTION"])
    assert other.all("SNS::Subscription")[0]["Endpoint"] == "ops@example.com"
    assert all(each["AlarmActions"] for each in usual.all("CloudWatch::Alarm"))
    names = {"FunctionName", "QueueName", "TableName", "BucketName", "RoleName", "StateMachineName", "TopicName", "AlarmName", "DashboardName", "LogGroupName", "Name"}  # fmt: skip
    for resource in usual.resources.values():
        named = [name for name in names if isinstance(resource.get("Properties", {}).get(name), str)]
        assert not named or resource["Type"] == "AWS::ApiGateway::RestApi"


@pytest.mark.parametrize(("context", "cause"), [({"concurency": 5}, "did you mean"), ({"concurrency": "1"}, "greater than"), ({"batch_concurrency": 19}, "leave 2"), ({"vpc_id": "vpc-1"}, "together"), ({"allow_hosts": "http://a"}, "not a host")])  # fmt: skip
def test_a_wrong_setting_is_refused(fails, context, cause):
    assert cause in fails("invalid_request", StackSettings.from_context, context)


def test_a_small_quota_is_found_before_the_deploy():
    assert "reserve=false" in deploy.quota_fault(deploy.chosen_settings([]), 10, 0)
    assert deploy.quota_fault(deploy.chosen_settings(["-c", "reserve=false"]), 10, 0)
    assert (
        deploy.quota_fault(deploy.chosen_settings(["-c", "reserve=false", "-c", "concurrency=4"]), 10, 0)
        is None
    )
    assert deploy.quota_fault(deploy.chosen_settings([]), 100, 120) is None


@pytest.mark.parametrize("name", ["api", "batch", "dispatch", "sweep", "render", "sign"])
def test_a_zip_imports_with_only_its_own_contents(name):
    folder = packaging.zip_folder(name)
    assert sum(file.stat().st_size for file in folder.rglob("*")) < 250_000_000
    foreign = {"render": "boto3", "sign": "aws_lambda_powertools"}.get(name, "pyhanko")
    assert not (folder / foreign).exists()
    command = [
        sys.executable,
        "-S",
        "-B",
        "-c",
        f"from functions.{name}.handler import handler; assert callable(handler)",
    ]
    environment = {key: value for key, value in os.environ.items() if key.startswith("AWS_")} | {
        "AWS_DEFAULT_REGION": "us-east-1",
        "PATH": os.environ["PATH"],
    }
    subprocess.run(command, cwd=folder, env=environment, check=True)
