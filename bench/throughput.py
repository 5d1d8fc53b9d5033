"""Documents a second over HTTP: pagekiln beside three ways to use Puppeteer."""

import contextlib
import itertools
import math
import statistics
import time
from collections import Counter
from collections.abc import Sequence

import click
import psutil

from bench.services import BASELINES, CLIENTS, Service, started
from bench.workloads import WORKLOADS, Workload

_seeds = itertools.count(1)


@click.command()
@click.option("--workload", "workloads", multiple=True, type=click.Choice(list(WORKLOADS)), default=WORKLOADS)
@click.option("--baseline", "baselines", multiple=True, type=click.Choice(BASELINES), default=BASELINES[:3])
@click.option("--seconds", default=4.0, help="The length of one round.")
@click.option("--rounds", default=3, help="The services take turns, so that noise falls on all of them.")
@click.option("--cpu", is_flag=True, help="Also show the CPU time of one document, by process.")
def main(workloads: list[str], baselines: list[str], seconds: float, rounds: int, cpu: bool) -> None:
    click.echo(f"Documents a second, {CLIENTS} clients, median of {rounds}; in brackets, pagekiln's ratio")
    for label in workloads:
        click.echo(f"{label}: {describe(compare(WORKLOADS[label], baselines, seconds, rounds, cpu))}")


def compare(
    workload: Workload, baselines: Sequence[str], seconds: float = 4, rounds: int = 3, cpu: bool = False
) -> dict[str, float]:
    """Each service's documents a second. A baseline that prints a document wrong gets 0."""
    with contextlib.ExitStack() as stack:
        services = {name: stack.enter_context(started(name)) for name in ["pagekiln", *baselines]}
        rates = {name: [_round(service, workload, CLIENTS)] for name, service in services.items()}
        # The first round starts the browsers and the second warms their compilers. Neither counts.
        for _ in range(rounds + 1):
            for name, service in services.items():
                count = _count(rates[name][-1], seconds)
                rates[name].append(rates[name][-1] and _round(service, workload, count))
        if not all(rates["pagekiln"]):
            raise click.ClickException("pagekiln printed a document wrong")
        for name, service in services.items() if cpu else ():
            count, before = _count(rates[name][-1], seconds), _cpu_seconds(service)
            _round(service, workload, count)
            spent = (_cpu_seconds(service) - before).most_common()
            click.echo(f"  {name}, ms: " + ", ".join(f"{k} {v * 1000 / count:.1f}" for k, v in spent))
    return {name: each[-1] and statistics.median(each[2:]) for name, each in rates.items()}


def describe(rates: dict[str, float]) -> str:
    ours, *theirs = rates.items()
    cells = (
        f"{name} {rate:.3g} ({ours[1] / rate:.2f}x)" if rate else f"{name} unfinished"
        for name, rate in theirs
    )
    return ", ".join([f"pagekiln {ours[1]:.3g}", *cells])


def _count(rate: float, seconds: float) -> int:
    """The same number for each client, so that no long document ends a round alone."""
    return CLIENTS * max(math.ceil(rate * seconds / CLIENTS), 1)


def _round(service: Service, workload: Workload, count: int) -> float:
    requests = [(seed, workload.request(seed)) for seed in itertools.islice(_seeds, count)]
    printed: dict[int, bytes] = {}
    start = time.perf_counter()
    service.send(requests, printed.__setitem__)
    rate = count / (time.perf_counter() - start)
    return rate if all(itertools.starmap(workload.is_right, printed.items())) else 0


def _cpu_seconds(service: Service) -> Counter[str]:
    kinds = {"=renderer": "renderer", "=gpu": "gpu", "=utility": "utility", "--remote-debugging": "browser"}
    kinds |= {"run-driver": "Playwright", "render.worker": "worker"}
    spent: Counter[str] = Counter()
    for process in service.processes():
        with contextlib.suppress(psutil.Error):
            line = " ".join(process.cmdline())
            kind = next((kind for sign, kind in kinds.items() if sign in line), "server")
            spent[kind] += sum(process.cpu_times()[:4])
    return spent


if __name__ == "__main__":
    main()
