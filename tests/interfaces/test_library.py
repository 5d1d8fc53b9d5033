import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import RED, ROOT, Printed, descendants, png, running

from pagekiln import Kiln, Options, Settings, Template, load_data, load_template, render_pdf

HELLO = Template("Hello {{name}}", "handlebars")


def test_one_call_makes_the_example_and_leaves_nothing_running():
    before = set(descendants())
    folder = ROOT / "examples/invoice"
    pdf = render_pdf(folder / "invoice.html.j2", load_data(folder / "data.json"))
    assert pdf.pages == 1
    for expected in ("INV-2027-0042", "€5,772.50", "€1,327.68", "€7,100.18"):
        assert expected in Printed(pdf.content).text
    assert not running(set(descendants()) - before, "run-driver")


def test_threads_share_a_kiln():
    names = [f"n{number}" for number in range(24)]
    with Kiln(Settings(concurrency=2)) as kiln, ThreadPoolExecutor(6) as threads:
        pdfs = list(threads.map(lambda name: kiln.render(HELLO, {"name": name}), names))
    assert [Printed(pdf.content).text for pdf in pdfs] == [f"Hello {name}" for name in names]


def test_inside_a_running_event_loop(kiln):
    async def scenario():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(kiln.render_async(Template("<script>for(;;);</script>", "raw")), 0.7)
        awaited = await asyncio.gather(*(kiln.render_async(HELLO, {"name": name}) for name in "ab"))
        return [*awaited, kiln.render(HELLO, {"name": "c"})]

    assert [Printed(pdf.content).text for pdf in asyncio.run(scenario())] == ["Hello a", "Hello b", "Hello c"]


def test_header_and_footer_are_templates(kiln):
    pdf = kiln.render(HELLO, {"name": "<i>"}, Options(header="To {{name}}", footer="{{#if name}}End{{/if}}"))
    assert Printed(pdf.content).text == "To <i> Hello <i> End"


def test_files_come_from_the_root_and_nowhere_else(kiln, tmp_path, fails):
    root = tmp_path / "root"
    (root / "a b#").mkdir(parents=True)
    for file in (root / "logo.png", tmp_path / "outside.png", root / ".hidden.png", root / "signer.pem"):
        file.write_bytes(png(RED))
    (root / "link.png").symlink_to(tmp_path / "outside.png")
    (root / "terms.j2").write_text("Größe", "utf-16")
    (tmp_path / "secret.j2").write_text("secret")
    file = root / "a b#/t.j2"

    def render(source, root=root):
        file.write_text(source)
        return Printed(kiln.render(load_template(file, root=root)).content)

    pdf = render("<img src=../logo.png>{% include 'terms' %}")
    assert (pdf.text, pdf.count(RED) >= 1600) == ("Größe", True)
    fails("missing_asset", render, "<img src=../logo.png>", root=None)
    for src in (
        "../../outside.png",
        "..%2f..%2foutside.png",
        "/link.png",
        "/.hidden.png",
        "/signer.pem",
        "%00",
    ):
        fails("missing_asset", render, f"<img src='{src}'>")
    for name in ("../../secret.j2", "x/../../secret.j2", tmp_path / "secret.j2"):
        fails("template_error", render, f"{{% include '{name}' %}}")


def test_an_edited_asset_is_seen_at_once(kiln, tmp_path):
    (tmp_path / "t.html").write_text("<link rel=stylesheet href=a.css><p>")
    template = load_template(tmp_path / "t.html")
    for word in ("one", "two"):
        (tmp_path / "a.css").write_text(f"p::after{{content:'{word}'}}")
        assert Printed(kiln.render(template).content).text == word


@pytest.mark.slow
def test_a_script_that_forks_and_never_closes_still_ends_quietly():
    script = """
import os, pagekiln
kiln, template = pagekiln.Kiln(), pagekiln.Template("{{ 1 }}", "jinja2")
kiln.render(template)
if child := os.fork():
    os.waitpid(child, 0)
print(kiln.render(template).pages)
"""
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True, timeout=90
    )
    assert (done.stdout, done.stderr, done.returncode) == ("1\n1\n", "", 0)
