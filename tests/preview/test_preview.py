import io
import time

import pytest
from calling import fetch
from PIL import Image
from playwright.sync_api import expect
from serving import serving
from support import BLUE, GREEN, RED, WHITE, Printed, descendants, eventually, png, running

SHEETS = (
    "<link rel=stylesheet href=a.css>{% for n in range(pages) %}<div>{% include 'part' %}</div>{% endfor %}"
)
STYLE = "@page{margin:0} body{margin:0} div{height:296mm; break-after:page; background:%s}"
FILES = {
    "t.j2": SHEETS,
    "partials/part.j2": "Sheet {{ n + 1 }}",
    "a.css": STYLE % "red",
    "d.json": '{"pages": 3}',
}


def save_by_rename(file, text):
    file.rename(file.with_name("backup~"))
    file.with_name("new~").write_text(text)
    file.with_name("new~").rename(file)


def save_whole(file, text):
    """On a busy disk, a file that is written in place stays empty for long enough to be printed."""
    file.with_name("new~").write_text(text)
    file.with_name("new~").replace(file)


def shows(shown, colour):
    eventually(lambda: shown.colour() == colour)


def text_of(shown):
    return Printed(shown.get("document.pdf").body()).text


def test_each_kind_of_save_redraws_and_keeps_the_position(preview, tmp_path):
    shown = preview(FILES, "t.j2", "d.json", "-o", "out.pdf")
    page, facts = shown.page, shown.page.locator("#facts")
    shows(shown, RED)
    size = len(shown.get(page.get_attribute("#pdf", "href")).body())
    assert facts.inner_text().startswith(f"3 pages · {-(-size // 1000)} kB · ")
    assert facts.inner_text().endswith("s")
    page.mouse.wheel(0, 2400)
    eventually(lambda: page.evaluate("scrollY") == 2400)

    for name, colour in [("green", GREEN), ("blue", BLUE)]:
        save_by_rename(tmp_path / "a.css", STYLE % name)
        shows(shown, colour)
    (tmp_path / "d.json").write_text('{"pages": 4}')
    expect(facts).to_contain_text("4 pages")
    (tmp_path / "partials/part.j2").write_text("Leaf")
    eventually(lambda: text_of(shown) == "Leaf Leaf Leaf Leaf")
    assert page.evaluate("scrollY") == 2400

    (tmp_path / "t.j2").write_text("")
    expect(facts).to_contain_text("1 page ")
    (tmp_path / "t.j2").write_text(SHEETS)
    expect(facts).to_contain_text("4 pages")
    shows(shown, BLUE)
    assert page.evaluate("scrollY") == 2400
    assert Printed((tmp_path / "out.pdf").read_bytes()).text == "Leaf Leaf Leaf Leaf"
    assert "<div>Leaf</div>" in shown.get(page.get_attribute("#html", "href")).text()
    assert all(url.startswith(shown.url) for url in shown.requests)


def test_an_error_has_its_file_and_line_and_the_last_pages_stay(preview, tmp_path):
    files = FILES | {"foot.j2": "", "d.json": '{\n"pages": 3,,}'}
    shown = preview(files, "t.j2", "d.json", "--footer", "foot.j2")
    page = shown.page
    expect(page.locator("#place")).to_have_text("d.json, line 2")
    expect(page.locator("#pdf")).to_be_hidden()
    (tmp_path / "d.json").write_text(FILES["d.json"])
    shows(shown, RED)

    for name, line in [("t.j2", 2), ("partials/part.j2", 3), ("foot.j2", 4)]:
        save_whole(tmp_path / name, "\n" * (line - 1) + "<img src=x onerror=boom()>{{ a.b }}\nafter")
        expect(page.locator("#place")).to_have_text(f"{name}, line {line}")
        expect(page.locator("#message")).to_contain_text("'a' is undefined")
        expect(page.locator("#excerpt mark")).to_have_text(f"{line} <img src=x onerror=boom()>{{{{ a.b }}}}")
        assert (shown.colour(), page.locator(".page").count()) == (RED, 3)
        assert text_of(shown) == "Sheet 1 Sheet 2 Sheet 3"
        save_whole(tmp_path / name, files[name])
        expect(page.locator("#error")).to_be_hidden()

    (tmp_path / "t.j2").write_text("<img src=img/late.png style=width:100%>")
    expect(page.locator("#error")).to_contain_text("late.png")
    assert "img/late.png" in shown.get("document.html").text()
    (tmp_path / "img").mkdir()
    (tmp_path / "img/late.png").write_bytes(png(GREEN))
    shows(shown, GREEN)
    # The browser now keeps the image, and it must still be watched.
    (tmp_path / "t.j2").write_text("<img src=img/late.png style=width:100%>again")
    eventually(lambda: text_of(shown) == "again")
    (tmp_path / "img/late.png").write_bytes(png(BLUE))
    shows(shown, BLUE)


def test_a_long_document_is_drawn_only_where_it_is_looked_at(preview):
    shown = preview(FILES | {"d.json": '{"pages": 300}'}, "t.j2", "d.json")
    expect(shown.page.get_by_alt_text("Page 1", exact=True)).to_be_visible()
    shown.page.evaluate("scrollTo(0, 1e9)")
    expect(shown.page.get_by_alt_text("Page 300")).to_be_visible()
    assert shown.page.locator(".page").count() == 300
    assert shown.page.locator(".page img").count() <= 2
    assert len([url for url in shown.requests if "/pages/" in url]) <= 4
    assert [shown.get(f"pages/{number}/100.png").status for number in (0, 300, 301)] == [404, 200, 404]


@pytest.mark.slow
def test_the_last_save_wins_over_a_burst_and_over_a_print_that_never_ends(preview, tmp_path):
    shown = preview({"t.j2": "first"}, "t.j2", "--render-seconds", "900", "--timeout", "900")
    expect(shown.page.locator("#pdf")).to_be_visible()
    for number in range(100):
        save_by_rename(tmp_path / "t.j2", f"save {number:02}")
        time.sleep(0.005)
    eventually(lambda: text_of(shown) == "save 99")
    for number, endless in enumerate(["{{ 9 ** (9 ** 9) }}", "<script>for(;;);</script>"]):
        (tmp_path / "t.j2").write_text(endless)
        expect(shown.page.locator("#activity")).to_be_visible()
        (tmp_path / "t.j2").write_text(f"mended {number}")
        eventually(lambda: text_of(shown) == f"mended {number}", 60)  # noqa: B023

    children = descendants(shown.process.pid)
    shown.process.terminate()
    expect(shown.page.locator("#activity")).to_have_text("The preview has stopped")
    shown.process.wait()
    eventually(lambda: not running(children))


def test_no_other_site_can_read_it(preview, site):
    shown = preview({"t.html": "secret<script>document.title = 'ran'</script>"}, "t.html")
    page, url = shown.page, shown.url
    expect(page.locator("#pdf")).to_be_visible()
    base = url.rsplit("/", 2)[0]
    assert base.startswith("http://127.0.0.1:")
    assert {fetch(base + path).status for path in ("/", "/document.pdf", "/x/document.pdf")} == {404}
    assert {fetch(url + path).status for path in ("..%2fserver.py", "t.html", "gone.js")} == {404}
    assert page.goto(url.replace("127.0.0.1", "rebound.test") + "document.html").status == 403
    page.goto(url + "document.html")
    assert (page.title(), page.inner_text("body")[:14]) == ("", "secret<script>")

    # Even a site that has learnt the address gets nothing.
    page.goto(site.add("/other", b"<body>", Content_Type="text/html"))
    attempts = """url => Promise.allSettled([
        fetch(url + "document.html"),
        Object.assign(new Image(), {src: url + "pages/1/100.png"}).decode(),
        new Promise((onmessage, onerror) =>
            Object.assign(new WebSocket(url.replace("http", "ws") + "states"), {onmessage, onerror})),
    ]).then(all => all.map(each => each.status))"""
    assert page.evaluate(attempts, url) == ["rejected"] * 3
    page.set_content(f"<iframe src={url}></iframe>")
    assert page.frames[1].locator("#facts").count() == 0
    page.goto(url)
    assert page.evaluate(attempts, url) == ["fulfilled"] * 3


@pytest.mark.slow
def test_it_shows_what_the_flags_of_render_make(preview, authority):
    place = "<a href=pagekiln:signature style='display:block; width:120mm; height:60mm'></a><img src=gone.png alt=''>"
    flags = ["--paper", "A5", "--landscape", "--password", "p", "--tolerate", "missing_asset"]
    shown = preview({"t.html": place}, "t.html", *flags, "--sign", authority.p12(), "--signature-visible")
    expect(shown.page.locator("#warnings")).to_contain_text("gone.png")
    box = shown.page.locator(".page").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(210 / 148, abs=0.01)
    assert b"/ByteRange" in shown.get("document.pdf").body()
    picture = Image.open(io.BytesIO(shown.get("pages/1/840.png").body())).convert("RGB")
    assert {colour for _, colour in picture.crop((70, 70, 530, 290)).getcolors(2**24)} > {WHITE}


@pytest.mark.slow
def test_a_server_can_print_it(preview, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PAGEKILN_API_KEY", "secret")
    with serving(tmp_path_factory.mktemp("server")) as server:
        shown = preview(FILES, "t.j2", "d.json", "--server", server.url, "-o", "out.pdf")
        shows(shown, RED)
        (tmp_path / "a.css").write_text(STYLE % "blue")
        shows(shown, BLUE)
        assert not running(descendants(shown.process.pid), "--type=renderer")
