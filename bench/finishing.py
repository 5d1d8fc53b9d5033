"""The CPU time, over all processes, that finishing and signing add to a document."""

import contextlib
import statistics
import tempfile
from pathlib import Path

import click
import psutil

from bench.workloads import TEMPLATE, Workload
from pagekiln import Kiln, Options, Signer, Template, load_signer
from pagekiln.local.key_file import new_key
from pagekiln.sign import issuing
from pagekiln.signers import open_key


def _signer() -> Signer:
    with tempfile.TemporaryDirectory() as folder:
        key, certificate = Path(folder, "key.pem"), Path(folder, "certificate.pem")
        key.write_bytes(new_key("rsa", None))
        certificate.write_bytes(issuing.self_signed(open_key(key), issuing.subject("Bench"), 1))
        return load_signer(key, certificate)


def _cpu_ms() -> float:
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total * 1000


def main() -> None:
    signer, template = _signer(), Template(TEMPLATE, "handlebars")
    ways = {
        "plain": (Options(), None),
        "PDF/A-2b": (Options(pdfa="2b"), None),
        "and signed": (Options(strict=False), signer),
        "and PDF/UA": (
            Options(strict=False, pdfa="2a", pdfua=True, metadata={"title": "t", "language": "en"}),
            signer,
        ),
    }
    with Kiln() as kiln:
        for workload, count in [(Workload(), 60), (Workload(rows=7200), 1)]:
            spent: dict[str, list[float]] = {name: [] for name in ways}
            # The first round warms up.
            for _ in range(4):
                for name, (options, key) in ways.items():
                    before = _cpu_ms()
                    pdfs = [kiln.render(template, workload.data(seed), options, key) for seed in range(count)]
                    spent[name].append((_cpu_ms() - before) / count)
                    if not workload.is_right(0, pdfs[0].content):
                        raise click.ClickException("a document is wrong")
            plain, *others = (statistics.median(times[1:]) for times in spent.values())
            added = ", ".join(
                f"{name} +{ms - plain:.0f}" for name, ms in zip(list(ways)[1:], others, strict=True)
            )
            click.echo(f"{pdfs[0].pages} pages, ms of CPU: plain {plain:.0f}, {added}")


if __name__ == "__main__":
    main()
