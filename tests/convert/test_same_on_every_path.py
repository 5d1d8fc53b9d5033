"""A document's PDF is the same bytes in a warm shared tab, a cold one, and a tab of its own."""

import base64
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import BLUE, INTER, LORA, RED, ROOT, Printed, png

from pagekiln import Options, Template, load_data, load_template
from pagekiln.convert import heads, printing
from pagekiln.convert.markup import can_share_tab
from pagekiln.convert.tab import Tab


def data_url(kind, content):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


NESTED_SVG = f"<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><image href='{data_url('image/png', png(RED))}'/></svg>"
ASSETS = {
    "red.png": png(RED),
    "blue.png": png(BLUE),
    "lora.woff2": LORA,
    "inter.woff2": INTER,
    "nested.svg": NESTED_SVG.encode(),
    "sprite.svg": b"<svg xmlns='http://www.w3.org/2000/svg'><circle id='c' r='9' cx='9' cy='9' fill='red'/></svg>",
    "print.css": b"@font-face{font-family:P;src:url(inter.woff2)} p{font-family:P;background:url(blue.png)}",
    "frame.html": b"<p>framed",
}
BOX = "<div style='width:60px;height:60px;%s'></div>"
SHARED = {
    "plain": "<h1>Title</h1><p>text <a href='https://example.com'>link</a>",
    "quirks mode": "<table><tr><td>a</table><p style='width:100'>b c d e f g h i j k l m n o p q",
    "image": "<img src=red.png><img loading=lazy src=blue.png>",
    "css image": BOX % "background:url(red.png)",
    "list, border and mask images": "<ul style='list-style:url(red.png)'><li>a</ul>"
    + BOX % "border:9px solid;border-image:url(blue.png) 9"
    + BOX % "background:green;mask:url(nested.svg)",
    "generated image": "<style>p::before{content:url(blue.png)}</style><p>a",
    "inline images": BOX % f"background:url({data_url('image/png', png(BLUE))})"
    + BOX % f"background:url({data_url('image/svg+xml', NESTED_SVG.encode())})",
    "svg": BOX % "background:url(nested.svg)" + "<svg><use href='sprite.svg#c'/></svg>",
    "web font": "<style>@font-face{font-family:L;src:url(lora.woff2)}</style><p style='font-family:L'>fifty",
    "inline font": f"<style>@font-face{{font-family:L;src:url({data_url('font/woff2', LORA)})}}</style><p style='font-family:L'>a",
    "print-only font": "<link rel=stylesheet media=print href=print.css><p>printed",
    "margin box": "<style>@font-face{font-family:M;src:url(lora.woff2)}"
    "@page{background:url(blue.png) no-repeat;@top-center{content:'top';font-family:M}}</style>a",
    "media queries": "<style>@media screen{p{color:red}} @media print{p{color:blue}} @media (max-width:500px){p{opacity:0}}"
    "@media (min-width:600px){p{background:url(red.png)}} @media (min-device-width:900px){p{font-size:30px}}"
    "@media (scripting:enabled){p{font-style:italic}}</style><p>a",
    "viewport units": BOX % "width:50vw;height:20vh;background:red"
    + "<p style='position:fixed;bottom:0'>fixed",
    "container query": "<style>@container (min-width:300px){p{background:url(blue.png)}}</style>"
    "<div style='container-type:inline-size'><p>a</p></div>",
    "noscript and forms": "<noscript>no</noscript><input value=a><select><option>b</select><details open>c</details>",
    "content-visibility": "<div style='height:3000px'></div><p style='content-visibility:auto'>far</p>",
    "unused keyframes": "<style>@keyframes a{to{opacity:0}}</style>a",
    "animation": "<style>@keyframes a{from{opacity:0}} p{animation:a 9s}</style><p>a",
    "viewport": "<meta charset=utf-8><meta name=viewport content='width=200'>a",
    "dark scheme in CSS": "<style>:root{color-scheme:dark}</style>a",
    "language": "<html lang=zh><meta http-equiv=content-type content='text/html;charset=gbk'>骨直",
    "no language": "骨直 <q>a</q>",
    "named elements": "<img name=fonts src=red.png><form name=open></form><p id=page>a<p id=kept>b",
    "long table": "<table><thead><tr><th>head</thead>" + "<tr><td>row" * 200,
}
OWN = {
    "event handler": "<img src=red.png onload=\"this.after('loaded')\">",
    "upper-case handler": "<body\nONLOAD = \"document.body.append('loaded')\">",
    "frame": "<iframe src=frame.html></iframe>",
    "object": "<object data=nested.svg></object>",
    "picture": "<picture><source media='(min-width:600px)' srcset=blue.png><img src=red.png></picture>",
    "link colour": "<body link=red><a href='https://example.com'>a</a>",
    "style set": "<style title=one>p{color:red}</style><p>a",
    "other style set": "<style title=two>p{color:blue}</style><p>a",
    "dark scheme": "<meta name=color-scheme content=dark>a",
    "policy": "<meta http-equiv=content-language content=ko>骨直",
}


def timeless(pdf):
    return re.sub(rb"\(D:\d+[^)]*\)|/ID \[[^]]*\]", b"", pdf.content)


@pytest.fixture(scope="module")
def assert_same(kiln):
    def check(template, data=None):
        results = [kiln.render(template, data) for _ in range(3)]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Tab, "suits", lambda *_: False)
            results.append(kiln.render(template, data))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(printing, "can_share_tab", lambda _: False)
            reference = kiln.render(template, data)
        assert [timeless(pdf) == timeless(reference) for pdf in results] == [True] * 4
        return Printed(reference.content)

    return check


@pytest.mark.parametrize("name", [*OWN, *SHARED])
def test_documents(assert_same, name):
    html = ("" if name == "quirks mode" else "<!doctype html>") + (SHARED | OWN)[name]
    assert can_share_tab(html) == (name in SHARED)
    assert (
        len(assert_same(Template(html, "raw", assets=ASSETS)).picture().getcolors(2**24)) > 1
        or name == "content-visibility"
    )


@pytest.mark.parametrize(
    "folder", sorted(file.parent for file in ROOT.glob("examples/*/data.*")), ids=lambda folder: folder.name
)
def test_examples(assert_same, folder):
    template = min(file for file in folder.iterdir() if file.suffix in (".j2", ".hbs"))
    (data,) = folder.glob("data.*")
    assert "2027" in assert_same(load_template(template), load_data(data)).text


@settings(max_examples=12)
@given(st.lists(st.sampled_from(list(SHARED.values())), min_size=2, max_size=5))
def test_mixtures(assert_same, pieces):
    assert assert_same(Template("<!doctype html>" + "".join(pieces), "raw", assets=ASSETS)).pages


STATIONERY = io.BytesIO()
Image.new("RGB", (595, 842), "yellow").save(STATIONERY, "PDF")
HEADS = [
    "<!doctype html><title>%s</title><body>",
    "<!doctype html><title>%s</title><style>title{string-set:t content()} @page{@top-left{content:string(t)}}"
    "a::after{content:target-counter(attr(href),page)} h1{position:running(h)}</style><body>",
    "<!doctype html><title>%s</title><style>body{page:wide} @page wide{size:A5 landscape!important}"
    "@media (min-width:600px){ol{counter-reset:page 5}}</style><body>",
    "<html lang=de><head><!-- %% --><meta charset=utf-8><title>%s</title></head>\n<BODY class='a>b'>\n",
    "<!doctype html><title>%s</title><link rel=stylesheet href=print.css><style>"
    "@page{size:A5;@top-center{content:counter(page)}} body>:last-child{color:red} body:has(b){margin:9mm}"
    "p{counter-increment:n} p::before{content:counter(n) open-quote} :empty{border:1px solid}</style><div></div>",
]
BODIES = [
    *(html for html in SHARED.values() if heads.split("<body>" + html)),
    *("<b><p>misnested</b> tags", "<table>fostered<td>cell", "<td>stray cell</p></br>", "<pre>\n\r\na</pre>"),
    *(
        "</body></html>\n after <!-- the end -->",
        "<noscript><p>a</noscript>",
        "<p dir=auto>שלום",
        "<ol><li>a",
    ),
    *("<select><option>a<option selected>b</select><textarea>\nc</textarea>", "<title>second</title>"),
    *("<img src=nested.svg>", f"<img src={data_url('image/svg+xml', NESTED_SVG.encode())}>", "<template>a"),
    "<a href=#far>link</a><p id=far style='break-before:page'>far",
]
OPTIONS = [
    {},
    {
        "footer": "<style>b{color:red}</style><b class=pageNumber></b><p data-page=last style='height:30mm'>end"
    },
    {"header": "<img src=red.png><span class=title></span>", "paper": "A6"},
    {"outline": True, "tagged": False, "margin": "5mm"},
    {"stationery": STATIONERY.getvalue()},
]
DOCUMENT = st.tuples(
    st.sampled_from(OPTIONS),
    st.sampled_from(["", "A &amp; B", "&lt;b> €"]),
    st.lists(st.sampled_from(BODIES), max_size=4).map("".join),
)


@settings(max_examples=40)
@given(st.sampled_from(HEADS), st.lists(DOCUMENT, min_size=3, max_size=4))
def test_a_tab_that_keeps_its_head_prints_the_same(kiln, head, documents):
    jobs = [
        (Template(head % title + body, "raw", assets=ASSETS), None, Options(**options))
        for options, title, body in documents
    ]
    with pytest.MonkeyPatch.context() as patch:
        calls, real = [], Tab.call
        patch.setattr(Tab, "call", lambda *args, **more: calls.append(args[1]) or real(*args, **more))
        kept = [timeless(kiln.render(*job)) for job in [jobs[0], *jobs]]
        assert "refill" in calls
        patch.setattr(heads, "split", lambda _: None)
        assert kept[1:] == [timeless(kiln.render(*job)) for job in jobs]


@pytest.mark.parametrize(
    "html",
    [
        "<style>a{}</style ><p>a</p><style></style><body>",
        "<!--><p>a</p>--><body>",
        "<title>a</title>text<body>",
        "<body>a<body class=b>",
        "<body><link rel=stylesheet href=a.css>",
        "<noscript></noscript><p>a",
    ],
)
def test_a_document_whose_body_is_in_doubt_is_written_whole(html):
    assert heads.split(html) is None


@pytest.mark.parametrize("head", [HEADS[0], HEADS[1].replace("title{", "a{")], ids=["footer", "paged CSS"])
def test_paged_layout_leaves_the_head_fit_to_keep(kiln, monkeypatch, head):
    job = Template(head % "a" + "<h1>a</h1><a href=#b id=b>b</a>", "raw"), None, Options(footer="<b>end</b>")
    kiln.render(*job)
    calls, real = [], Tab.call
    monkeypatch.setattr(Tab, "call", lambda *args, **more: calls.append(args[1]) or real(*args, **more))
    assert "end" in Printed(kiln.render(*job).content).text
    assert "write" not in calls


def test_a_kept_head_follows_the_templates_folder_and_forgets_paged_layout(kiln):
    html = "<style>p{height:40px;background:url(a.png)}</style><p></p>"
    assets = {"x/a.png": png(RED), "y/a.png": png(BLUE)}
    for folder, colour, footer in [
        ("x", RED, None),
        ("y", BLUE, None),
        ("y", BLUE, "foot"),
        ("y", BLUE, None),
    ]:
        template = Template(html, "raw", assets=assets, name=f"{folder}/t.html")
        pdf = Printed(kiln.render(template, None, Options(footer=footer)).content)
        assert (pdf.count(colour) > 1000, pdf.text) == (True, footer or "")


def test_a_warm_tab_prints_a_document_with_fonts_and_images_once(kiln, monkeypatch):
    template = Template(SHARED["web font"] + SHARED["css image"] + SHARED["image"], "raw", assets=ASSETS)
    kiln.render(template)
    prints = []
    real = Tab.print
    monkeypatch.setattr(Tab, "print", lambda *args: prints.append(1) or real(*args))
    for _ in range(60):
        kiln.render(template)
    assert len(prints) == 60
