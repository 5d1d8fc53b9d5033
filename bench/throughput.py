"""Documents a second over HTTP: pagekiln beside three ways to use Puppeteer."""

import contextlib
import itertools
import statistics
import time
from collections import Counter

import click
import psutil

from bench.services import BASELINES, CLIENTS, Service, started
from bench.workloads import WORKLOADS, Workload

_seeds = itertools.count(1)


@click.command()
@click.option("--workload", "workloads", multiple=True, type=click.Choice(list(WORKLOADS)), default=WORKLOADS)
@click.option("--baseline", "baselines", multiple=True, type=click.Choice(BASELINES), default=BASELINES)
@click.option("--seconds", default=4.0, help="The length of one round.")
@click.option("--rounds", default=3, help="The services take turns, so that noise falls on all of them.")
@click.option("--cpu", is_flag=True, help="Also show the CPU time of one document, by process.")
def main(workloads: list[str], baselines: list[str], seconds: float, rounds: int, cpu: bool) -> None:
    names = ["pagekiln", *baselines]
    click.echo(f"Documents a second, {CLIENTS} clients, median of {rounds}; in brackets, pagekiln's ratio")
    click.echo(f"{'':10}" + "".join(f"{name:>20}" for name in names))
    for label in workloads:
        workload = WORKLOADS[label]
        with contextlib.ExitStack() as stack:
            services = {name: stack.enter_context(started(name)) for name in names}
            rates = {name: [_round(services[name], workload, CLIENTS)] for name in names}
            # The first round starts the browsers and the second warms their compilers. Neither counts.
            for _ in range(rounds + 1):
                for name, service in services.items():
                    count = max(CLIENTS, round(rates[name][-1] * seconds))
                    rates[name].append(_round(service, workload, count))
            ours, *theirs = (statistics.median(rates[name][2:]) for name in names)
            cells = [f"{ours:.3g}", *(f"{rate:.3g} ({ours / rate:.2f}x)" for rate in theirs)]
            click.echo(f"{label:10}" + "".join(f"{cell:>20}" for cell in cells))
            for name, service in services.items() if cpu else ():
                count, before = max(CLIENTS, round(rates[name][-1] * seconds)), _cpu_seconds(service)
                _round(service, workload, count)
                spent = (_cpu_seconds(service) - before).most_common()
                click.echo(f"  {name}, ms: " + ", ".join(f"{k} {v * 1000 / count:.1f}" for k, v in spent))


def _round(service: Service, workload: Workload, count: int) -> float:
    requests = [(seed, workload.request(seed)) for seed in itertools.islice(_seeds, count)]
    printed: dict[int, bytes] = {}
    start = time.perf_counter()
    service.send(requests, printed.__setitem__)
    rate = count / (time.perf_counter() - start)
    if wrong := [seed for seed, pdf in printed.items() if not workload.is_right(seed, pdf)]:
        raise click.ClickException(f"{len(wrong)} of {count} documents from {service.url} are wrong")
    return rate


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
