"""What making a document whole costs, as a multiple of the same document printed without the look."""

import statistics
import time
from unittest import mock

import click

from bench.workloads import ROOT, ROWS_A_PAGE, TEMPLATE, invoice_data
from pagekiln import Kiln, Template
from pagekiln.convert.whole import look

_BOOTSTRAP = Template(
    (ROOT / "bench/templates/bootstrap.hbs").read_text(),
    "handlebars",
    assets={"bootstrap.css": (ROOT / "node_modules/bootstrap/dist/css/bootstrap.min.css").read_bytes()},
)
_SCROLLING = Template(TEMPLATE.replace("<table>", "<div style='overflow:auto'><table>"), "handlebars")
# Each is a template, its rows, and how many documents make a turn and how many turns there are.
_DOCUMENTS = {
    "Bootstrap, 1 page": (_BOOTSTRAP, 20, 12, 9),
    "Bootstrap, 3 pages": (_BOOTSTRAP, 80, 8, 7),
    "a table in a scroll box, 200 pages": (_SCROLLING, 200 * ROWS_A_PAGE, 1, 1),
    "a table in a scroll box, 2,000 pages": (_SCROLLING, 2000 * ROWS_A_PAGE, 1, 1),
}


def _seconds(kiln: Kiln, template: Template, rows: int, count: int) -> float:
    times = []
    for seed in range(count):
        data, start = invoice_data(seed, rows), time.perf_counter()
        kiln.render(template, data, {"timeout": 300})
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    with Kiln() as kiln:
        for name, (template, rows, count, turns) in _DOCUMENTS.items():
            pairs = []
            for _ in range(turns):
                with mock.patch.object(look, "needs_look", return_value=False):
                    without = _seconds(kiln, template, rows, count)
                pairs.append((without, _seconds(kiln, template, rows, count)))
            ratio = statistics.median(looked / without for without, looked in pairs)
            plain = statistics.median(without for without, _ in pairs)
            click.echo(f"{name}: {plain * 1000:.0f} ms without the look, {ratio:.2f}x with it")


if __name__ == "__main__":
    main()
