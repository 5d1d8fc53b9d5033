"""Logs as JSON lines."""

import logging

from aws_lambda_powertools.logging.formatter import LambdaPowertoolsFormatter


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        LambdaPowertoolsFormatter(utc=True, use_rfc3339=True, location=None, name="%(name)s")
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("pagekiln").setLevel(logging.INFO)
