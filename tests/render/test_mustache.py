from functools import partial

import pytest


@pytest.fixture(scope="module")
def mustache(rendered):
    return partial(rendered, "mustache")


@pytest.mark.parametrize(
    ("source", "data", "html"),
    [
        ("{{#names}}{{title}}{{/names}}", {"names": ["a", "b"], "title": "T"}, "TT"),
        ("{{a}} {{{a}}} {{&a}}", {"a": "<'\">"}, "&lt;&#x27;&quot;&gt; <'\"> <'\">"),
        ("{{t}} {{n}} {{z}} {{none}}", {"t": True, "n": 1.0, "z": 0, "none": None}, "true 1 0 "),
        ("{{#names}}{{#show}}{{.}}{{/show}}{{/names}}", {"names": ["a"], "show": True}, "a"),
        ("{{#.}}({{.}}){{/.}}", [1, "a"], "(1)(a)"),
        ("{{^l}}none{{/l}}{{#l.length}}some{{/l.length}}{{#a.b}}x{{/a.b}}", {"l": []}, "none"),
        ("{{=<% %>=}}<% a %> {{a}}", {"a": 1}, "1 {{a}}"),
        ("a\r\n\t{{#a}}\r\nb\r\n  {{! note }}\r\n{{/a}}\r\nc", {"a": 1}, "a\r\nb\r\nc"),
        ("{{n}}", {"n": 10**30 + 1}, str(10**30 + 1)),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_output(mustache, source, data, html, strict):
    assert mustache(source, data, strict=strict) == html


def test_pythons_objects_are_out_of_reach(mustache):
    assert mustache("[{{s.upper}}{{s.__class__}}{{items}}{{#s}}{{title}}{{/s}}]", {"s": "x"}) == "[]"


def test_partials_recurse_and_take_their_indentation(mustache):
    partials = {"tree/node.mustache": "{{name}}\n{{#children}}\n  {{> ./node}}\n{{/children}}\n"}
    data = {"name": "a", "children": [{"name": "b", "children": [{"name": "c", "children": []}]}]}
    assert mustache("{{> tree/node}}", data, partials) == "a\n  b\n    c\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{#a}}\n{{/a}}\n{{#b}}\n\n", "template, line 3: "),
        ("{{#a}}\n\n{{/b}}", "template, line 3: "),
        ("\n{{a", "template, line 2: unclosed tag"),
        ("\n{{> /etc/passwd}}", "template, line 2: the partial '/etc/passwd' could not be found"),
        ("{{> broken}}", "broken.mustache, line 2: "),
        ("\n{{<layout}}{{/layout}}", "template, line 2: "),
    ],
)
def test_errors_name_the_file_and_line(mustache, fails, source, message):
    assert message in fails("template_error", mustache, source, {}, {"broken.mustache": "\n{{/a}}"})
