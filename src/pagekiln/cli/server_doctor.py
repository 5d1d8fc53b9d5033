"""pagekiln doctor --server: real documents, timed against what the service promises."""

import statistics
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from pagekiln.errors import PagekilnError
from pagekiln.model.documents import Template

if TYPE_CHECKING:
    from pagekiln.client import Client

_PAGES = Template(
    "{% for n in range(pages) %}<p style='break-after:page'>{{ 'Page %d. ' % n * 200 }}{% endfor %}", "jinja2"
)
_WARM_CALLS, _SYNC_P95_SECONDS = 20, 3
_LONG_PAGES, _LONG_SECONDS = 200, 60
# An idle image takes up to two minutes to wake.
_PATIENCE_SECONDS = 300


def examine_server(url: str) -> bool:
    from pagekiln.client import Client

    healthy = True
    with Client(url) as client:
        checks: dict[str, Callable[[Client], tuple[bool, str]]] = {
            "sync": _sync,
            "async": _async,
            "signed": _signed,
        }
        for label, check in checks.items():
            try:
                passed, finding = check(client)
            except (PagekilnError, TimeoutError) as error:
                passed, finding = False, str(error)
            click.echo(f"{'ok  ' if passed else 'FAIL'}  {label}: {finding}")
            healthy &= passed
    return healthy


def _sync(client: Client) -> tuple[bool, str]:
    times = []
    for _ in range(_WARM_CALLS + 1):
        start = time.monotonic()
        if (pages := client.render(_PAGES, {"pages": 4}).pages) != 4:
            return False, f"4 pages came back as {pages}"
        times.append(time.monotonic() - start)
    high = statistics.quantiles(times[1:], n=20, method="inclusive")[-1]
    return (
        high < _SYNC_P95_SECONDS,
        f"first call {times[0]:.2f} s, then p95 {high:.2f} s (promised: {_SYNC_P95_SECONDS} s)",
    )


def _async(client: Client) -> tuple[bool, str]:
    runs = [_job(client, _LONG_PAGES) for _ in range(2)]
    right = all(pdf.pages == _LONG_PAGES for pdf, _ in runs)
    first, second = (seconds for _, seconds in runs)
    finding = f"{runs[0][0].pages} pages in {first:.1f} s, then {second:.1f} s (promised: {_LONG_SECONDS} s)"
    return right and second < _LONG_SECONDS, finding


def _signed(client: Client) -> tuple[bool, str]:
    from pagekiln.sign.verifying import verify

    certificates = client.call("GET", "/certificates")["items"]
    if not certificates:
        return True, "not tried, since this caller has no certificate"
    pdf, seconds = _job(client, 1, certificate_id=certificates[0]["certificate_id"])
    sound = [verdict for verdict in verify(pdf.content) if verdict.intact and not verdict.changed_since]
    return bool(
        sound
    ), f"by {sound[0].signer}, in {seconds:.1f} s" if sound else "the signature is missing or broken"


def _job(client: Client, pages: int, **fields: Any) -> tuple[Any, float]:
    job_id = client.submit(_PAGES, {"pages": pages}, **fields).job_id
    pdf, job = client.result(job_id, _PATIENCE_SECONDS), client.job(job_id)
    client.call("DELETE", f"/jobs/{job_id}")
    assert job.completed_at
    assert job.started_at
    return pdf, (job.completed_at - job.started_at).total_seconds()
