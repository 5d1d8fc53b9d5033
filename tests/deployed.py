"""The unmodified stack, put into ministack by the real `cdk deploy`, with its roles enforced."""

import contextlib
import io
import ipaddress
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import boto3
import pytest
from authority import new_key, pem
from calling import Api
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from emulator import emulator, free_port
from support import COMMAND, ROOT

from infra import packaging
from infra.settings import StackSettings
from pagekiln.convert.launch import find_chromium

CDK = ROOT / "node_modules/.bin/cdk"
QUIET_CDK = {"CDK_DISABLE_CLI_TELEMETRY": "true", "CDK_DISABLE_VERSION_CHECK": "true"}


@dataclass
class Stack:
    api: Api
    outputs: dict
    functions: dict
    """The configuration of each, by its name in the stack."""
    folder: Path
    cdk_flags: list


def run(*command, **options):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-5000:]
    return done.stdout


@contextlib.contextmanager
def deployed(folder, **settings):
    certificate, key = _tls_files(folder)
    port = free_port()
    shared = {
        "AWS_ENDPOINT_URL": f"https://127.0.0.1:{port}",
        "AWS_CA_BUNDLE": certificate,
        "SSL_CERT_FILE": certificate,
    }
    tls = {
        "USE_SSL": "1",
        "MINISTACK_SSL_CERT": certificate,
        "MINISTACK_SSL_KEY": key,
        "MINISTACK_HOST": "127.0.0.1",
    }
    # Before the certificate above hides the package index.
    packages = packaging.packages("convert")
    for name in ("api", "batch", "render", "sign"):
        packaging.zip_folder(name)
    with emulator(folder, port, AUTH="true", **shared, **tls), pytest.MonkeyPatch.context() as patch:
        # Without a failing Docker, CDK would try to log in to the real ECR.
        own = {"NODE_EXTRA_CA_CERTS": certificate, "CDK_HOME": str(folder), "CDK_DOCKER": "/bin/false"}
        for name, value in (shared | own | QUIET_CDK | {"AWS_DEFAULT_REGION": "us-east-1"}).items():
            patch.setenv(name, value)
        patch.setattr(boto3, "DEFAULT_SESSION", None)
        choices = {"concurrency": 4, "sync_concurrency": 2} | settings
        context = [part for name, value in choices.items() for part in ("-c", f"{name}={value}")]
        run(CDK, "synth", "--quiet", "--no-notices", "-o", folder / "cdk.out", *context)
        flags = ["--no-notices", "--app", str(folder / "cdk.out")]
        run(CDK, "bootstrap", "aws://000000000000/us-east-1", *flags)
        _pretend_image_is_pushed(folder / "cdk.out/pagekiln.assets.json")
        run(CDK, "deploy", "--require-approval=never", "--outputs-file", folder / "outputs.json", *flags)
        outputs = json.loads((folder / "outputs.json").read_text())["pagekiln"]
        listed = boto3.client("lambda").list_functions()["Functions"]
        functions = {each["Description"].removeprefix("pagekiln "): each for each in listed}
        for name in ("convert", "convert-sync"):
            _run_without_docker(functions[name], packages)
        # ministack's CloudFormation leaves these out.
        for name, reserved in StackSettings.model_validate(choices).reservations.items():
            boto3.client("lambda").put_function_concurrency(
                FunctionName=functions[name]["FunctionName"], ReservedConcurrentExecutions=reserved
            )
        (api,) = boto3.client("apigateway").get_rest_apis()["items"]
        keys = {
            "other": run(*COMMAND, "keys", "add", "other", "--stack", "pagekiln").strip(),
            "default": run(*COMMAND, "keys", "show", "default", "--stack", "pagekiln").strip(),
        }
        roots = x509.load_pem_x509_certificates(
            run(*COMMAND, "certificate", "show", "default", "--stack", "pagekiln").encode()
        )
        url = f"{shared['AWS_ENDPOINT_URL']}/_aws/execute-api/{api['id']}/v1"
        yield Stack(Api(url, keys, roots), outputs, functions, folder, flags)


def _pretend_image_is_pushed(manifest):
    (image,) = json.loads(manifest.read_text())["dockerImages"].values()
    (place,) = image["destinations"].values()
    repository = (
        place["repositoryName"]
        .replace("${AWS::AccountId}", "000000000000")
        .replace("${AWS::Region}", "us-east-1")
    )
    boto3.client("ecr").put_image(repositoryName=repository, imageTag=place["imageTag"], imageManifest="{}")
    # ministack checks this action against *, and not against the repository.
    policy = {
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Action": "ecr:Describe*", "Resource": "*"}],
    }
    role = "cdk-hnb659fds-image-publishing-role-000000000000-us-east-1"
    boto3.client("iam").put_role_policy(
        RoleName=role, PolicyName="emulator", PolicyDocument=json.dumps(policy)
    )


def _run_without_docker(function, packages):
    """The image's own code and packages, under awslambdaric, with this machine's Chromium."""
    script = f"""#!/bin/sh
        export PYTHONPATH={packaging.image_context() / "task"}:{packages} PAGEKILN_CHROMIUM={find_chromium()}
        export TMPDIR=$(mktemp -d) PYTHONDONTWRITEBYTECODE=1
        exec {sys.executable} -S -m awslambdaric handler.handler
    """
    with zipfile.ZipFile(code := io.BytesIO(), "w") as archive:
        archive.writestr("bootstrap", script)
    client, name = boto3.client("lambda"), {"FunctionName": function["FunctionName"]}
    client.delete_function(**name)
    kept = {
        field: function[field] for field in ("Role", "Timeout", "MemorySize", "Environment", "Description")
    }
    client.create_function(
        **name, **kept, Runtime="provided.al2023", Handler="bootstrap", Code={"ZipFile": code.getvalue()}
    )


def _tls_files(folder):
    key, now = new_key(), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "emulator")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    hosts = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), x509.DNSName("localhost")]
    certificate = builder.add_extension(x509.SubjectAlternativeName(hosts), False).sign(key, hashes.SHA256())
    (folder / "tls.pem").write_bytes(pem(certificate))
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "tls.key").write_bytes(private)
    return os.fspath(folder / "tls.pem"), os.fspath(folder / "tls.key")
