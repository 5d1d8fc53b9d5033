"""The HTTP API, written once for every place that serves it."""
