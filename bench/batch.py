"""`pagekiln batch` over a file of invoices, beside the reused-tab baseline."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import psutil

from bench.services import started
from bench.workloads import ROOT, Workload

_BASELINE_DOCUMENTS = 600


@click.command()
@click.option("--rows", default=10_000)
def main(rows: int) -> None:
    workload = Workload()
    with started("reused-tab") as baseline:
        requests = [(seed, workload.request(seed)) for seed in range(_BASELINE_DOCUMENTS)]
        baseline.send(requests[:100], lambda *_: None)
        start = time.perf_counter()
        baseline.send(requests, lambda *_: None)
        theirs = len(requests) / (time.perf_counter() - start)
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "rows.jsonl").open("w") as file:
            file.writelines(json.dumps(workload.data(seed)) + "\n" for seed in range(rows))
        command = [
            sys.executable,
            "-m",
            "pagekiln",
            "batch",
            ROOT / "bench/templates/invoice.hbs",
            "rows.jsonl",
        ]
        start, memory = time.perf_counter(), []
        with subprocess.Popen([*command, "-o", "out"], cwd=folder) as process:
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    memory.append(psutil.Process(process.pid).memory_info().rss >> 20)
                time.sleep(0.2)
        ours = rows / (time.perf_counter() - start)
        pdfs = (Path(folder, f"out/{seed + 1:07}.pdf").read_bytes() for seed in range(rows))
        if process.returncode or not all(map(workload.is_right, range(rows), pdfs)):
            raise click.ClickException("a document is wrong")
    fifths = [
        round(statistics.median(memory[n * len(memory) // 5 : (n + 1) * len(memory) // 5])) for n in range(5)
    ]
    click.echo(
        f"{ours:.0f} a second, {ours / theirs:.2f}x the reused tab; the command's own MB by fifth: {fifths}"
    )


if __name__ == "__main__":
    main()
