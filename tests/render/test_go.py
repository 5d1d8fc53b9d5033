from functools import partial

import pytest


@pytest.fixture(scope="module")
def go(rendered):
    return partial(rendered, "gotempl")


@pytest.mark.parametrize(
    ("source", "data", "html"),
    [
        ("No. {{.n}}", {"n": 48210077}, "No. 48210077"),
        ("{{if gt .qty 0}}a{{end}}{{if gt .half 0}}b{{end}}{{if lt .qty 2.5}}c{{end}}", {"qty": 2, "half": 0.5}, "abc"),
        ('{{printf "%.2f %d %05.1f" .price .price .half}}', {"price": 3, "half": 0.5}, "3.00 3 000.5"),
        ('{{.n}} {{printf "%d" .n}} {{.f}}', {"n": 10**18 + 1, "f": 48210077.5}, f"{10**18 + 1} {10**18 + 1} 48210077.5"),
        ('<a href="/?q={{.a}}" onclick="f({{.a}})">{{.a}}</a>', {"a": "<'&"}, '<a href="/?q=%3c%27%26" onclick="f(&#34;\\u003c&#39;\\u0026&#34;)">&lt;&#39;&amp;</a>'),
        ('<a href="{{.a}}">', {"a": "javascript:x"}, '<a href="#ZgotmplZ">'),
        ('{{define "r"}}[{{.}}]{{end}}{{range .}}{{template "r" .}}{{end}}', [1, "a"], "[1][a]"),
        ("{{range $k, $v := .m}}{{$k}}={{$v}} {{end}}{{index .l 1}} {{len .l}}", {"m": {"b": 1, "a": 2}, "l": [4, 5]}, "a=2 b=1 5 2"),
        ("{{if .a.b}}x{{else}}y{{end}}{{with .c}}z{{end}}", {}, "y"),
        ('{{.n | money "EUR"}} {{.s | truncate 3 | upper}}', {"n": 5, "s": "abcdef"}, "€5.00 AB…"),
        ('{{default "-" .a}} {{.a | default "-"}} {{default .a "-"}} {{default "-" .b}}', {"b": "b"}, "- - - b"),
        ("{{.number}} {{.date}}", {"number": "A-17", "date": "today"}, "A-17 today"),
        ('{{$v := .a}}{{if $v}}x{{end}}{{default $v "-"}}{{block "b" .a}}{{range .}}x{{end}}{{end}}', {}, "-"),
        ("", {}, ""),
    ],
)  # fmt: skip
@pytest.mark.parametrize("strict", [False, True])
def test_output(go, source, data, html, strict):
    assert go(source, data, strict=strict) == html


def test_a_page_overrides_the_blocks_of_its_layout(go):
    partials = {
        "layout.gohtml": '<h1>{{block "title" .}}Untitled{{end}}</h1>{{block "body" .}}Empty{{end}}{{template "./parts/foot" .}}',
        "parts/foot.gohtml": '{{template "./mark" .n}}',
        "parts/mark.gohtml": "#{{.}}",
    }
    page = '{{template "layout" .}}{{define "title"}}No. {{.n}}{{end}}'
    assert go(page, {"n": 1}, partials) == "<h1>No. 1</h1>Empty#1"


def test_a_file_of_definitions_prints_the_one_with_its_name(go, fails):
    source = '{{define "invoice"}}No. {{.n}}{{end}}\n'
    assert go(source, {"n": 1}, name="a/invoice.gohtml", strict=True) == "No. 1"
    assert 'add {{template "invoice" .}}' in fails("template_error", go, source)


def test_a_cached_template_takes_the_partials_of_its_own_request(go, fails):
    assert [go('{{template "p"}}', {}, {"p": text}) for text in "ab"] == ["a", "b"]
    assert '"p"' in fails("template_error", go, '{{template "p"}}')


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n{{nope 1}}", 'template, line 2: function "nope" not defined'),
        ("a\n\n{{if .a}}", "template, line 3: unexpected EOF"),
        ('\n{{template "bad" .}}', "bad.tmpl, line 3: "),
        ('\n{{template "broken" .}}', "broken.tmpl, line 2: unexpected {{end}}"),
        ('\n{{template "gone"}}', 'template, line 2: no such template "gone"'),
        ('\n{{if .a}}<a href="{{end}}', "template, line 2: {{if}} branches end in different contexts"),
    ],
)
def test_errors_name_the_file_and_line(go, fails, source, message):
    partials = {"bad.tmpl": "\n\n{{index .l 5}}", "broken.tmpl": "\n{{end}}"}
    assert message in fails("template_error", go, source, {"l": []}, partials)


@pytest.mark.parametrize(
    "action",
    [
        "{{$.a.b}}",
        '{{index .a "b"}}',
        '{{printf "%v" .a.b}}',
        "{{.a.b | upper}}",
        "{{$v := .a.b}}{{$v}}",
        "{{$v := upper .a.b}}{{$v}}",
        '{{block "b" .a.b}}{{.}}{{end}}',
    ],
)
def test_strict_sees_a_missing_field_however_it_is_reached(go, fails, action):
    assert "template, line 2" in fails("template_error", go, "\n" + action, {"a": {}}, strict=True)
