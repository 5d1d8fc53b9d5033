"""Crashes, hangs and limits, each with a browser of its own."""

import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import BR, RED, Printed, descendants, eventually, png, running

from pagekiln import Kiln, Options, Settings, Template
from pagekiln.convert import browser, pool

pytestmark = pytest.mark.slow

VICTIMS = {"browser": "--remote-debugging-pipe", "page": "--type=renderer", "driver": "run-driver"}


class Rig:
    def __init__(self, kiln):
        self.kiln = kiln
        self._others = set(descendants())

    def print(self, html, **options):
        return Printed(self.kiln.render(Template(html, "raw"), None, Options(**options)).content).text

    def processes(self, *words):
        roots = set(psutil.Process().children()) - self._others
        return running([p for root in roots for p in (root, *root.children(recursive=True))], *words)

    def signal(self, victim, number=signal.SIGKILL):
        found = self.processes(VICTIMS[victim])
        if victim == "browser":
            found = set(found) - set(self.processes("--type="))
        assert found
        for process in found:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)


@pytest.fixture
def rig(site):
    settings = Settings(concurrency=1, allow_hosts=[site.host], max_pages=10, browser_memory_mb=600)
    with Kiln(settings) as kiln:
        rig = Rig(kiln)
        yield rig
        started = rig.processes()
    eventually(lambda: not running(started))


def test_nothing_starts_before_it_is_needed(rig):
    assert not rig.processes()
    rig.print("a")
    assert not rig.processes("pagekiln.render.worker")


@pytest.mark.parametrize("victim", VICTIMS)
def test_a_death_between_documents_goes_unnoticed(rig, victim):
    rig.print("a")
    rig.signal(victim)
    assert rig.print("b") == "b"


@pytest.mark.parametrize("victim", VICTIMS)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_a_crash_or_hang_during_a_document_is_retried(rig, site, monkeypatch, victim, number):
    monkeypatch.setattr(browser, "HANG_SECONDS", 2)
    url = site.add("/a.png", png(RED), delay=0.5)
    with ThreadPoolExecutor() as threads:
        result = threads.submit(rig.print, f"whole<img src={url}>")
        eventually(lambda: site.hits)
        rig.signal(victim, number)
        assert result.result() == "whole"
    assert site.hits["/a.png"] == 2


def test_a_crash_is_retried_three_times_and_no_more(rig, site, fails):
    url = site.add("/a.png", png(RED), delay=5)
    with ThreadPoolExecutor() as threads:
        result = threads.submit(rig.print, f"<img src={url}>")
        for tries in (1, 2, 3, 4):
            eventually(lambda tries=tries: site.hits["/a.png"] == tries)
            rig.signal("page")
        fails("browser_crashed", result.result)
    assert site.hits["/a.png"] == 4
    assert rig.print("next") == "next"


def test_a_script_that_never_returns_fails_once(rig, site, fails):
    url = site.add("/a.js", b"for (;;);")
    assert "timeout of 2 s" in fails("page_timeout", rig.print, f"<script src={url}></script>", timeout=2)
    assert site.hits["/a.js"] == 1
    assert rig.print("next") == "next"


def test_a_page_that_eats_memory(rig, fails):
    html = "<script>for (const all = []; all.length < 200;) all.push(new Uint8Array(1e7).fill(1)); for (;;);</script>"
    assert "600 MB" in fails("page_memory", rig.print, html)
    assert rig.print("next") == "next"


def test_the_page_limit(rig, fails):
    assert rig.print(BR.join("0123456789")) == " ".join("0123456789")
    assert "10 pages" in fails("too_many_pages", rig.print, "<div style='height:3000000px'>a</div>")


def test_a_browser_is_recycled(rig, monkeypatch):
    monkeypatch.setattr(browser, "_DOCUMENTS_PER_BROWSER", 2)
    seen = []
    for text in "abc":
        assert rig.print(text) == text
        seen.append(set(rig.processes("--type=renderer")))
    assert seen[0] & seen[1]
    assert not seen[1] & seen[2]


def test_a_worker_that_is_killed_is_replaced(rig):
    template = Template("{{a}}", "handlebars")
    rig.kiln.render(template, {"a": 1})
    (worker,) = rig.processes("pagekiln.render.worker")
    worker.kill()
    assert Printed(rig.kiln.render(template, {"a": 2}).content).text == "2"


def test_a_missing_browser_is_explained(fails):
    with Kiln(Settings(chromium="/nowhere/chromium")) as kiln:
        assert "PAGEKILN_CHROMIUM" in fails("browser_missing", kiln.render, Template("a", "raw"))


def test_long_documents_leave_a_browser_to_short_ones(site, monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 1)
    slow = Template(f"<img src={site.add('/a.png', png(RED), delay=3)}>" + "<i></i>" * 6000, "raw")
    with Kiln(Settings(concurrency=2, allow_hosts=[site.host])) as kiln, ThreadPoolExecutor(2) as threads:
        long = [threads.submit(kiln.render, slow) for _ in range(2)]
        eventually(lambda: site.hits["/a.png"])
        assert Rig(kiln).print("short") == "short"
        assert site.hits["/a.png"] == 1 or any(each.done() for each in long)
        assert [each.result().pages for each in long] == [1, 1]
