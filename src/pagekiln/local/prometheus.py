"""The service's metrics, for /metrics."""

from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from pagekiln.jobs.metrics import METRICS

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600)


class PrometheusMeter:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._metrics: dict[str, Any] = {}

    def __call__(self, name: str, value: float, label: str | None = None) -> None:
        metric = self._metrics.get(name) or self._register(name)
        method = {"counter": "inc", "histogram": "observe", "gauge": "set"}[METRICS[name].kind]
        getattr(metric.labels(label) if label else metric, method)(value)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def _register(self, name: str) -> Any:
        # Only once it has a value: a gauge of days that began at zero would raise an alarm.
        kind, meaning, label = METRICS[name]
        common: dict[str, Any] = {
            "labelnames": [label] if label else [],
            "namespace": "pagekiln",
            "registry": None,
        }
        if kind == "histogram":
            metric: Any = Histogram(name, meaning, buckets=_SECONDS, **common)
        else:
            metric = (Counter if kind == "counter" else Gauge)(name, meaning, **common)
        if self._metrics.setdefault(name, metric) is metric:
            self._registry.register(metric)
        return self._metrics[name]
