"""Each Lambda function under awslambdaric: from its start to its first answer, and then warm."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from bench.workloads import ROOT, TEMPLATE, Workload
from infra import packaging
from pagekiln import Template
from pagekiln.convert.launch import find_chromium
from pagekiln.model.bundle import Bundle

sys.path.append(str(ROOT / "tests"))
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_ACCESS_KEY_ID="test", AWS_SECRET_ACCESS_KEY="test")


def _measure(stack: Any, name: str, event: dict[str, Any]) -> Any:
    from runtime_api import RuntimeApi

    code = packaging.image_context() / "task" if name == "convert" else packaging.zip_folder(name)
    handler = "handler.handler" if name == "convert" else f"functions.{name}.handler.handler"
    # The convert function's packages also lend awslambdaric to the others.
    own = {
        "PYTHONPATH": f"{code}:{packaging.packages('convert')}",
        "PAGEKILN_CHROMIUM": find_chromium() or "",
    }
    environment = os.environ | stack.functions[name]["Environment"]["Variables"] | own
    command, colds, warms = [sys.executable, "-S", "-m", "awslambdaric", handler], [], []
    # The first start reads the files from the disk, and does not count.
    for _ in range(4):
        with RuntimeApi() as api:
            start = time.perf_counter()
            variables = environment | {"AWS_LAMBDA_RUNTIME_API": api.address}
            with subprocess.Popen(
                command, cwd=code, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                answer = api.invoke(event)
                colds.append(time.perf_counter() - start)
                for _ in range(15):
                    start = time.perf_counter()
                    api.invoke(event)
                    warms.append(time.perf_counter() - start)
                process.kill()
            api.events.put(b"{}")
            api.shutdown()
    if answer and ("error" in answer or answer.get("statusCode", 200) != 200):
        raise click.ClickException(f"{name} failed: {answer}")
    click.echo(f"{name:10}{statistics.median(colds[1:]) * 1000:10.0f}{statistics.median(warms) * 1000:10.0f}")
    return answer and answer.get("reply")


def main() -> None:
    from deployed import deployed
    from runtime_api import convert_event

    template = Template(TEMPLATE, "handlebars")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, deployed(Path(folder)) as stack:
        click.echo(f"{'Median ms':10}{'cold':>10}{'warm':>10}")
        bundle, data = Bundle.of(template).model_dump(mode="json"), json.dumps(Workload().data(1))
        html = _measure(
            stack, "render", {"request": {"do": "render", "bundle": bundle, "data": data, "options": {}}}
        )
        pdf = _measure(stack, "convert", convert_event(template, html["body"], pdfa="2b", signature={}))
        _measure(
            stack,
            "sign",
            {"request": {"pdf": pdf, "certificate_id": "default", "options": {"signature": {}}}},
        )
        listing = {"httpMethod": "GET", "path": "/jobs", "headers": {"X-API-Key": stack.api.keys["default"]}}
        _measure(stack, "api", listing | {"requestContext": {}})
        _measure(stack, "dispatch", {"caller": "default", "job_id": "job_0"})
        _measure(stack, "sweep", {})


if __name__ == "__main__":
    main()
