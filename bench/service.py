"""Calls and a long job, while the server works through a backlog."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import click

from bench.services import KEY, started
from bench.workloads import TEMPLATE, Workload
from pagekiln import Client, Template

_INVOICE = Template(TEMPLATE, "handlebars")


def main() -> None:
    small, four_pages, long = Workload(), Workload(rows=140), Workload(rows=8200)
    with started("pagekiln") as service, Client(service.url, KEY) as client, ThreadPoolExecutor(8) as threads:
        client.render(_INVOICE, four_pages.data(0))
        start = time.perf_counter()
        jobs = list(threads.map(lambda seed: client.submit(_INVOICE, small.data(seed)).job_id, range(1000)))
        times = []
        while client.job(jobs[-1]).status == "queued":
            before = time.perf_counter()
            pdf = client.render(_INVOICE, four_pages.data(len(times)))
            times.append(time.perf_counter() - before)
            right = four_pages.is_right(len(times) - 1, pdf.content)
            time.sleep(0.1)
            if not right:
                raise click.ClickException("a call's document is wrong")
        client.wait(jobs[-1])
        click.echo(f"1,000 jobs: {1000 / (time.perf_counter() - start):.0f} a second, beside the calls")
        middle, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        click.echo(
            f"{len(times)} calls of {pdf.pages} pages meanwhile: median {middle:.2f} s, p95 {high:.2f} s"
        )
        start = time.perf_counter()
        pdf = client.result(client.submit(_INVOICE, long.data(0)).job_id)
        click.echo(f"a job of {pdf.pages} pages: {time.perf_counter() - start:.1f} s")
        wrong = [job for seed, job in enumerate(jobs) if not small.is_right(seed, client.result(job).content)]
        if wrong or not long.is_right(0, pdf.content):
            raise click.ClickException("a job's document is wrong")


if __name__ == "__main__":
    main()
