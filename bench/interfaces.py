"""One invoice at a time through the library and the command, beside the same request over HTTP."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from bench.services import Service, started
from bench.workloads import ROOT, Workload
from pagekiln import Kiln

_TEMPLATE = ROOT / "bench/templates/invoice.hbs"


def _command(workload: Workload, seed: int) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data.json").write_text(json.dumps(workload.data(seed)))
        command = [sys.executable, "-m", "pagekiln", "render", _TEMPLATE, "data.json", "-o", "-"]
        return subprocess.check_output(command, cwd=folder)


def _median_ms(make: Callable[[Workload, int], bytes], workload: Workload, count: int) -> float:
    times = []
    for seed in range(count):
        start = time.perf_counter()
        pdf = make(workload, seed)
        times.append(time.perf_counter() - start)
        if not workload.is_right(seed, pdf):
            raise click.ClickException("a document is wrong")
    return statistics.median(times) * 1000


def main() -> None:
    with Kiln() as kiln, started("pagekiln") as ours, started("reused-tab") as theirs:

        def over(service: Service) -> Callable[[Workload, int], bytes]:
            def make(workload: Workload, seed: int) -> bytes:
                printed: dict[int, bytes] = {}
                service.send([(seed, workload.request(seed))], printed.__setitem__)
                return printed[seed]

            return make

        ways = {
            "reused-tab": over(theirs),
            "HTTP": over(ours),
            "library": lambda workload, seed: kiln.render(_TEMPLATE, workload.data(seed)).content,
            "command": _command,
        }
        click.echo(f"{'Median ms':12}{'20 rows':>12}{'2,000 rows':>12}")
        for name, make in ways.items():
            small = _median_ms(make, Workload(), 5 if name == "command" else 100)
            click.echo(f"{name:12}{small:12.0f}{_median_ms(make, Workload(rows=2000), 5):12.0f}")


if __name__ == "__main__":
    main()
