"""The CPU time that finishing and signing add. Both run in this process; Chromium's is left out."""

import statistics
import tempfile
import time
from pathlib import Path

import click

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
        for workload, count in [(Workload(), 60), (Workload(rows=8200), 1)]:
            spent: dict[str, list[float]] = {name: [] for name in ways}
            # The first round warms up.
            for _ in range(4):
                for name, (options, key) in ways.items():
                    before = time.process_time()
                    pdfs = [kiln.render(template, workload.data(seed), options, key) for seed in range(count)]
                    spent[name].append((time.process_time() - before) * 1000 / count)
                    if not workload.is_right(0, pdfs[0].content):
                        raise click.ClickException("a document is wrong")
            plain, *others = (statistics.median(times[1:]) for times in spent.values())
            added = ", ".join(
                f"{name} +{ms - plain:.0f}" for name, ms in zip(list(ways)[1:], others, strict=True)
            )
            click.echo(f"{pdfs[0].pages} pages, ms of CPU: plain {plain:.0f}, {added}")


if __name__ == "__main__":
    main()
