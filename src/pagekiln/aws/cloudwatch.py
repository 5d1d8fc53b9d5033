"""The service's metrics, as log lines that CloudWatch reads."""

from aws_lambda_powertools.metrics import MetricUnit, single_metric

from pagekiln.aws.layout import METRICS_NAMESPACE
from pagekiln.jobs.metrics import METRICS


class CloudWatchMeter:
    def __init__(self, stack: str) -> None:
        self._stack = stack

    def __call__(self, name: str, value: float, label: str | None = None) -> None:
        unit = MetricUnit.Seconds if name.endswith("_seconds") else MetricUnit.Count
        # CloudWatch does not add up over a dimension, so the total is a metric of its own.
        for labels in [{}, *([{METRICS[name].label or "": label}] if label else [])]:
            with single_metric(
                name,
                unit,
                value,
                namespace=METRICS_NAMESPACE,
                default_dimensions={"stack": self._stack} | labels,
            ):
                pass
