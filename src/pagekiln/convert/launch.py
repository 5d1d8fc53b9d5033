"""Finds Chromium and starts it with no network of its own."""

import asyncio
import logging
import os
import shutil
from typing import NamedTuple

from playwright.async_api import Browser, Error

from pagekiln.convert.driver import Driver
from pagekiln.errors import PagekilnError

log = logging.getLogger(__name__)

# The headless shell starts and prints faster than the full browser.
_NAMES = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")
_START_SECONDS = 30
# The browser needs no more of the environment than this, and the rest may hold secrets.
_INHERITED = (
    "PATH",
    "HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "FONTCONFIG_FILE",
    "FONTCONFIG_PATH",
    "XDG_DATA_HOME",
)

# This list replaces Playwright's own, as the last such switch wins.
_DISABLED_FEATURES = (
    # Each of these makes going to a new origin cost a new process or frame.
    "RenderDocument",
    "BackForwardCache",
    "ProactivelySwapBrowsingInstance",
    "DefaultSiteInstanceGroups",
    "PaintHolding",
    "IsolateSandboxedIframes",
    # It parses a script while it arrives, even one that an earlier document has compiled.
    "ScriptStreaming",
    # An http:// image is fetched as it is written.
    "AutoupgradeMixedContent",
    "HttpsUpgrades",
    # Services of the full browser.
    "MediaRouter",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "Translate",
)
SWITCHES = (
    # Interception never sees WebSockets or WebRTC, so no name or address resolves at all.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--block-new-web-contents",
    # A document's frames stay in its process, where they are watched with it.
    "--disable-site-isolation-trials",
    # The address rules decide what an http:// address may give, as for any other.
    "--allow-running-insecure-content",
    "--blink-settings=lazyLoadEnabled=false,allowRunningOfInsecureContent=true",
    "--disable-gpu",
    # The layouts of a long document's earlier parts would pile up to twice the size of the whole. Collecting
    # in one pause is less work than in steps, and nobody is scrolling.
    "--js-flags=--heap-growing-percent=90 --no-incremental-marking",
    # See `frames.py`.
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    # Without this, glyphs are spaced for a screen's pixels and text on paper looks uneven.
    "--font-render-hinting=none",
    "--lang=en-US",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)
_ONE_PROCESS = ("--single-process", "--no-zygote", "--in-process-gpu", "--disable-dev-shm-usage")


class Launched(NamedTuple):
    browser: Browser
    sandboxed: bool


def find_chromium() -> str | None:
    """An installed browser. Without one, Playwright uses its own download."""
    return os.environ.get("PAGEKILN_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)


class Launcher:
    def __init__(self, driver: Driver, chromium: str | None, single_process: bool = False) -> None:
        self.single_process = single_process
        self._chromium = chromium
        self._driver = driver
        self._lock = asyncio.Lock()
        # Chromium's sandbox refuses to run as root.
        self._sandbox = os.geteuid() != 0 and not single_process

    async def launch(self) -> Launched:
        async with self._lock:
            try:
                return await self._launch()
            except Exception as error:
                if isinstance(error, Error) and self._sandbox and _blames_sandbox(error.message):
                    log.warning("Chromium's sandbox cannot run on this system, so it is off")
                    self._sandbox = False
                    return await self._launch()
                if not await self._driver.answers():
                    await self._driver.close()
                raise _explained(error) from None

    async def _launch(self) -> Launched:
        async with asyncio.timeout(_START_SECONDS + 5):
            playwright = await asyncio.shield(self._driver.start())
            inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            browser = await playwright.chromium.launch(
                executable_path=(self._chromium and (shutil.which(self._chromium) or self._chromium))
                or find_chromium(),
                args=(*SWITCHES, *_ONE_PROCESS) if self.single_process else SWITCHES,
                env={**inherited, "TZ": "UTC", "LANG": "C.UTF-8"},
                chromium_sandbox=self._sandbox,
                timeout=_START_SECONDS * 1000,
                # A signal to the whole process group must not cut off the documents that are finishing.
                handle_sigint=False,
                handle_sigterm=False,
                handle_sighup=False,
            )
        return Launched(browser, self._sandbox)


def _blames_sandbox(message: str) -> bool:
    signs = ("sandboxing failed", "No usable sandbox", "SUID sandbox", "namespace", "message from zygote")
    return any(sign in message for sign in signs)


def _explained(error: Exception) -> PagekilnError:
    text = str(error)
    first_line = text.partition("\n")[0].removeprefix("BrowserType.launch: ") or "it did not answer"
    log.debug("Chromium did not start: %s", text)
    if any(sign in text for sign in ("doesn't exist", "EACCES", "ENOENT", "error while loading shared")):
        remedy = "install chromium-headless-shell, or set PAGEKILN_CHROMIUM to its path"
        return PagekilnError("browser_missing", f"Chromium cannot be run ({first_line}); {remedy}")
    return PagekilnError("browser_crashed", f"Chromium did not start: {first_line}")
