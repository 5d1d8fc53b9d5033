import io
import re

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BR, RED, png

from pagekiln.convert.paged.css import rewrite_sheet

PAGE_OF = "a::after{content:' p' target-counter(attr(href),page)}"


@pytest.mark.parametrize("linked", [False, True])
def test_a_reference_has_the_true_page(either, linked):
    style = "<link rel=stylesheet href=a.css>" if linked else f"<style>{PAGE_OF}</style>"
    rows = "".join(f"<tr><td>row{n}x" for n in range(200))
    html = f"{style}<a href=#end>See</a><table><thead><tr><th>Head</thead>{rows}</table><h2 id=end>End</h2>"
    pdf = either(html, {"a.css": ("\ufeff" + PAGE_OF).encode()})
    assert pdf.pages[0].startswith(f"See p{len(pdf.pages)} ")
    assert re.findall(r"row\d+x", pdf.text) == [f"row{n}x" for n in range(200)]
    assert all("Head" in page for page in pdf.pages)
    with pikepdf.open(io.BytesIO(pdf.content)) as opened:
        assert opened.Root.Dests[opened.pages[0].Annots[0].Dest][0] == opened.pages[-1].obj


def test_a_stylesheet_from_another_host_counts_too(either, site):
    url = site.add("/paged.css", PAGE_OF.encode(), Content_Type="text/css")
    assert either(f"<link rel=stylesheet href={url}><a href=#b>a</a>{BR}<p id=b>b").pages == ["a p2", "b"]


def test_numbers_stay_true_when_they_move_the_layout(printed):
    style = "<style>a{display:block}a::after{content:' ' target-counter(attr(href),page,upper-roman) ' is the page';font-size:60px}</style>"
    links = "".join(f"<a href=#s{n} style='width:380px'>to{n}</a>" for n in range(30))
    pdf = printed(
        style + links + "".join(f"<h2 id=s{n} style=break-before:page>S{n}E</h2>" for n in range(30))
    )
    tens, ones = ["", "X", "XX", "XXX", "XL"], ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
    text = " ".join(pdf.pages)
    for n in range(30):
        page = pdf.pages.index(f"S{n}E") + 1
        assert re.findall(r"[IVXL]+(?= is)", text)[n] == tens[page // 10] + ones[page % 10]


def test_contents_with_leaders(either):
    style = """<style>body{margin:0;counter-reset:chapter}h2{break-before:page;counter-increment:chapter}
    h2::before{content:counter(chapter,upper-alpha) ") "}
    nav a::before{content:target-counter(attr(href url),chapter) ". " target-text(attr(href))}
    nav a::after{content:leader(dotted) "p" target-counter(attr(href),page)}</style>"""
    long = "A heading that goes on " * 6
    html = f"{style}<nav><p><a href='#é 1'></a><p><a href=#b></a></nav><h2 id='é 1'>Say \"hi\" \\ &lt;b></h2><h2 id=b>{long}</h2>"
    pdf = either(html)
    assert re.fullmatch(r'1\. Say "hi" \\ <b>( ?\.){40,} ?p2', pdf.lines[0])
    assert re.fullmatch(r"[A-Za-z ]+on( ?\.){20,} ?p3", pdf.lines[2])
    assert pdf.box("p2")[2] == pytest.approx(pdf.box("p3")[2], abs=0.5) == pytest.approx(552.8, abs=1.5)
    assert pdf.box("Say")[2] + 4 > pdf.box("&quot;hi&quot;")[0]


def test_a_leader_between_two_elements(printed):
    pdf = printed("<style>b::after{content:leader('-')}</style><p><b>Soup of the day</b><i>4.50</i>")
    assert re.fullmatch(r"Soup of the day ?-{40,} ?4\.50", pdf.lines[0])


def test_the_cascade_decides(printed):
    style = f"<style>{PAGE_OF} .plain::after{{content:none}} @media screen{{a::after{{content:'no'}}}} p{{&>u::after{{content:target-text(url(#b),before)}}}} #b::before{{content:'Fig ' counter(f,lower-roman);counter-increment:f 4}}</style>"
    html = f"{style}<a href=#b>one</a> <a class=plain href=#gone>two</a> <a href=https://example.com>three</a><p><u></u>{BR}<p id=b>"
    assert printed(html).pages == ["one p2 two three Fig iv", "Fig iv"]


def test_a_reference_to_nothing_is_named(printed, fails):
    assert "#gone" in fails("missing_asset", printed, f"<style>{PAGE_OF}</style><a href=#gone>x</a>")


def test_each_page_names_its_section(either):
    style = """<style>h2{string-set:section counter(n) ". " content(),code attr(data-code);counter-increment:n}body{counter-reset:n}
    @page{@top-left{content:string(section)}@top-right{content:"[" string(code,last) "|" string(code,start) "|" string(code,first-except) "]"}
    @bottom-center{content:counter(page) " of " counter(pages)}}</style>"""
    html = f"{style}intro{BR}text<h2 data-code=a>One</h2><h2 data-code=b>Two</h2>{BR}more{BR}<h2 data-code=c>Three</h2>"
    lines = either(html).lines
    assert [line for line in lines if "[" in line] == [
        "[||]",
        "1. One [b||]",
        "2. Two [b|b|b]",
        "3. Three [c|c|]",
    ]
    assert [line for line in lines if " of " in line] == [f"{n} of 4" for n in (1, 2, 3, 4)]


def test_margin_boxes_stand_where_chromium_puts_them(printed):
    names = [
        f"{edge}-{place}"
        for edge in ("top", "bottom")
        for place in ("left-corner", "left", "center", "right", "right-corner")
    ]
    names += [f"{edge}-{place}" for edge in ("left", "right") for place in ("top", "middle", "bottom")]
    boxes = "".join(f"@{name}{{content:'b{n}x' EXTRA;padding:2mm}}" for n, name in enumerate(names))
    html = f"<style>@page{{margin:20mm 25mm;font:8pt sans-serif;{boxes}}}</style>x"
    native, ours = printed(html.replace("EXTRA", "")), printed(html.replace("EXTRA", "string(none)"))
    for n in range(len(names)):
        assert ours.box(f"b{n}x") == pytest.approx(native.box(f"b{n}x"), abs=1.5), names[n]
    assert sorted(ours.text.split()) == sorted(native.text.split())


def test_margin_boxes_follow_the_pages_name_and_side(printed):
    style = """<style>h1{string-set:t content()}@page{@top-center{content:string(t)}}@page:left{@top-center{content:"left " string(t)}}
    @page:first{@top-center{content:none}}@page notes{@top-center{content:"notes " counter(page,lower-roman)}}</style>"""
    pdf = printed(f"{style}<h1>T</h1>{BR}<p>b{BR}<p>c</p><div style=page:notes>d{BR}e</div><p>f")
    assert pdf.pages == ["T", "left T b", "T c", "notes iv d", "notes v e", "left T f"]


def test_running_elements(either):
    style = """<style>main .head{position:running(head);font-size:20px}.n::after{content:counter(page) "/" counter(pages)}
    section{break-before:page}@page{margin:25mm;@top-center{content:element(head)}@bottom-right{content:element(foot)}}</style>"""
    html = f"""{style}<div style="position: running(foot)">p<span class=n></span></div><main>
    <section><div class=head>First<img src=a.png></div>a{BR}b</section><section><div class=head>Second</div><p>c</section></main>"""
    pdf = either(html, {"a.png": png(RED)})
    assert pdf.pages == ["First a p1/3", "First b p2/3", "Second c p3/3"]
    assert [pdf.count(RED, page) > 1000 for page in (1, 2, 3)] == [True, True, False]
    assert pdf.box("Second")[3] - pdf.box("Second")[1] > 15


def test_a_running_element_belongs_to_the_text_after_it(printed):
    style = (
        "<style>.r{position:running(h)}.r.stay{position:static}@page{@top-center{content:element(h)}}</style>"
    )
    letters = BR.join(f"<div class=r>To {name}</div>Dear {name}" for name in "ABC")
    assert printed(f"{style}{letters}<div class='r stay'>End</div>").pages == [
        "To A Dear A",
        "To B Dear B",
        "To C Dear C End",
    ]


def test_list_numbers_and_the_count_of_pages(printed):
    style = "<style>a::after{content:target-counters(attr(href),list-item,'.') ' on ' target-counter(attr(href),page) ' of ' counter(pages)}</style>"
    assert (
        printed(f"{style}<a href=#x></a>{BR}<ol start=3><li>a<li><ol><li>b<li id=x>c</ol></ol>").pages[0]
        == "4.2 on 2 of 2"
    )


def test_a_header_can_show_a_string(printed):
    style = "<style>h2{string-set:s content();break-before:page}.s::before{content:'In ' string(s)}</style>"
    assert printed(f"{style}<h2>A</h2><h2>B</h2>", header="<span class=s></span>").pages == [
        "In A A",
        "In B B",
    ]


def test_text_that_looks_like_css_stays_text(printed):
    text = "a{content: target-counter(x); string-set: y}"
    assert (
        printed(f"<style>{PAGE_OF} i::after{{content:'leader(.)'}}</style>{text}<i></i>").text
        == text + "leader(.)"
    )


@given(st.lists(st.sampled_from([*"ab{};:/() ", "content:", "string-set:", "leader("])).map("".join))
def test_strings_and_comments_are_never_rewritten(text):
    css = f'a{{content:"{text}"}}/* {text} */'
    assert rewrite_sheet(css) == css


def test_bookmarks_match_their_headings(either):
    long = "A heading that is long enough to wrap on to a second and then a third line of the page"
    html = f"<h1 style=width:300px>{long}</h1><h3>In<b>ner</b><br>part</h3><h2 hidden>No</h2><h2 style='bookmark-level:none'>No</h2>{BR}<h1 id=x>Two</h1><h2 id=x>Twin</h2>"
    with pikepdf.open(io.BytesIO(either(html, outline=True).content)) as pdf:
        tree = [(top.title, [inner.title for inner in top.children]) for top in pdf.open_outline().root]
        assert tree == [(long, ["Inner part"]), ("Two", ["Twin"])]
        assert [top.destination[0] for top in pdf.open_outline().root] == [page.obj for page in pdf.pages]


STARTS = ["", "<b hidden>gone</b>", "<i></i>", "<!-- note --> ", "<p style='display:none'>gone</p>"]
TARGETS = ["%s", "<p>%s</p>", "<span style='display:contents'>%s</span>", "<b>%s</b>"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_without_a_box_is_on_the_page_of_its_first_words(printed, target):
    chapters = "".join(
        f"{BR}<div id=t{n} style='display:contents'>{start}{target % f'Start{n}'}{BR}<p>more</p></div>"
        for n, start in enumerate(STARTS)
    )
    links = "".join(f"<a href=#t{n}></a> " for n in range(len(STARTS)))
    pages = printed(
        f"<style>a::after{{content:target-counter(attr(href),page)}}</style>{links}{chapters}"
    ).pages
    assert [pages[int(number) - 1] for number in pages[0].split()] == [
        f"Start{n}" for n in range(len(STARTS))
    ]
