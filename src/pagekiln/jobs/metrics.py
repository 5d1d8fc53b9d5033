"""What the service measures. Prometheus and CloudWatch both take their names from here."""

import contextlib
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pagekiln.ports import Meter


class Metric(NamedTuple):
    kind: Literal["counter", "histogram", "gauge"]
    meaning: str
    label: str | None = None


METRICS = {
    "documents": Metric("counter", "Documents completed", "mode"),
    "failures": Metric("counter", "Documents failed", "code"),
    "document_seconds": Metric("histogram", "From the request to the PDF", "mode"),
    "render_seconds": Metric("histogram", "The render stage"),
    "convert_seconds": Metric("histogram", "The convert stage"),
    "sign_seconds": Metric("histogram", "The sign stage"),
    "queue_depth": Metric("gauge", "Jobs that have not ended"),
    "browsers_busy": Metric("gauge", "Browsers that are printing", "mode"),
    "certificate_days": Metric("gauge", "Days until the first certificate expires"),
}


def ignore(name: str, value: float, label: str | None = None) -> None:
    """The `Meter` of the library."""


@contextlib.contextmanager
def timed(meter: Meter, name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    meter(name, time.perf_counter() - start)
