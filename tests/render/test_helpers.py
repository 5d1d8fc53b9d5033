"""Each call is made from every engine that can call a function, and must print the same."""

import html
import json
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

NBSP = "\N{NO-BREAK SPACE}"
SPELLINGS = {
    "jinja2": lambda name, fields: f"{{{{ {name}({', '.join(fields)}) }}}}",
    "handlebars": lambda name, fields: f"{{{{{name} {' '.join(fields)}}}}}",
    "ejs": lambda name, fields: f"<%= helpers.{name}({', '.join(fields)}) %>",
    "gotempl": lambda name, fields: f"{{{{{name} .{' .'.join(fields)}}}}}",
}


@pytest.fixture(scope="module", params=SPELLINGS)
def call(request, rendered):
    def call_helper(name, *arguments, around="%s", **options):
        data = dict(zip("abcde", arguments, strict=False))
        return rendered(request.param, around % SPELLINGS[request.param](name, data), data, **options)

    return call_helper


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (("money", 1234.5, "EUR"), "€1,234.50"),
        (("money", "1234.5", "eur", None, "de_DE"), f"1.234,50{NBSP}€"),
        (("money", 2.675, "USD"), "$2.68"),
        (("money", -0.004, "USD"), "$0.00"),
        (("money", 1234.5, "JPY"), "¥1,235"),
        (("money", 5, "CHF"), f"CHF{NBSP}5.00"),
        (("money", 12345678, "INR", 0, "en-IN"), "₹1,23,45,678"),
        (("money", Decimal("12345678901234567890.125"), "KWD"), f"KWD{NBSP}12,345,678,901,234,567,890.125"),
        (("money", None, "EUR"), ""),
        (("number", 1234.56789), "1,234.56789"),
        (("number", 1234.5, 2, "is"), "1.234,50"),
        (("percent", 0.075), "7.5%"),
        (("percent", 0.19, 1, "de"), f"19,0{NBSP}%"),
        (("date", "2027-01-04"), "Jan 4, 2027"),
        (("date", "2027-01-04", "long", "cy"), "4 Ionawr 2027"),
        (("date", "2027-01-04", "short", "de", "America/Los_Angeles"), "04.01.27"),
        (("date", "2027-01-04T23:30:00Z", "yyyy-MM-dd HH:mm", "en", "Asia/Tokyo"), "2027-01-05 08:30"),
        *((("date", day, "yyyy-MM-dd"), "2027-01-31") for day in ["31.01.2027", "1/31/2027", "31/1/2027", "2027/01/31", "31 jan 2027", "January 31, 2027", "2027-01-31 10:00"]),
        (("add", 0.1, 0.2), "0.3"),
        (("sub", 10**19, 1), "9999999999999999999"),
        (("mul", 19.99, 3, 100), "5997"),
        (("div", 1, 8), "0.125"),
        (("round", 1.005, 2), "1.01"),
        (("round", -2.5), "-3"),
        (("sum", [0.1] * 10), "1"),
        (("sum", [{"n": 3, "p": {"net": 0.1}}, {"n": "2", "p": {"net": 1}}], "n", "p.net"), "2.3"),
        (("default", "", "<none>"), "<none>"),
        (("default", 0, "none"), "0"),
        (("upper", "straße"), "STRASSE"),
        (("lower", "ÀB"), "àb"),
        (("truncate", "abcdef", 4), "abc…"),
        (("truncate", "abcd", 4), "abcd"),
        (("truncate", "abe\N{COMBINING ACUTE ACCENT}fg", 4), "ab…"),
    ],
)  # fmt: skip
def test_result(call, arguments, text):
    printed = call(*arguments)
    assert "<" not in printed
    assert html.unescape(printed) == text


@pytest.mark.parametrize(
    ("arguments", "holds"),
    [
        (("eq", 1, 1.0), True),
        (("eq", "007", "7"), False),
        (("eq", "7", 7), True),
        (("ne", None, 0), True),
        (("lt", 9, "10"), True),
        (("le", "2027-01-04", "2027-02-01"), True),
        (("gt", 10**19 + 1, 10**19), True),
        (("ge", None, 0), False),
    ],
)
def test_comparison(call, arguments, holds):
    assert call(*arguments).lower() == str(holds).lower()


def test_the_options_set_the_locale_and_zone(call):
    assert call("money", 5, "EUR", locale="fr-FR") == f"5,00{NBSP}€"
    assert call("date", "2027-01-04T23:30:00Z", timezone="Europe/Berlin") == "Jan 5, 2027"
    assert call("upper", "izmir", locale="tr") == "İZMİR"


def test_line_breaks_keep_the_rest_as_text(call):
    assert call("nl2br", "<b>\r\nc\nd") == "&lt;b&gt;<br>c<br>d"


@given(st.recursive(st.text() | st.sampled_from(["</script>", "<!--", None, True, 0.5]), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3), max_leaves=5))  # fmt: skip
def test_json_cannot_leave_its_script(call, value):
    inside = call("json", value, around="<script>%s</script>")[8:-9]
    assert "<" not in inside
    assert json.loads(inside) == value


@given(st.lists(st.decimals(-(10**18), 10**18, places=3), max_size=5))
def test_sums_are_exact(call, amounts):
    total = sum(amounts, Decimal(0))
    assert Decimal(call("sum", amounts)) == total
    printed = call("number", total, 2).replace(",", "")
    assert Decimal(printed) == total.quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("money", 1, "EUR", 2, "xx-XX"), "the locale 'xx-XX' is unknown"),
        (("money", 1, "EURO"), "'EURO' is not a currency code"),
        (("money", "1,234", "EUR"), "'1,234' is not a number"),
        (("money", 1), "money takes (amount, currency"),
        (("date", "03/04/2027"), "either number may be the month"),
        (("date", "2027-02-30"), "day"),
        (("date", "March 2027"), "is not a date"),
        *(
            (("date", "2027-01-04", style), "not a CLDR pattern")
            for style in ["DD.MM.YYYY", "02.01.2006", "dd/mm/yyyy", "LL", "ddd d", "h:mm A"]
        ),
        (("date", "2027-01-04", "long", "en", "Berlin"), "not an IANA time zone"),
        (("add", 1, None), "a missing or null value"),
        (("div", 1, 0), "division by zero"),
        (("sum", [{"a": 1}, {}], "a"), "in item 2, there is no field 'a'"),
        (("barcode", "123", "ean13"), "not an EAN-13"),
        (("barcode", "4006381333932", "ean13"), "cannot be encoded"),
        (("qr", "x" * 4000), "cannot be encoded"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_error_names_the_helper_the_line_and_the_cause(call, fails, arguments, cause):
    message = fails("template_error", call, *arguments, around="\n%s")
    assert message.startswith(f"template, line 2: {arguments[0]}")
    assert cause in message


@pytest.mark.parametrize(
    ("engine", "source"),
    [
        ("jinja2", "{{ 5 | money('EUR', locale='de') }}"),
        ("handlebars", "{{money 5 'EUR' locale='de'}}"),
        ("ejs", "<%= money(5, 'EUR', {locale: 'de'}) %>"),
        ("gotempl", '{{money 5 "EUR" nil "de"}}'),
    ],
)
def test_a_later_argument_can_be_given_alone(rendered, engine, source):
    assert rendered(engine, source) == f"5,00{NBSP}€"


@pytest.mark.parametrize(
    ("engine", "source", "html"),
    [
        ("jinja2", "{{ money(3 * 0.075, 'EUR') }}", "€0.23"),
        ("ejs", "<%= money(3 * 0.075, 'EUR') %>", "€0.23"),
        ("ejs", "<%= money(div(100, 1.19) + 5, 'EUR') %> <%= div(100, 3).toFixed(1) %>", "€89.03 33.3"),
        ("ejs", "<%= div(1, 3) %> <%= mul(div(1, 3), 3) %>", f"0.{'3' * 34} 0.{'9' * 34}"),
        ("jinja2", "{{ 'A & B' | e | nl2br }}", "A &amp; B"),
    ],
)
def test_helpers_mix_with_the_engines_own_operations(rendered, engine, source, html):
    assert rendered(engine, source) == html


def test_codes_scan_from_the_printed_page(call, printed):
    import zxingcpp

    codes = [("qr", "https://example.com/?a=ü&b"), ("barcode", "INV-0042"), ("barcode", "4006381333931", "EAN-13"), ("barcode", "Lot 7", "datamatrix")]  # fmt: skip
    page = printed(
        "<body style=background:#ccc>" + "".join(call(*code, around="<p>%s</p>") for code in codes)
    )
    assert b"/Image" not in page.content.replace(b"/ImageB", b"").replace(b"/ImageC", b"").replace(
        b"/ImageI", b""
    )
    found = zxingcpp.read_barcodes(page.picture(dpi=203))
    assert sorted(code.text for code in found) == sorted(code[1] for code in codes)
