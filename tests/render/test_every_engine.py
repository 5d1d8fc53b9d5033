"""Rules that hold in each template language."""

from typing import NamedTuple

import pytest
from support import ROOT, Printed

from pagekiln import load_data


class Syntax(NamedTuple):
    engine: str
    prints: str
    tests: str
    includes: str


SYNTAXES = [
    Syntax("jinja2", "{{ FIELD }}", "{% if FIELD %}x{% endif %}", "{% include 'NAME' %}"),
    Syntax("mustache", "{{FIELD}}", "{{#FIELD}}x{{/FIELD}}", "{{> NAME}}"),
    Syntax("handlebars", "{{FIELD}}", "{{#if FIELD}}x{{/if}}", "{{> NAME}}"),
    Syntax("ejs", "<%= FIELD %>", "<% if (FIELD) { %>x<% } %>", "<%- include('NAME') %>"),
    Syntax("gotempl", "{{.FIELD}}", "{{if .FIELD}}x{{end}}", '{{template "NAME" .}}'),
]
pytestmark = pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.engine)


def test_data_is_escaped(rendered, syntax):
    html = rendered(syntax.engine, syntax.prints.replace("FIELD", "a"), {"a": "<\"'>"})
    assert html.startswith("&lt;")
    assert not set(html) & set("<\"'>")


def test_strict_refuses_to_print_a_missing_field_and_lets_it_be_tested(rendered, fails, syntax):
    data, partials = {"a": {"none": None}}, {"p": "\n" + syntax.prints.replace("FIELD", "a.total")}
    source = syntax.includes.replace("NAME", "p")
    assert rendered(syntax.engine, source, data, partials).strip() == ""
    message = fails("template_error", rendered, syntax.engine, source, data, partials, strict=True)
    assert message.startswith("p, line 2: ")
    assert "total" in message
    assert rendered(syntax.engine, syntax.tests.replace("FIELD", "a.total"), data, strict=True) == ""
    assert rendered(syntax.engine, syntax.prints.replace("FIELD", "a.none"), data, strict=True) in (
        "",
        "None",
    )


def test_a_partial_is_found_by_name_or_relative_path(rendered, syntax):
    def include(name):
        return syntax.includes.replace("NAME", name)

    partials = {
        "partials/a": "A" + include("./deep/b"),
        "partials/deep/b": "B" + include("../../c"),
        "c": "C",
    }
    assert rendered(syntax.engine, include("a"), {}, partials) == "ABC"


def test_a_partial_that_includes_itself_ends_in_an_error(rendered, fails, syntax):
    source = "x" + syntax.includes.replace("NAME", "p")
    message = fails("template_error", rendered, syntax.engine, source, {}, {"p": source})
    assert "too deeply" in message or "maximum template depth" in message
    assert rendered(syntax.engine, "ok") == "ok"


def test_a_file_on_disk_is_no_partial(rendered, fails, syntax):
    assert "test_every_engine.py" in fails(
        "template_error", rendered, syntax.engine, syntax.includes.replace("NAME", "../" * 9 + __file__[1:])
    )


def test_one_invoice_reads_the_same_in_every_language(kiln, syntax):
    folder = ROOT / "examples/engines"
    ending = {"jinja2": "j2", "handlebars": "hbs", "gotempl": "gohtml"}.get(syntax.engine, syntax.engine)
    pdf = kiln.render(folder / f"invoice.{ending}", load_data(folder / "data.json"), {"strict": True})
    assert Printed(pdf.content).lines == [
        "Invoice 2027-0142",
        "Harbour & Vine <Trade>, January 4, 2027",
        "Item Amount",
        "3 x Oak shelf €1,259.70",
        "2 x Glass door (fragile) €0.70",
        "Total €1,260.40",
        "Account 4000123456789012345",
    ]
