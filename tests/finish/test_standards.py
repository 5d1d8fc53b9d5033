"""veraPDF judges each claim."""

import io
import itertools

import pikepdf
import pytest
from support import BR, CHART_JS, LORA, RED, ROOT, Printed, png
from vera import breaches

from pagekiln import Template, load_data

HEAD = "<!doctype html><html lang=en><title>T &amp; <c></title>"
LEVELS = ["2b", "2u", "2a", "3b", "3u", "3a"]
EXAMPLES = {
    "invoice/invoice.html.j2": "invoice/data.json",
    "packing-slip/slip.hbs": "packing-slip/data.yaml",
    "engines/invoice.gohtml": "engines/data.json",
}
INVOICE_XML = (ROOT / "examples/engines/factur-x.xml").read_text()
ASSETS = {"a.png": png(RED), "lora.woff2": LORA, "chart.js": CHART_JS}
AWKWARD = {
    "link and shaded table": "<a href=https://example.com/a>link</a><style>td{background:#eee}</style><table><tr><th>a<th>b<tr><td><td>1</table>",
    "inline": "<p><strong>a</strong> <em>b</em> <code>c</code> <sub>d</sub> <q>e</q> <abbr title=x>f</abbr> <ruby>漢<rt>kan</rt></ruby> <mark>g</mark> <del>h</del> <span lang=de>i</span>",
    "links": f"<a href=#b>on</a> <a href=other.html>dead</a> <a href=mailto:a@example.com><img alt=mail src=a.png></a>{BR}<p id=b>{'<a href=https://example.com>long link text </a>' * 30}",
    "odd links": "<a role=button href=https://example.com>pay</a><p aria-hidden=true><a href=https://example.com>h</a></p><svg role=img aria-label=s width=40 height=20><a href=https://example.com><text y=15>t</text></a></svg>" + f"<a href=#{'я' * 40}>x</a><p id={'я' * 40}>y",
    "hidden heading": "<h1 style=position:absolute;left:-9999px>a</h1><h2>b</h2><p lang=de_DE>ﬁle <span lang='x y'>c</span><div role=row><div role=cell>d</div></div>",
    "lists": "<ul><li>a<ul><li>b</ul>c<li><p>d</li><ul><li>e</ul><div>stray</div></ul><ol><li>1</ol><dl><dt>t<dd>d</dl><li>alone",
    "tables": "<table><caption>c</caption><thead><tr><th>a<th>b<th>c<tbody><tr><td>short<tr><td rowspan=9>r<td colspan=2>s<tr><td><td>z<tfoot><tr><td colspan=3>f</table>",
    "long table": "<table><thead><tr><th>a<th>b</thead>" + "<tr><td>1<td>2" * 120 + "</table>",
    "grid roles": "<div role=table><div role=row><div role=columnheader>a</div></div><div role=row><div role=cell>b</div></div></div><div style=display:table><div style=display:table-cell>c</div></div>",
    "effects": "<div style='box-shadow:2px 2px 5px #000;opacity:.5;mix-blend-mode:multiply;background:linear-gradient(red,blue)'>box <b>t</b></div><p style='text-shadow:1px 1px 2px red'>s<p style='filter:blur(1px)'>f",
    "pictures": "<figure><img alt=A src=a.png><figcaption>c</figcaption></figure><img alt='' src=a.png><svg role=img aria-label=S width=9 height=9><rect width=5 height=5 /></svg><svg width=90 height=30><title>t</title><text y=20>in</text></svg><hr>",
    "scripts": "<style>@font-face{font-family:L;src:url(lora.woff2)}</style><p style=font-family:L>fifty office<p>請求書 مرحبا हिन्दी ภาษาไทย 🧾👩‍💻",
    "margins": "<style>@page{@bottom-center{content:counter(page)}}</style><h1>a</h1><h2>b</h2><aside>c</aside><nav>d</nav><blockquote>e</blockquote><p style=position:fixed;top:0;right:0;opacity:.5>f" + f"</p>{BR}g",
    "fields": "<label>n <input value=v></label><input type=checkbox checked><button>b</button><select><option>o</select><details open><summary>s</summary>d</details>",
    "chart": "<script src=chart.js></script><canvas id=c role=img aria-label=Sales></canvas><script>new Chart(c,{type:'bar',data:{labels:['a'],datasets:[{data:[1]}]}})</script>",
}  # fmt: skip


def test_each_example_at_each_level_signed_and_unsigned(kiln, signer):
    files = {}
    for (template, data), level, key in itertools.product(EXAMPLES.items(), LEVELS, [None, signer]):
        options = {"pdfa": level, "pdfua": level[1] == "a", "strict": False}
        pdf = kiln.render(ROOT / "examples" / template, load_data(ROOT / "examples" / data), options, key)
        files[template, level, bool(key)] = pdf.content, [f"PDF/A-{level}", *["PDF/UA-1"] * options["pdfua"]]
    assert breaches(files) == {}


def test_awkward_documents_on_both_paths(kiln):
    files = {}
    for (name, body), script in itertools.product(AWKWARD.items(), ["", "<script></script>"]):
        options = {
            "pdfa": "2a",
            "pdfua": True,
            "outline": True,
            "footer": "<a href=https://example.com class=pageNumber></a>",
        }
        pdf = kiln.render(Template(HEAD + body + script, "raw", assets=ASSETS), None, options)
        files[name, script] = pdf.content, ["PDF/A-2a", "PDF/UA-1"]
    assert breaches(files) == {}


def test_everything_in_one_file(kiln, printed, signer):
    page = Template(HEAD + AWKWARD["link and shaded table"] + BR + "two", "raw")
    everything = {
        "pdfa": "3a",
        "pdfua": True,
        "facturx": INVOICE_XML,
        "attachments": [{"name": "größe.csv", "content": b"a;b"}],
        "stationery": printed("<h1>Letterhead</h1><p style=opacity:.5>fifty", tagged=True).content,
        "watermark": "Copy 写し",
        "metadata": {"author": "A <&> B", "subject": "s", "keywords": "k, l"},
        "signature": {"visible": True, "reason": "Approved"},
    }
    files = {
        "everything": (kiln.render(page, None, everything, signer).content, ["PDF/A-3a", "PDF/UA-1"]),
        "signed": (kiln.render(page, None, {"signature": {"visible": True}}, signer).content, ["PDF/A-2b"]),
        "attached": (
            kiln.render(page, None, {"attachments": everything["attachments"]}, signer).content,
            ["PDF/A-3b"],
        ),
        "e-invoice": (kiln.render(page, None, {"facturx": INVOICE_XML}).content, ["PDF/A-3b"]),
        "accessible": (kiln.render(page, None, {"pdfua": True}).content, ["PDF/UA-1"]),
        "one page of two": (
            kiln.render(page, None, {"pdfua": True, "page_ranges": "2"}).content,
            ["PDF/UA-1"],
        ),
    }
    assert breaches(files) == {}
    assert "Żaneta Čížková" in Printed(files["signed"][0]).text


def test_links_work_and_cells_stay_in_their_columns(either):
    table = "<table><tr><th>a<th>b<th>c<tr><td style=background:#eee><td><td>1</table>"
    pdf = either(HEAD + "<a href=https://example.com/a>link</a>" + table, pdfa="2a", pdfua=True)
    with pikepdf.open(io.BytesIO(pdf.content)) as opened:
        assert [link.A.URI for link in opened.pages[0].Annots] == ["https://example.com/a"]
    outline = pdf.structure
    assert [cell.strip() for cell in outline.split("TR")[2].split("TD")[1:]][2].endswith('"1"')
    assert outline.count("TD") == 3


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (HEAD + "<img src=a.png>", '<img src="a.png"> has no alt text'),
        (HEAD + "<canvas id=sales></canvas>x", '<canvas id="sales"> has no alt text'),
        (HEAD + "<h1>a</h1><h3>Totals</h3>", "<h3>Totals skips a level"),
        ("<html lang=en>x", "no title"),
        ("<title>t</title>x", "no language"),
        (
            HEAD + "<style>@font-face{font-family:L;src:url(lora.woff2)}</style>\U0010fffd",
            "no missing character",
        ),
    ],
)
def test_what_only_the_author_can_mend_is_named(either, fails, html, cause):
    assert cause in fails("not_conformant", either, html, ASSETS, pdfua=True, tolerate=["missing_glyph"])


def test_metadata_can_give_the_title_and_language(printed):
    pdf = printed("x", pdfua=True, metadata={"title": "Größe", "language": "de-AT"})
    with pikepdf.open(io.BytesIO(pdf.content)) as opened:
        assert (opened.Root.Lang, opened.open_metadata()["dc:title"]) == ("de-AT", "Größe")
