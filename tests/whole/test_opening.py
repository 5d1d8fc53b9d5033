"""What a reader could reach by scrolling is on the paper."""

import pytest
from support import BLUE, BR, RED, numbered

LONG, FORTY = numbered(120), numbered(40)
COLUMNS = f"<table><tr>{numbered(16, '<td style=padding:9px>%s-cell')}</table>"
LINES = numbered(8, "%s\n")
APP = ".app{display:flex;height:100vh} main{overflow-y:auto}"
SCROLLING = {
    "an app as high as the window": f"<style>{APP}</style><div class=app><nav>w2000</nav><main>{LONG}</main></div>",
    "a body that scrolls": f"<style>html,body{{height:100%;overflow-x:hidden}}</style>{LONG}",
    "a box": f"<div style='max-height:200px;overflow:auto'>{FORTY}</div><p>w2000",
    "boxes in boxes": f"<div style='height:99px;overflow:auto'><div style='height:50px;overflow:auto'>{FORTY}</div>w2000</div>w2001",
    "a responsive table": f"<div style='overflow-x:auto'>{COLUMNS}</div>",
    "a right-to-left one": f"<div dir=rtl style='overflow-x:auto'>{COLUMNS}</div>",
    "a long line": f"<pre style='overflow:auto'>{numbered(34, '%s ')}</pre>",
    "a row of cards": f"<div style='display:flex;overflow:auto'>{numbered(30, '<div style=min-width:200px>%s</div>')}</div>",
    "a text area": f"<textarea rows=2>{LINES}</textarea><p>w2000",
    "a text area of pages": f"<textarea>{numbered(200, '%s\n')}</textarea>",
    "a field": f"<input value='{numbered(12, '%s ')}'>",
    "a drop-down": "<select style='width:50px'><option>w1000 w1001 w1002</select>",
    "a list": f"<select size=2>{numbered(9, '<option>%s')}</select>",
    "a window that hides the rest": f"<div style='height:calc(100dvh - 60px);overflow:hidden'>{LONG}</div>",
    "a chain of percentages": f"<style>html,body,div{{height:100%;overflow:hidden}}</style><div><div>{LONG}</div></div>",
    "a grid of panes": f"<div style='display:grid;grid-template-rows:40px 300px 40px'><b>w2000</b><main style='overflow:auto'>{LONG}</main><b style='background:#fc0'>w2001</b></div>",
    "placed panes": f"<style>body>*{{position:absolute;left:0;right:0}}</style><main style='top:40px;bottom:40px;overflow:auto'>{LONG}</main><footer style='bottom:0;height:40px;background:#fc0'>w2000</footer>",
    "a pane that escapes a clip": f"<div style='width:50px;height:9px;overflow:hidden'><div style='position:absolute;inset:90px;overflow:auto'>{LONG}</div></div>",
    "a fixed app": f"<div style='position:fixed;inset:0;overflow:auto;background:#fff'>{LONG}</div>",
    "a fixed menu": f"<nav style='position:fixed;top:0;bottom:0;width:99px;overflow:auto'>{LONG}</nav><main style='margin-left:120px'><p style='clear:both'>w2000</main>",
    "a centred page": f"<div style='height:100vh;display:flex;align-items:center'><div>{LONG}</div></div>",
    "a chat that starts at its end": f"<div style='display:flex;flex-direction:column-reverse;height:99px;overflow:auto'>{FORTY}</div>",
    "a sticky total": f"<div>{numbered(120, '<div>%s</div>')}<div style='position:sticky;bottom:0;height:70px;background:#fc0'>w2000</div></div>",
    "a table centred by flex": f"<div style='display:flex;justify-content:center'>{COLUMNS}</div>",
    "a margin past the left edge": "<p style='margin-left:-30px'>w1000 w1001</p><p style='text-align:right'>w1002",
    "a width that follows the page's": "<p style='margin-left:90px;width:100%;text-align:right'>w1000",
    "a wide table on a page without a scroll bar": f"<style>html,body{{overflow-x:hidden}}</style>{COLUMNS}",
    "a box that a page break makes too low": "<div style='height:900px'></div><div style='height:190px;overflow:hidden'>w1000<div style='break-inside:avoid;height:160px;align-content:end'>w1001</div></div>",
}  # fmt: skip


@pytest.mark.parametrize("html", SCROLLING.values(), ids=SCROLLING)
def test_all_of_it_is_seen(either, missing, html):
    assert missing(either(html), html) == []


SCROLL = "max-height:99px;overflow:auto"
ARRIVALS = {
    "linked": "<link rel=stylesheet href=a.css>",
    "imported": "<style>@import 'a.css';</style>",
    "nested in a layer": f"<style>@layer x{{body{{& div{{{SCROLL}}}}}}}</style>",
    "scoped": f"<style>@scope (body){{div{{{SCROLL}}}}}</style>",
    "by variables": "<style>:root{--o:auto;--h:99px}div{overflow:var(--o);block-size:var(--h)}</style>",
    "by an odd selector": f"<style>[title='.a,(']:not(.b),#box:not(.c, .d),.e\\:f{{{SCROLL}}}</style>",
    "by an escaped class": f"<style>.md\\:h-\\[9\\.5\\] div{{{SCROLL}}}</style><body class='a md:h-[9.5]'>",
    "by a class that starts with a digit": f"<style>.\\32xl div{{{SCROLL}}}</style><body class='2xl'>",
    "important": "<style>div{max-height:99px!important;overflow:auto!important;transition:all 9s}</style>",
    "set by a script": f"<script>onload = () => box.style.cssText = '{SCROLL}'</script>",
    "adopted": f"<script>const s = new CSSStyleSheet(); s.replaceSync('div{{{SCROLL}}}'); document.adoptedStyleSheets.push(s)</script>",
    "inserted": f"<style id=s></style><script>s.sheet.insertRule('div{{{SCROLL}}}')</script>",
}  # fmt: skip


@pytest.mark.parametrize("css", ARRIVALS.values(), ids=ARRIVALS)
def test_however_the_css_arrives(printed, missing, css):
    pdf = printed(f"{css}<div id=box>{FORTY}</div>", {"a.css": f"div{{{SCROLL}}}".encode()})
    assert missing(pdf, FORTY) == []


def test_css_from_another_site(either, missing, site):
    site.add("/inner.css", f"div{{{SCROLL}}}".encode())
    link = f"<link rel=stylesheet href={site.add('/outer.css', b'@import url(inner.css);')}>"
    assert missing(either(f"{link}<div>{FORTY}</div>"), FORTY) == []


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_shadow_roots(printed, missing, mode):
    inside = f'<div style="{SCROLL}">{FORTY}<slot></slot></div>'
    declared = f"<div><template shadowrootmode={mode}>{inside}</template>w2000</div>"
    attached = (
        f"<div id=d>w2000</div><script>d.attachShadow({{mode: '{mode}'}}).innerHTML = '{inside}'</script>"
    )
    assert [missing(printed(html), html) for html in (declared, attached)] == [[], []]


def test_frames_of_any_origin(printed, missing, site):
    inner = numbered(12)
    held = f"<style>html,body{{height:100%;overflow:hidden}}</style>{inner}"
    for frame in [
        f"srcdoc='{inner}'",
        f"sandbox srcdoc='{held}'",
        f"src={site.add('/f.html', inner.encode(), Content_Type='text/html')}",
        "src=outer.html",
        "src=wide.html width=600",
    ]:
        assets = {"outer.html": f"<iframe srcdoc='{inner}'></iframe>".encode(), "wide.html": COLUMNS.encode()}
        assert missing(printed(f"<iframe height=60 {frame}></iframe><p>w2000", assets), inner + "w2000") == []


@pytest.mark.parametrize("wide", ["", COLUMNS.replace("w1", "w2")], ids=["narrow", "wide"])
def test_a_frame_of_several_pages(printed, missing, wide):
    pdf = printed("<iframe width=600 src=f.html></iframe><p>w3000", {"f.html": (wide + LONG).encode()})
    assert missing(pdf, f"{wide}{LONG}w3000") == []
    assert "w1000" in pdf.pages[0]


def test_a_list_that_draws_only_the_rows_in_view(printed, missing):
    html = """<div id=list style='height:99px;overflow:auto'><div id=rows style='height:800px;line-height:20px'></div></div><script>
        (list.onscroll = () => rows.innerHTML = Array.from({length: list.clientHeight / 20}, (_, n) => `w${1000 + n}<br>`).join(''))()</script>"""
    assert missing(printed(html), FORTY) == []


@pytest.mark.parametrize(("margin", "query"), [("0", "max-width:700px"), ("30mm", "min-width:640px")])
def test_the_rules_that_the_paper_picks_count_whatever_its_margins(either, missing, margin, query):
    pdf = either(
        f"<style>@media ({query}){{div{{{SCROLL};color:#001}}}}</style><div>{FORTY}</div>", margin=margin
    )
    assert missing(pdf, FORTY) == []


@pytest.mark.parametrize("margin", range(12, 17))
def test_no_paper_is_as_high_as_the_window_that_hides_its_document(printed, margin):
    for tenths in range(0, 10, 2):
        assert printed(f"<div style='{SCROLL}'>a</div>", margin=f"{margin}.{tenths}mm").text == "a"
        assert printed("b", paper=f"210mm {295 + tenths / 4}mm").text == "b"


def test_the_rest_of_the_layout_stays(either):
    page = "<p>before</p><div style='display:flex;height:%s'><nav style='width:99px;height:100%%;background:red'>menu</nav><main style='overflow:auto;flex:1'>%s</main></div><p>after"
    short, opened = either(page % ("200px", "<p>w1000")), either(page % ("200px", numbered(12)))
    assert [opened.box(word) for word in ("before", "menu", "w1000")] == [
        short.box(word) for word in ("before", "menu", "w1000")
    ]
    assert opened.count(RED) >= short.count(RED)
    assert opened.box("after")[1] > opened.box("w1011")[3]


@pytest.mark.parametrize("position", ["absolute", "fixed"])
def test_a_pane_that_is_placed_below_makes_way(either, position):
    panes = f"<style>div{{position:{position};left:0;right:0;overflow:auto}}</style><div style='top:0;height:99px'>{numbered(9)}</div>"
    pdf = either(f"{panes}<div style='top:99px;bottom:0'><p>below</div>")
    assert pdf.box("below")[1] > pdf.box("w1008")[3]


def test_only_the_wide_table_shrinks(either):
    pdf = either(f"<p>plain</p><div style='overflow:auto'>{COLUMNS}</div>")
    assert pdf.box("plain") == either("<p>plain</p>").box("plain")


def test_a_scroll_box_too_narrow_to_read_is_refused(either, fails):
    assert "div#log" in fails(
        "page_too_wide", either, f"<div id=log style='width:150px;overflow:auto'>{COLUMNS}</div>"
    )


def test_paged_and_long_documents_are_opened_too(printed, missing, monkeypatch):
    from pagekiln.convert.parts import cutting

    joined, join = [], cutting.join
    monkeypatch.setattr(cutting, "PART_WEIGHT", 100)
    monkeypatch.setattr(cutting, "join", lambda parts: joined.append(len(parts)) or join(parts))
    html = BR.join(f"<div style='{SCROLL}'>{numbered(20, start=1000 + 20 * n)}</div>" for n in range(15))
    pdf = printed(html, footer="Page <span class=pageNumber></span>")
    assert (missing(pdf, html), joined[0] > 1, pdf.pages[-1][-7:]) == ([], True, "Page 15")


@pytest.mark.parametrize(
    "css",
    [
        "html,body{height:100%}",
        "body{min-height:100vh}",
        "body{height:100vh;padding:20px}",
        "main{min-height:100vh}",
    ],
)
def test_a_page_as_high_as_the_window_is_one_page(either, css):
    assert either(f"<style>{css}</style><main><h1>Title</h1></main>").pages == ["Title"]


def test_a_cover_as_high_as_the_window_keeps_its_page(either):
    assert either("<body style='margin:0'><div style='height:100vh'>Cover</div>Text").pages == [
        "Cover",
        "Text",
    ]


def test_a_chart_on_a_named_page_has_that_pages_width(printed):
    chart = """<style>@page wide{size:A4 landscape}body{margin:0}section{page:wide}</style>first
        <section id=s><canvas id=c height=50></canvas></section><script>
        c.width = s.clientWidth; const pen = c.getContext('2d'); pen.fillStyle = 'blue'; pen.fillRect(0, 0, 9999, 50)</script>"""
    assert printed(chart).count(BLUE, page=2) == pytest.approx(1009 * 50, rel=0.04)


def test_a_clip_on_a_wider_page_is_judged_at_that_width(either, missing):
    line = f"<section style='page:wide;overflow:hidden;white-space:nowrap'>{numbered(19, '%s ')}</section>"
    assert missing(either(f"<style>@page wide{{size:A4 landscape}}</style>first{line}"), line) == []
