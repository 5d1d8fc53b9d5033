"""Sharp charts, text that copies out, small files, and a path that the text does not choose."""

import io
import random
import socket

import pikepdf
import pypdf
import pytest
from PIL import Image, ImageChops, ImageFilter
from support import CHART_JS, LORA

from pagekiln import Kiln, Settings, Template
from pagekiln.convert.finish import shadows
from pagekiln.convert.markup import can_share_tab


def test_a_chart_has_two_pixels_for_each_of_the_pages(printed):
    chart = """<script src=chart.js></script><div style='width:480px'><canvas id=c></canvas></div><script>
        new Chart(c, {type: "bar", data: {labels: ["a"], datasets: [{data: [3]}]}})</script>"""
    with pikepdf.open(io.BytesIO(printed(chart, {"chart.js": CHART_JS}).content)) as opened:
        (image,) = opened.pages[0].Resources.XObject.values()
        assert image.Width / 5 >= 192


@pytest.mark.parametrize(
    ("language", "text"), [("ja", "日付 金額 長門"), ("zh", "日期 金额 车马"), ("en", "office")]
)
def test_text_copies_out_without_actual_text(either, language, text):
    pdf = either(f"<html lang={language}><p style='opacity:.9;font-family:Noto Serif'>{text}")
    assert "".join(pypdf.PdfReader(io.BytesIO(pdf.content)).pages[0].extract_text().split()) == text.replace(
        " ", ""
    )


@pytest.mark.parametrize("height", ["20px", "calc(20px + sibling-index() * 0.37px)"])
def test_shadows_take_little_room_and_look_the_same(printed, monkeypatch, height):
    html = (
        f"<style>div{{margin:20px;height:{height};box-shadow:0 2px 12px #0004}}</style>"
        + "<div>Card</div>" * 100
    )
    pdf = printed(html)
    monkeypatch.setattr(shadows, "shrink", lambda _: 0)
    untouched = printed(html)
    assert len(pdf.content) < (100_000 if height == "20px" else len(untouched.content) / 3)
    assert (
        max(high for _, high in ImageChops.difference(pdf.picture(), untouched.picture()).getextrema()) <= 6
    )


@pytest.mark.parametrize("effect", ["grayscale(1)", "sepia(1)", "brightness(1.2)"])
def test_a_filtered_photo_stays_small(printed, effect):
    noise = Image.frombytes("RGB", (900, 600), random.Random(1).randbytes(900 * 600 * 3))
    base = noise.crop((0, 0, 30, 20)).resize((900, 600), Image.Resampling.BICUBIC)
    Image.blend(base, noise.filter(ImageFilter.GaussianBlur(0.8)), 0.3).save(
        file := io.BytesIO(), "JPEG", quality=85
    )
    pdf = printed(f"<img src=a.jpg style='width:600px;filter:{effect}'>", {"a.jpg": file.getvalue()})
    assert len(pdf.content) < 2.5 * file.tell()


@pytest.mark.parametrize(
    "html",
    [
        "<td>Autofocus lens",
        "<td>online = yes",
        "<td class=a>see link = srcset",
        "<img alt='autofocus' title=\"a online=1\">",
    ],
)
def test_text_does_not_choose_the_path(html):
    assert can_share_tab(html)


@pytest.mark.parametrize(
    "html",
    [
        "<a title='>' onclick=a()>",
        "<a b='c'onclick=a()>",
        "<svg/onload=a()>",
        "<a <b=c onclick = a()>",
        "<input\nautofocus>",
        "<!-- <a b=' --><a onclick=a()>'",
    ],
)
def test_an_attribute_does(html):
    assert not can_share_tab(html)


def test_files_on_plain_http_at_a_host_name(site, monkeypatch):
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **more: real("127.0.0.1", *rest, **more))
    host = f"assets.test:{site.server_port}"
    site.add("/a.css", b"@font-face{font-family:L;src:url(l.woff2)}p{font-family:L}")
    site.add("/l.woff2", LORA)
    site.add("/a.js", b"document.body.append('ran')")
    html = f"<link rel=stylesheet href=http://{host}/a.css><p>text</p>"
    with Kiln(Settings(concurrency=1, allow_hosts=[host], public_fetch=False)) as kiln:
        assert b"Lora" in kiln.render(Template(html, "raw")).content
        scripted = kiln.render(Template(f"{html}<script src=http://{host}/a.js></script>", "raw"))
    assert "ran" in pypdf.PdfReader(io.BytesIO(scripted.content)).pages[0].extract_text()
