"""WeasyPrint on every core. It is handed finished HTML, so it pays for neither the template nor HTTP."""

import asyncio
import functools
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from bench.workloads import TEMPLATE, Workload
from pagekiln import Options, Settings, Template
from pagekiln.formats.data import dump_json
from pagekiln.model.settings import cores
from pagekiln.render.pool import WorkerPool

_ROWS_A_CORE = 600


def _print(folder: str, html: str) -> bytes:
    import weasyprint

    page = weasyprint.CSS(string="@page{size:A4;margin:15mm}")
    # Names of fonts stay readable in the file, for the check.
    return weasyprint.HTML(string=html, base_url=folder + "/").write_pdf(
        stylesheets=[page], uncompressed_pdf=True
    )


def rendered(workload: Workload, count: int) -> list[str]:
    async def render() -> list[str]:
        pool, template = WorkerPool(Settings()), Template(TEMPLATE, "handlebars")
        data = (dump_json(workload.data(seed)) for seed in range(count))
        documents = [(await pool.render(template, each, Options())).body for each in data]
        await pool.close()
        return documents

    return asyncio.run(render())


def rate(workload: Workload) -> float:
    count = cores() * max(_ROWS_A_CORE // workload.rows, 1)
    documents = rendered(workload, count)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(cores()) as processes:
        for name, content in workload.assets.items():
            Path(folder, name).write_bytes(content)
        work = functools.partial(_print, folder)
        list(processes.map(work, ["<p>warm"] * 4 * cores()))
        start = time.perf_counter()
        printed = list(processes.map(work, documents))
        seconds = time.perf_counter() - start
    if not all(map(workload.is_right, range(count), printed, strict=True)):
        raise click.ClickException("WeasyPrint printed a document wrong")
    return count / seconds
