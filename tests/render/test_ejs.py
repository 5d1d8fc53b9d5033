from functools import partial

import pytest


@pytest.fixture(scope="module")
def ejs(rendered):
    return partial(rendered, "ejs")


@pytest.mark.parametrize(
    ("source", "data", "html"),
    [
        ("<%= qty // pieces %>", {"qty": 7}, "7"),
        ('<%= (1234.5).toLocaleString("de-DE") %>', {}, "1.234,5"),
        ("<%= a %> <%- a %> <%% <%# no %>", {"a": "<'>"}, "&lt;&#39;&gt; <'> <% "),
        ("<% data.forEach((n) => { -%>\n<%= n; %>\n<% }) -%>\n", [1, 2], "1\n2\n"),
        ("<%= n %> <%= typeof n %>", {"n": 9007199254740993}, "9007199254740993 string"),
        ("<%= typeof date %> <%= number %>", {"number": "A-17"}, "undefined A-17"),
        ("<%= helpers.number(number) %>", {"number": 1500}, "1,500"),
        ("<% function money(n) { return `$${n}` } %><%= money(5) %>", {}, "$5"),
        ("<%= new Date('2027-01-04T23:30Z').getHours() %>", {}, "23"),
        ("<%= locals.a ?? 'none' %><%= null %>", {}, "none"),
        ("<%= s %>", {"s": "é😀" * 40_000}, "é😀" * 40_000),
    ],
    ids=lambda value: str(value)[:40],
)
@pytest.mark.parametrize("strict", [False, True])
def test_output(ejs, source, data, html, strict):
    assert ejs(source, data, strict=strict and "typeof" not in source) == html


def test_intl_takes_the_locale_and_zone_of_the_options(ejs):
    assert ejs("<%= (1234.5).toLocaleString() %>", locale="de-DE") == "1.234,5"
    assert ejs("<%= ['ä', 'z'].sort((a, b) => a.localeCompare(b)) %>", locale="sv-SE") == "z,ä"
    source = "<%= new Date('2027-01-04T23:30Z').toLocaleDateString() %>"
    assert ejs(source, locale="de-DE", timezone="Europe/Berlin") == "5.1.2027"
    assert ejs("<%= new Date(2027, 0, 4).toLocaleDateString() %>", timezone="America/Lima") == "1/4/2027"


def test_intl_does_not_fall_back_to_english(ejs, fails):
    assert '"cy"' in fails("template_error", ejs, "<%= new Intl.NumberFormat('cy').format(1) %>")


def test_includes(ejs):
    partials = {
        "parts/row.ejs": "<%= n %><%- include('cell', {m: n + 1}) %><%- include('../foot') %>",
        "parts/cell.ejs": "[<%= m %><%= top %>]",
        "foot.ejs": "<b>",
    }
    assert ejs("<%- include('parts/row', {n: 1}) %>", {"top": "t"}, partials) == "1[2t]<b>"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n<%= nope %>", "template, line 2: nope is not defined"),
        ("a\n\n<% if (a { %>\n<% } %>", "template, line 3: Unexpected token"),
        ("a\n<%= a", "template, line 2: Could not find matching close tag"),
        ("\n<%- include('bad') %>", "bad.ejs, line 3: Cannot read properties of undefined"),
        ("\n<%- include('broken') %>", "broken.ejs, line 2: Unexpected token"),
        (
            "\n<%- include('/etc/passwd') %>",
            'template, line 2: Could not find the include file "/etc/passwd"',
        ),
        ("\n<% throw 'no total' %>", "no total"),
    ],
)
def test_errors_name_the_file_and_line(ejs, fails, source, message):
    partials = {"bad.ejs": "\n\n<%= locals.a.b %>", "broken.ejs": "\n<% ) %>"}
    assert message in fails("template_error", ejs, source, {}, partials)


@pytest.mark.parametrize("expression", ["a.b", "'No. ' + a.b", "a.b * 2", "money(a.b, 'EUR')"])
def test_strict_sees_a_missing_field_inside_an_expression(ejs, fails, expression):
    assert "template, line 2" in fails(
        "template_error", ejs, f"\n<%= {expression} %>", {"a": {}}, strict=True
    )


def test_there_is_nothing_of_node(ejs):
    names = ["require", "process", "fetch", "XMLHttpRequest", "module"]
    assert ejs("".join(f"<%= typeof {name} %> " for name in names)).split() == ["undefined"] * len(names)


def test_nothing_is_left_for_the_next_document(ejs):
    source = "<%= globalThis.kept %><%= [].kept %><% globalThis.kept = Array.prototype.kept = secret %>"
    assert [ejs(source, {"secret": secret}) for secret in "ab"] == ["", ""]


def test_a_template_that_breaks_its_engine_fails_alone(ejs, fails):
    assert "broke its engine" in fails("template_error", ejs, "<% Object.prototype.toJSON = () => 5 %>")
    assert ejs("<%= 1 %>") == "1"
