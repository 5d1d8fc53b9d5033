import io

import pikepdf
import pytest
from support import BLUE, BR, RED, ROOT

from pagekiln import Options

INVOICE_XML = (ROOT / "examples/engines/factur-x.xml").read_text()


def opened(pdf, **how):
    return pikepdf.open(io.BytesIO(pdf.content), **how)


def test_a_plain_document_gets_no_finishing(printed):
    with opened(printed("<h1>x</h1>")) as pdf:
        assert not {"/Metadata", "/StructTreeRoot", "/OutputIntents", "/Outlines"} & set(pdf.Root.keys())


def test_bookmarks_follow_the_headings(either):
    with opened(either(f"<h1>One</h1><h2>Inner</h2>{BR}<h1>Two</h1>", outline=True)) as pdf:
        marks = pdf.open_outline().root
        assert [(mark.title, [child.title for child in mark.children]) for mark in marks] == [
            ("One", ["Inner"]),
            ("Two", []),
        ]


@pytest.mark.parametrize("body", ["<body style=background:white>", "<html style=background:#fff><div style='background:#fff;height:99vh'>"])  # fmt: skip
def test_stationery_shows_under_a_white_body(printed, either, body):
    block = "<div style='position:absolute;top:%dpx;left:300px;width:50px;height:50px;background:%s'></div>"
    sheets = printed(block % (300, "red") + BR + "<div style='width:50px;height:50px;background:blue'></div>")
    pdf = either(f"{body}a</div>{BR}b{BR}c", stationery=sheets.content)
    assert pdf.pages == ["a", "b", "c"]
    shown = [(pdf.count(RED, page) > 2000, pdf.count(BLUE, page) > 2000) for page in (1, 2, 3)]
    assert shown == [(True, False), (False, True), (False, True)]


def test_stationery_that_cannot_be_used_is_refused(printed, fails):
    assert "not a PDF" in fails("invalid_request", printed, "x", stationery=b"PNG")
    assert "3 pages" in fails("invalid_request", printed, "x", stationery=printed(f"a{BR}b{BR}c").content)
    assert "password" in fails("invalid_request", printed, "x", stationery=printed("a", password="p").content)
    with pikepdf.new() as cmyk:
        cmyk.add_blank_page().Contents = cmyk.make_stream(b"0 1 1 0 k 0 0 99 99 re f")
        cmyk.save(file := io.BytesIO())
    assert printed("x", stationery=file.getvalue()).text == "x"
    assert "CMYK" in fails("not_conformant", printed, "x", stationery=file.getvalue(), pdfa="2b")


def test_a_watermark_is_text_over_every_page(printed):
    pdf = printed(f"<body style=background:red>a{BR}b", watermark="<b>", paper="A5")
    assert all("<b>" in page.replace(" ", "") or set("<b>") <= set(page) for page in pdf.pages)
    assert 1000 < printed("<body style=background:red>a", paper="A5").count(RED) - pdf.count(RED) < 60_000


def test_attachments_come_out_as_they_went_in(printed):
    files = [
        {"name": "größe.csv", "content": "YTti", "relationship": "Source"},
        {"name": "b", "content": bytes(range(256))},
    ]
    with opened(printed("x", attachments=files, facturx=INVOICE_XML.replace("UTF-8", "ISO-8859-1"))) as pdf:
        found = {name: file.get_file().read_bytes() for name, file in pdf.attachments.items()}
        assert found == {"größe.csv": b"a;b", "b": bytes(range(256)), "factur-x.xml": INVOICE_XML.encode()}
        assert [str(file.AFRelationship) for file in pdf.Root.AF] == ["/Data", "/Source", "/Unspecified"]
        assert b"<fx:ConformanceLevel>MINIMUM<" in pdf.Root.Metadata.read_bytes()


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (INVOICE_XML.replace("1260.40", "1.260,40", 1), "line 29: it breaks the schema of MINIMUM: Element 'TaxBasisTotalAmount'"),
        *((INVOICE_XML.replace("urn:factur-x.eu:1p0:minimum", guideline).replace("TypeCode", "X"), f"schema of {profile}:") for guideline, profile in [
            ("urn:factur-x.eu:1p0:basicwl", "BASIC WL"),
            ("urn:cen.eu:en16931:2017#compliant#urn:factur-x.eu:1p0:basic", "BASIC"),
            ("urn:cen.eu:en16931:2017", "EN 16931"),
            ("urn:cen.eu:en16931:2017#conformant#urn:factur-x.eu:1p0:extended", "EXTENDED"),
        ]),
        ("<Invoice/>", "not a CrossIndustryInvoice"),
        ("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", "DOCTYPE"),
        ("{}", "not XML"),
    ],
    ids=lambda text: text[-30:],
)  # fmt: skip
def test_a_wrong_e_invoice_is_refused(printed, fails, xml, cause):
    assert cause in fails("invalid_request", printed, "x", facturx=xml)


def test_a_password_is_aes_256(printed):
    pdf = printed("x", password="Grüße ½")
    with pytest.raises(pikepdf.PasswordError):
        opened(pdf)
    opened(pdf, password="Grüße ½").close()
    with opened(pdf, password="Grüße 1⁄2") as unlocked:
        assert (unlocked.encryption.bits, unlocked.encryption.R) == (256, 6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"password": "p", "pdfa": "2b"}, "forbids a password"),
        ({"password": "p", "facturx": "<a/>"}, "forbids a password"),
        ({"pdfa": "PDF/A-2U", "attachments": [{"name": "a", "content": ""}]}, "use 3u"),
        ({"pdfa": "none", "facturx": "<a/>"}, "PDF/A-3"),
        ({"pdfua": True, "tagged": False}, "need tags"),
        ({"attachments": [{"name": "a", "content": ""}, {"name": "A", "content": ""}]}, "two attachments"),
        ({"attachments": [{"name": "../a", "content": ""}]}, "without a folder"),
        ({"metadata": {"titel": "a"}}, "options.metadata.titel: unknown field, did you mean 'title'?"),
    ],
)
def test_options_that_conflict_are_refused(fails, options, cause):
    assert cause in fails("invalid_request", Options.model_validate, options)
