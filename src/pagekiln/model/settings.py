"""What the operator decides, and a request cannot change."""

import os
import re
from typing import Any, Self

from pydantic import Field, FilePath, field_validator

from pagekiln.model.checked import Checked
from pagekiln.model.words import Words

_HOST = re.compile(r"((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:.]+\])(:[0-9]{1,5})?")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(Checked):
    """Each field also has an environment variable: `allow_hosts` is `PAGEKILN_ALLOW_HOSTS`."""

    place = ("settings",)

    chromium: str | None = Field(
        default=None, description="The browser's executable. Else it is searched for."
    )
    # Browsers wait for this process between their steps, and with one a core, an eighth of the time is idle.
    concurrency: int = Field(
        default_factory=lambda: cores() + 1, ge=1, description="Browsers at most. Else one more than cores."
    )
    allow_hosts: Words = Field(
        default=(), description="A private host that documents may load from: name, name:port or *.domain."
    )
    public_fetch: bool = Field(default=True, description="Let documents load from public hosts.")
    render_seconds: float = Field(default=20, gt=0, le=900, description="Time for a template to run.")
    render_memory_mb: int = Field(default=1024, ge=256, description="Memory for a template to run.")
    browser_memory_mb: int = Field(default=4096, ge=512, description="Memory for one browser's pages.")
    max_pages: int = Field(default=5000, ge=1, le=999_999, description="Pages in one PDF.")
    single_process: bool = Field(default=False, description="Run Chromium as one process, as Lambda needs.")
    timestamp_url: str | None = Field(
        default=None, pattern="^https?://.", repr=False, description="An RFC 3161 authority for signatures."
    )
    trust_roots: FilePath | None = Field(
        default=None, description="More root certificates, for B-LT and B-LTA."
    )

    @classmethod
    def from_env(cls, **overrides: Any) -> Self:
        """The settings in the `PAGEKILN_*` variables, with `overrides` on top."""
        found = {name: os.environ.get(f"PAGEKILN_{name.upper()}") for name in cls.model_fields}
        return cls.model_validate({name: value for name, value in found.items() if value} | overrides)

    @field_validator("allow_hosts")
    @classmethod
    def _hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        for host in hosts:
            if not _HOST.fullmatch(host.lower()):
                raise ValueError(
                    f"{host!r} is not a host such as files.intranet, 10.0.0.5:8080 or *.intranet"
                )
        return tuple(host.lower() for host in hosts)


class ServiceSettings(Settings):
    """What only the service has."""

    retention_days: float = Field(
        default=30, gt=0, le=36500, description="How long a job is kept once it has ended."
    )
    link_seconds: int = Field(default=900, ge=1, le=7 * 86400, description="How long a link works.")
    sync_seconds: float = Field(default=25, gt=0, description="Time for a call to /render/sync.")
    public_url: str | None = Field(
        default=None,
        pattern="^https?://.",
        description="Where callers reach the server. Else the Host header.",
    )
