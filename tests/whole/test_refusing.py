"""Text that is still cut, covered or off the paper fails the document. What was hidden on purpose never does."""

import pytest
from support import BR, RED, numbered, png

from pagekiln.convert.tab import Tab

SHEET = f"<div class=sheet style='height:297mm;overflow:hidden'>{numbered(60)}</div>"
OVER = "<div style='position:relative'><p>Amount due</p>%s</div>"
LOST = {
    "a sheet": (SHEET, 'div.sheet cuts off "w1033"'),
    "whole lines": ("<div id=a style='height:40px;line-height:20px;overflow:hidden'>one<br>two<br>three</div>", '"three"'),
    "half a line": ("<div style='height:28px;line-height:20px;overflow:clip'>one<br>two</div>", '"two"'),
    "the end of a line": ("<div style='width:60px;overflow:hidden;white-space:nowrap'>Total 1,234,567</div>", '"1,234,567"'),
    "a cell": ("<table style='table-layout:fixed;width:40px'><td style='overflow:hidden'>1234567890</table>", "td cuts off"),
    "columns": (f"<div style='overflow:hidden'><table><tr>{numbered(20, '<td>%s')}</table></div>", "cuts off"),
    "containment": (f"<div style='contain:strict;height:50px'>{numbered(4)}</div>", '"w1001"'),
    "a clip path": (f"<div style='clip-path:inset(0 0 50% 0)'>{numbered(4)}</div>", '"w1002"'),
    "the top edge": ("<h1 style='position:absolute;top:-45px'>Title</h1>", "past the top edge"),
    "a fixed line": ("<p style='position:fixed;right:-40px;top:0'>Order 1234567</p>", "past the right edge"),
    "a box": (OVER % "<div class=lid style='position:absolute;inset:0;background:#fff'></div>", 'div.lid covers "Amount due"'),
    "a gradient": (OVER % "<div style='position:absolute;inset:0;background:linear-gradient(red,blue)'></div>", "covers"),
    "a picture": (OVER % "<img src=a.png style='position:absolute;top:-9px;left:50px'>", 'img covers "due"'),
    "a pseudo-element": ("<style>p{position:relative}p::after{content:'';position:absolute;inset:0;background:red}</style><p>Sum", "pseudo-element"),
    "the next card": (f"<div style='height:30px'>{numbered(3)}</div><div style='position:relative;height:99px;background:#eee'></div>", 'covers "w1001"'),
    "the next column": ("<div style='display:flex'><p style='width:50px;white-space:nowrap'>A long name here</p><p style='flex:1;background:#eee'></div>", "covers"),
    "its own ground": ("<div style='background:#fff'><p style='position:relative;z-index:-1'>Under</div>", '"Under"'),
    "a fixed box on a later page": (f"<div style='position:fixed;top:45%;width:300px;height:99px;background:#fc0'></div>a{BR}{numbered(25)}", "on page 2"),
    "a moved wrapper": (f"<div style='height:99px;overflow:hidden'><div style='scale:.95'>{numbered(9)}</div></div>", "cuts off"),
    "a placed row": ("<div style='position:relative;height:99px;overflow:hidden'>a<p style='position:absolute;top:120px'>Total</div>", '"Total"'),
    "a large name": ("<div style='position:relative;width:200px;height:99px;overflow:hidden'><b style='position:absolute;font-size:60px'>Montgomery</b></div>", "Montgomery"),
    "a field": ("<div style='height:30px;overflow:hidden'>a<br><br><br><input value=Paid></div>", '"Paid"'),
    "a box with a clipped ground": (OVER % "<div style='position:absolute;inset:0;background:#fff padding-box'></div>", "covers"),
    "bars that leave no room": (f"<style>div{{position:fixed;width:100%;height:390px;background:#fc0}}</style><div style='top:0'></div><div style='bottom:0'></div>{numbered(25)}", "is fixed"),
    "in a frame": (f'<iframe srcdoc="{SHEET}"></iframe>', "in a frame, div.sheet"),
}  # fmt: skip


@pytest.mark.parametrize(("html", "named"), LOST.values(), ids=LOST)
def test_what_would_be_lost_is_named(either, fails, html, named):
    assert named in fails("content_cut", either, html, {"a.png": png(RED)})


def test_a_sheet_of_just_the_pages_height_is_not_taken_for_the_window(either, fails):
    assert "min-height" in fails("content_cut", either, f"<body style='margin:0'>{SHEET}", margin="0")


def test_it_can_be_tolerated(either, fails):
    assert "tolerate" in fails("content_cut", either, SHEET)
    pdf = either(SHEET, tolerate=["content_cut"])
    assert ("w1032" in pdf.text, pdf.warnings[0].startswith("content_cut: div.sheet")) == (True, True)


SECRET = "secret " * 40
SCROLL = f"<div style='height:30px;width:99px;overflow:auto'>{SECRET}</div>"
ON_PURPOSE = {
    "display": f"<div style='display:none'>{SCROLL}</div>",
    "visibility": f"<div style='visibility:hidden'>{SCROLL}</div>",
    "opacity": f"<div style='opacity:0'>{SCROLL}</div>",
    "closed details": f"<details><summary>More</summary>{SECRET}{SCROLL}</details>",
    "no height": f"<div style='height:0;overflow:hidden'>{SECRET}{SCROLL}</div>",
    "a scroll box of no height": f"<div style='max-height:0;overflow:auto'>{SECRET}</div>",
    "one pixel": f"<span style='position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)'>{SECRET}</span>",
    "an empty clip path": f"<p style='clip-path:inset(50%)'>{SECRET}</p>",
    "far to the left": f"<div style='position:absolute;left:-9999px;width:99px'>{SECRET}{SCROLL}</div>",
    "a skip link": "<a href=#a style='position:absolute;top:-40px'>secret</a>",
    "an indent": "<h1 style='text-indent:-9999px;background:red'>secret</h1>",
    "an indent in a clip": "<h1 style='text-indent:100%;white-space:nowrap;overflow:hidden'>secret</h1>",
    "a closed drawer": f"<nav style='position:fixed;inset:0 auto 0 0;width:99px;translate:-100%;overflow:auto'>{SECRET * 9}</nav>",
    "slides": "<div style='overflow:hidden;display:flex'><p style='flex:0 0 100%'>one</p><p style='flex:0 0 100%'>secret</p></div>",
    "stacked slides": "<div style='display:grid'><p style='grid-area:1/1'>secret</p><p style='grid-area:1/1;background:#eee'>top</p></div>",
    "an ellipsis": f"<p style='width:99px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis'>The start of a long line, {SECRET}</p>",
    "a line clamp": f"<p style='display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1;overflow:hidden'>one<br>{SECRET}</p>",
    "a cropped picture": "<div style='width:20px;height:20px;overflow:hidden'><img src=a.png></div>",
    "a tight line": "<h1 style='line-height:.75;overflow:hidden'>Typography</h1><p style='height:12px;line-height:12px;overflow:hidden'>Ågy",
    "a translucent stamp": OVER % "<b style='position:absolute;inset:0;background:#f004'>PAID</b>",
    "a stamp with a clear ground": OVER % "<img src=clear.png style='position:absolute;top:-9px'>",
    "a watermark": "<div style='position:fixed;top:40%;left:-99px;font-size:220px;rotate:-30deg;color:#eee;z-index:-1'>SPECIMEN</div>",
    "a row of dots": f"<p style='overflow:hidden;white-space:nowrap'>Name {'.' * 400}</p>",
    "a rule through a word": OVER % "<div style='position:absolute;top:8px;width:100%;height:2px;background:red'></div>",
    "a corner ribbon": "<div style='position:relative;overflow:hidden;width:200px;height:99px'>Card title here<b style='position:absolute;right:-40px;top:15px;width:140px;text-align:center;rotate:45deg;background:#fc0'>New</b></div>",
    "a ground under the text": "<div style='position:relative'><div style='position:absolute;inset:0;background:#eee'></div><p style='position:relative'>Over</div>",
    "a note at the foot of the first page": f"<p style='position:absolute;bottom:0;margin:0;width:100%;height:99px;background:#eee'>Note</p>a{BR}{numbered(40)}",
    "a fade": f"<div style='height:40px;overflow:hidden;mask-image:linear-gradient(#000,transparent)'>one<br>two<br><br>{SECRET}</div>",
    "a label in two colours": "<div style='position:relative;width:99px'>Half done<div style='position:absolute;top:0;width:30px;overflow:hidden;white-space:nowrap;background:#fc0'>Half done</div></div>",
    "a portrait over initials": "<div style='position:relative;width:40px;height:40px;border:2px solid'>AB<img src=a.png style='position:absolute;inset:0'></div>",
    "a preheader": f"<div style='max-height:0;max-width:0;font-size:1px;overflow:hidden'>{SECRET}</div>",
}  # fmt: skip


@pytest.mark.parametrize("html", ON_PURPOSE.values(), ids=ON_PURPOSE)
def test_what_was_hidden_on_purpose_is_printed_as_chromium_would(either, monkeypatch, html):
    assets = {"a.png": png(RED), "clear.png": png((255, 0, 0, 0), mode="RGBA")}
    pdf = either(f"{html}<p>End", assets)
    assert "secret" not in "".join(word for page in pdf.seen for word in page) or "grid-area" in html
    monkeypatch.setattr("pagekiln.convert.whole.look.needs_look", lambda *_: False)
    untouched = either(f"{html}<p>End", assets)
    assert (pdf.pages, pdf.picture().tobytes()) == (untouched.pages, untouched.picture().tobytes())


def test_a_background_that_is_not_printed_is_white_and_covers_too(either, fails):
    assert "covers" in fails("content_cut", either, LOST["a gradient"][0], background=False)


def test_a_document_that_cannot_lose_anything_is_not_looked_at(either, monkeypatch):
    calls, real = [], Tab.call
    monkeypatch.setattr(Tab, "call", lambda *args, **more: calls.append(args[1]) or real(*args, **more))
    css = "header{display:flex;justify-content:space-between}th{background:#eee}img{height:9px}.unused{overflow:auto}"
    pdf = either(
        f"<style>{css}</style><header><h1>Invoice</h1><img src=a.png></header><table><th>Sum</table>",
        {"a.png": png(RED)},
    )
    assert (pdf.text, "makeWhole" in calls) == ("Invoice Sum", False)


def test_text_that_chromium_drops_at_a_page_break_is_noticed(either, fails, monkeypatch):
    from pagekiln.convert.whole import proof

    real = proof.read
    monkeypatch.setattr(
        proof, "read", lambda *args: (found := real(*args))._replace(text=found.text.replace("w1077", ""))
    )
    assert 'drops "w1077"' in fails("content_cut", either, f"<div style='float:right'>{numbered(90)}</div>")


@pytest.mark.parametrize(
    "html",
    [f"a{BR}" * 6000, "<div style='height:9000000px'>a</div>", "<p style='margin:99px'>a" * 60_000],
    ids=["breaks", "height", "lines"],
)
def test_a_document_far_over_the_page_limit_is_never_printed(printed, fails, monkeypatch, html):
    monkeypatch.setattr(Tab, "print", None)
    assert "5,000 pages" in fails("too_many_pages", printed, html, timeout=120)
