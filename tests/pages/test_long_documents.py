"""Parts are made small here, so that a short document has many seams."""

import io
import random

import pikepdf
import pypdfium2
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import ImageChops
from support import BR, LORA, RED, Printed, png

from pagekiln import Kiln, Settings, Template
from pagekiln.convert.parts import cutting

WORDS = [
    "a",
    "oak",
    "hinge",
    "WWW",
    "illicit",
    "bracket",
    "1,111.11",
    "cross-cut",
    "Ünïcödé",
    "unquestionably",
]
STYLES = [
    "table{border-collapse:collapse}td,th{border:1px solid #888;padding:3px}",
    "table{width:100%}",
    "table{border:4px solid blue;border-spacing:5px;margin:20px 0}",
    "tbody tr:nth-child(even){background:#fdd}tr:nth-child(5n+2) td{border-bottom:2px solid green}tr:last-child td{color:red}",
    "tr{break-inside:avoid}td{padding:6px}",
    "body{counter-reset:n}tbody tr{counter-increment:n}tbody td:first-child::before{content:counter(n) '. '}",
    "h2{counter-increment:c;counter-reset:r}tbody tr{counter-increment:r}td:last-child::after{content:' ' counter(c) '.' counter(r)}",
    "@page{@top-left{content:counter(page) '/' counter(pages)}}",
    "@page:first{margin-top:70mm}",
    "@page:left{margin-bottom:40mm}",
    "main{margin:30px;padding:20px;border:3px solid;background:#eef}",
    "@font-face{font-family:L;src:url(l.woff2)}td:nth-child(2){font-family:L;text-transform:uppercase}",
    "tr:has(b)~tr td:first-child{color:blue}",
    "body{direction:rtl}",
    "a::after{content:' p' target-counter(attr(href),page)}",
    "h2{string-set:s content()}@page{@top-left{content:string(s)}}",
    ".fixed{position:fixed;top:0;right:0}",
]  # fmt: skip


def table(chance, rows, most_words, name=""):
    def row(n):
        words = " ".join(chance.choices(WORDS, k=chance.randint(1, most_words)))
        extra = chance.choices(
            ["", "<br><small>note on it</small>", " <b>bold</b>", "<img src=a.png width=9>"], [20, 2, 1, 1]
        )[0]
        return f"<tr id={name}r{n}><td>{n}<td>{words}{extra}<td align=right>{chance.randint(0, 10 ** chance.randint(1, 7)):,}"

    foot = chance.choice(["", "<tfoot><tr><td colspan=3>Foot</tfoot>"])
    return f"<table><caption>List</caption><thead><tr><th>No<th>Words<th>Sum</thead>{foot}<tbody>{''.join(map(row, range(rows)))}</table>"


def document(seed, styles, sections):
    chance = random.Random(seed)
    body = ""
    for number, rows in enumerate(sections):
        pause = chance.choice([BR, "<hr style=break-before:page>", ""]) if number else ""
        body += f"{pause}<section><h2>Part {number}</h2>Loose text{table(chance, rows, chance.choice([2, 6, 30]), f's{number}')}<p><a href=#top>Up</a></section>"
    last = f"#s{len(sections) - 1}r{sections[-1] // 2}"
    return f"<style>{''.join(styles)}</style><div class=fixed>Stamp</div><main><h1 id=top>Title</h1><a href={last}>Down</a>{body}End</main>"


def facts(pdf):
    """Each page as a picture, and where its links and the bookmarks lead."""
    with pypdfium2.PdfDocument(pdf.content) as opened:
        pictures = [page.render(scale=0.6).to_pil() for page in opened]
    with pikepdf.open(io.BytesIO(pdf.content)) as opened:
        links = [
            [pikepdf.Page(opened.Root.Dests[link.Dest][0]).index for link in page.get("/Annots", ())]
            for page in opened.pages
        ]
        marks = [
            (mark.title, pikepdf.Page(mark.destination[0]).index)
            for top in opened.open_outline().root
            for mark in top.children
        ]
    return pictures, links, marks


@pytest.fixture(scope="module")
def compare(printed):
    def both(html, cut=True, **options):
        assets, joined, join = {"l.woff2": LORA, "a.png": png(RED)}, [], cutting.join
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cutting, "PART_WEIGHT", 10**9)
            whole = printed(html, assets, **options)
            patch.setattr(cutting, "PART_WEIGHT", 500)
            patch.setattr(cutting, "join", lambda parts: joined.append(len(parts)) or join(parts))
            parts = printed(html, assets, **options)
        assert words(parts) == words(whole)
        (ours, *our_links), (theirs, *their_links) = facts(parts), facts(whole)
        assert our_links == their_links
        assert [number for number, picture in enumerate(ours) if not alike(picture, theirs[number])] == []
        assert cut is None or (max(joined, default=0) > 1) == cut
        return joined

    return both


def words(pdf):
    return [sorted(page.split()) for page in pdf.layout.split("\f")]


def alike(one, other):
    # Rounding differs with a page's place in the file, by a fraction of a pixel.
    return (
        one.size == other.size
        and max(high for _, high in ImageChops.difference(one, other).getextrema()) < 100
    )


# Shrinking a failure would take minutes.
@settings(max_examples=15, phases=[Phase.generate])
@given(
    st.integers(0, 10**6),
    st.sets(st.sampled_from(STYLES), max_size=7),
    st.lists(st.integers(1, 120), max_size=3),
    st.booleans(),
)
def test_cut_and_whole_are_the_same_page_by_page(compare, seed, styles, sections, footer):
    styles = [style for style in STYLES if style in styles]
    html = document(seed, styles, [*sections[:1], 300, *sections[1:]])
    compare(
        html,
        outline=True,
        footer="<span class=pageNumber></span>/<span class=totalPages></span>" if footer else None,
    )


def test_carried_totals_go_through_the_seams(compare):
    rows = "".join(f"<tr><td>row {n}<td data-amount={n}.5>{n}.5" for n in range(400))
    head, foot = (
        "<thead><tr data-brought-forward><td>Brought<td data-total></thead>",
        "<tfoot><tr data-carried-forward><td>Carried<td data-total></tfoot>",
    )
    compare(f"<style>tr:nth-child(3n){{background:pink}}</style><table>{head}<tbody>{rows}{foot}</table>")


def test_a_table_that_is_too_wide_shrinks_alike(compare):
    compare("<style>td{white-space:nowrap}</style>" + table(random.Random(1), 500, 16))


def test_page_ranges(compare):
    compare(table(random.Random(1), 400, 3), page_ranges="2,7-", footer="<span class=pageNumber></span>")


def sections(count, each=""):
    return "".join(
        f"<section style=break-before:page><h2>S{n}</h2>{each}{'<p>text <b>x</b></p>' * 40}</section>"
        for n in range(count)
    )


def test_a_watermark_and_a_page_counter_reach_every_part(compare):
    style = "body::before{content:'COPY';position:fixed;top:40%;left:50%}@page{counter-increment:sheet 2;@top-left{content:counter(sheet)}}"
    compare(f"<style>{style}</style>{sections(12)}")


@pytest.mark.parametrize(
    ("html", "options"),
    [
        (sections(12), {"tagged": True}),
        (sections(12) + "<script></script>", {}),
        (f"<div style=columns:2>{table(random.Random(1), 300, 2)}</div>", {}),
        (f"<ol>{'<li style=break-before:page>' + '<b>x</b> ' * 150}</li>" * 8, {}),
        (sections(12) + "<p style='position:absolute;top:0'>late", {}),
        ("<body style='background:linear-gradient(red,blue)'>" + sections(12), {}),
        ("<div style='float:right;width:20px;height:2250mm;background:red'></div>" + sections(12), {}),
        ("<table>" + "<tr><td rowspan=2>a<td>b<tr><td>c" * 200 + "</table>", {}),
        ("<style>h1::after{content:'COPY';position:fixed;top:40%}</style><h1>T</h1>" + sections(12), {}),
        ("<style>html,body{height:100%}body{border:3px solid}</style>" + sections(12), {}),
    ],
    ids=[
        "tagged",
        "scripted",
        "columns",
        "list",
        "placed",
        "gradient",
        "float",
        "rowspan",
        "fixed",
        "framed",
    ],
)
def test_what_cannot_be_cut_is_printed_whole(compare, html, options):
    compare(html, cut=False, **options)


def test_free_browsers_share_the_stretches(printed, monkeypatch):
    html = (
        "<style>@page{@top-left{content:counter(page)}}body{counter-reset:s}h2::after{counter-increment:s;content:' is ' counter(s)}</style>"
        + sections(100)
    )
    tabs, stretch = set(), cutting.print_stretch
    monkeypatch.setattr(cutting, "PART_WEIGHT", 10**9)
    whole = printed(html)
    monkeypatch.setattr(cutting, "PART_WEIGHT", 100)
    monkeypatch.setattr(
        cutting, "print_stretch", lambda press, *rest: tabs.add(press.tab) or stretch(press, *rest)
    )
    with Kiln(Settings(concurrency=2)) as kiln:
        assert Printed(kiln.render(Template("<!doctype html>" + html, "raw")).content).pages == whole.pages
    assert len(tabs) == 2


def test_what_cannot_fit_says_why_and_harms_nobody(fails):
    html = "<table>" + "<tr><td>x" * 20_000
    with Kiln(Settings(concurrency=1, browser_memory_mb=512)) as kiln:
        assert "it is tagged" in fails(
            "page_memory", kiln.render, Template(html, "raw"), None, {"tagged": True}
        )
        assert Printed(kiln.render(Template(html, "raw")).content).text.count("x") == 20_000


def sibling_selector(chance):
    compounds = ["tr", "tr.a", "tr:not(.a)", "*", "section", "h2", "tr:nth-child(3n)", "tr:nth-of-type(2n)"]
    compounds += [
        "tr:first-child",
        "tr:last-child",
        "tr:nth-last-child(2n)",
        "section:last-of-type",
        "section:nth-child(2n)",
    ]
    chain = chance.choices(compounds[:4] + compounds, k=chance.randint(2, 4))
    return chain[0] + "".join(chance.choice("+++~") + each for each in chain[1:])


@pytest.mark.parametrize("seed", [*range(6), 14, 17, 19, 33, 34, 41])
def test_sibling_selectors_match_as_in_the_whole(compare, seed):
    chance = random.Random(seed)
    looks = ["color:red", "background:#9cf", "font-weight:bold", "padding-top:9px"]
    css = "".join(f"{(selector := sibling_selector(chance))},{selector}>td{{{look}}}" for look in looks)
    sections = (
        "<section style='break-before:page'><h2>Part</h2><table>"
        + "".join(
            f"<tr class={chance.choice('ab')}><td>{n}<td>row" for n in range(chance.choice([30, 120, 400]))
        )
        + "</table></section>"
        for _ in range(4)
    )
    compare(f"<style>{css}</style>{''.join(sections)}", cut=None)
