"""The headline figures, each beside its baseline, in one run."""

import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import click

from bench import bare, weasy
from bench.services import BASELINES, started
from bench.throughput import compare, describe
from bench.workloads import ROOT, ROWS_A_PAGE, WORKLOADS, Workload
from pagekiln.convert.launch import find_chromium


def _long_tables() -> str:
    seconds, memory, done = {}, [0.0], threading.Event()
    with started("pagekiln") as service:

        def watch() -> None:
            while not done.wait(0.5):
                memory.append(service.megabytes())

        threading.Thread(target=watch, daemon=True).start()
        for seed, pages in enumerate([200, 200, 200, 2000]):
            workload = Workload(rows=pages * ROWS_A_PAGE)
            request, start = workload.request(seed), time.perf_counter()
            pdf = service.print_one(request)
            seconds[pages] = time.perf_counter() - start
            if not workload.is_right(seed, pdf):
                raise click.ClickException("a long table is wrong")
        done.set()
    growth = seconds[2000] / seconds[200]
    return (
        f"{seconds[2000]:.1f} s, {growth:.1f}x the time of 200 pages, {max(memory):.0f} MB in all processes"
    )


def _one_shot() -> str:
    template, workload = ROOT / "bench/templates/invoice.hbs", Workload()
    commands = {
        "pagekiln": [sys.executable, "-m", "pagekiln", "render", template, "data.json", "-o", "-"],
        "Puppeteer": ["node", ROOT / "bench/puppeteer.js", "once", find_chromium(), template, "data.json"],
        "Playwright": bare.once_command(),
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(9):
            Path(folder, "data.json").write_text(json.dumps(workload.data(seed)))
            for name, command in commands.items():
                start = time.perf_counter()
                pdf = subprocess.check_output(command, cwd=folder)
                times[name].append(time.perf_counter() - start)
                if name != "Playwright" and not workload.is_right(seed, pdf):
                    raise click.ClickException(f"{name} printed a document wrong")
    ours, theirs, least = map(statistics.median, times.values())
    compared = f"pagekiln {ours:.2f} s, Puppeteer {theirs:.2f} s ({theirs / ours:.2f}x)"
    return f"{compared}, Playwright alone {least:.2f} s"


def main() -> None:
    click.echo("Documents a second; in brackets, pagekiln's ratio")
    for name in ("invoice", "fonts", "footer", "script", "chart", "still-chart", "table"):
        baselines = BASELINES if name == "chart" else ["reused-tab"]
        rates = compare(WORKLOADS[name], baselines, seconds=11 if name == "table" else 4)
        if name in ("invoice", "fonts"):
            rates["Playwright alone"] = bare.rate(WORKLOADS[name])
        if name in ("invoice", "fonts", "table") and importlib.util.find_spec("weasyprint"):
            rates["WeasyPrint"] = weasy.rate(WORKLOADS[name])
        click.echo(f"{name}: {describe(rates)}")
    click.echo(f"2,000 pages: {_long_tables()}")
    click.echo(f"start to exit: {_one_shot()}")


if __name__ == "__main__":
    main()
