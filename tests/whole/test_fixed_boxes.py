"""Fixed bars get their room on every page, and page numbers outside the margins are true."""

import io

import pikepdf
import pytest
from support import BR, numbered

LINES = numbered(100, "<div>%s</div>")
BAR = "<div style='position:fixed;%s:0;left:0;right:0;height:60px;background:#fc0'>%s</div>"
TOP, BOTTOM = BAR % ("top", "Head"), BAR % ("bottom", "Foot")
BODIES = {
    "padded to match": f"<body style='padding-top:60px'>{TOP}{LINES}",
    "not padded": TOP + LINES,
    "with a shape": TOP.replace("top:0", "top:0;clip-path:polygon(0 0,100% 0,100% 80%,0 100%)") + LINES,
    "drawn": f"<div style='position:fixed;top:0'>Head<br><svg width=400 height=60><rect width=400 height=60 fill=orange /></svg></div>{LINES}",
    "at both edges": f"<body style='padding:60px 0'>{TOP}{BOTTOM}{LINES}",
    "as high as the window": f"<style>html,body{{height:100%}}</style>{TOP}{LINES}",
    "over a table": f"{TOP}<table><thead><tr><th>w2000</thead>{numbered(100, '<tr><td>%s')}</table>",
    "over a placed pane": f"{TOP}<main style='position:absolute;top:60px'>{LINES}</main>",
    "over an offset one": f"{TOP}<main style='position:relative;top:60px'>{numbered(160, '<div>%s</div>')}</main>",
    "over a pane that scrolls": f"{TOP}{BOTTOM}<main style='position:fixed;inset:60px 0;overflow:auto'>{LINES}</main>",
    "on a page that is shrunk": f"{TOP}<table width=900><td align=right>w2000</table>{numbered(200, '<div>%s</div>')}",
}  # fmt: skip


@pytest.mark.parametrize("html", BODIES.values(), ids=BODIES)
def test_a_bar_has_room_on_every_page(either, missing, html):
    pdf = either(html)
    assert missing(pdf, html) == []
    assert len(pdf.pages) > 1
    assert all("Head" in page for page in pdf.seen)
    assert b"pagekiln:bar" not in pdf.content


def test_the_first_page_stays_as_it_was(either):
    short = either(f"<body style='padding-top:60px'>{TOP}<div>w1000</div>")
    assert either(BODIES["padded to match"]).box("w1000") == pytest.approx(short.box("w1000"), abs=0.1)


def test_room_that_the_author_has_made_is_not_made_again(either):
    table = f"<table><thead><tr><td style='height:70px'></thead><tr><td>{LINES}</table>"
    assert either(TOP + table).box("w1099") == either(table).box("w1099")


def test_a_footer_without_a_ground_is_not_printed_over_text(either):
    pdf = either(f"<div style='position:fixed;bottom:12px'>Foot</div>{LINES}")
    last_on_first = [word for word in pdf.pages[0].split() if word != "Foot"][-1]
    assert pdf.box(last_on_first)[3] <= pdf.box("Foot")[1] + 1


@pytest.mark.parametrize(
    "options", [{"footer": "end"}, {"tagged": True}, {"page_ranges": "2"}, {"scale": 0.8}]
)
def test_with_other_options(either, missing, options):
    html = BODIES["padded to match"]
    pdf = either(html, **options)
    assert missing(pdf, pdf.text if "page_ranges" in options else html) == []
    with pikepdf.open(io.BytesIO(pdf.content)) as opened:
        assert not any(page.get("/Annots") for page in opened.pages)
    assert "Link" not in pdf.structure


@pytest.mark.parametrize("counting", ["", "counter-increment:page;"])
def test_a_fixed_footer_shows_its_pages_number(either, counting):
    css = f"footer{{position:fixed;bottom:0}} footer::after{{{counting}content:counter(page) '/' counter(pages)}}"
    pdf = either(f"<style>{css}</style><footer>Page </footer>{BR.join('abc')}")
    assert pdf.pages == ["a Page 1/3", "b Page 2/3", "c Page 3/3"]


def test_a_fixed_box_without_a_place_shows_it_too(either):
    css = "footer{position:fixed} footer::after{content:counter(page)}"
    pdf = either(f"<style>{css}</style>{BR.join('abc')}<footer></footer>")
    assert [sorted(page.split()) for page in pdf.pages] == [["1", "a"], ["2", "b"], ["3", "c"]]


@pytest.mark.parametrize(
    "css", ["", "b::after{counter-increment:page}", "body{counter-reset:page}p{counter-increment:page}"]
)
def test_a_number_in_the_flow_is_its_pages(either, css):
    html = f"<style>b::after{{content:counter(page) '/' counter(pages)}}{css}</style>"
    assert either(html + BR.join(["<p><b></b></p>"] * 3)).pages == ["1/3", "2/3", "3/3"]


def test_a_header_that_is_placed_in_the_pages_margin_is_printed_there(either):
    pdf = either(
        f"<style>@page{{margin:100px}}</style><p style='position:fixed;top:-60px;margin:0'>Head</p>a{BR}b"
    )
    assert (pdf.pages, pdf.box("Head")[1]) == (["Head a", "Head b"], pytest.approx(30, abs=2))


def test_a_fixed_box_that_is_put_away_shows_on_no_page(either):
    assert either(f"<a href=#a style='position:fixed;top:-40px'>Skip</a>a{BR}b").pages == ["a", "b"]


@pytest.mark.parametrize(
    ("css", "named"),
    [
        ("th::after{content:counter(page)}", "repeated head"),
        ("@page{@top-left{content:target-counter(url(#t),page)}}", "margin box"),
        ("h1{position:running(h)}table::before{content:element(h)}", "element()"),
    ],
)
def test_print_css_that_cannot_be_honoured_is_refused(either, fails, css, named):
    table = f"<h1>Title</h1><table id=t><thead><tr><th>Page</thead>{numbered(90, '<tr><td>%s')}</table>"
    assert named in fails("invalid_request", either, f"<style>{css}</style>{table}")


@pytest.mark.parametrize("content", ["element(f)", "'" + numbered(6, "%s\\A ") + "';white-space:pre"])
def test_a_margin_grows_for_its_boxes(either, missing, content):
    css = f"@page{{margin:12mm;@bottom-center{{content:{content}}}}} footer{{position:running(f)}}"
    pdf = either(
        f"<style>{css}</style><footer>{numbered(6, '%s<br>')}</footer>{numbered(90, '<div>%s</div>', 2000)}"
    )
    assert all({f"w{1000 + n}" for n in range(6)} <= set(page) for page in pdf.seen)
    last_on_first = max(word for word in pdf.pages[0].split())
    assert pdf.box(last_on_first)[3] <= pdf.box("w1000")[1]
