import dataclasses
import datetime
import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagekiln import load_data
from pagekiln.formats.data import dump_json, parse_json
from pagekiln.formats.text import decode

TEXTS = {
    "a.json": '{\n"name": "Müller € ß",\n"n": 12345678901234567890,\n"p": 0.10\n}\n',
    "a.YML": "name: Müller € ß\nn: 12345678901234567890\np: 0.10\n",
}


@pytest.fixture
def loaded(tmp_path):
    def load(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_data(tmp_path / name)

    return load


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_however_a_file_was_saved(loaded, name, newline, encoding):
    data = loaded(name, TEXTS[name].replace("\n", newline).encode(encoding))
    assert dump_json(data).decode() == '{"name":"Müller € ß","n":12345678901234567890,"p":0.10}'


@given(st.text(st.characters(exclude_categories=["Cs"])), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_is_read_back(tmp_path_factory, text, encoding):
    file = tmp_path_factory.getbasetemp() / "text.json"
    file.write_text(json.dumps({"a": text}, ensure_ascii=False), encoding)
    assert load_data(file) == {"a": text}


@given(
    st.text("€ß✓★→😀äé請Żمر£½“\xa0\u200b abcA<>", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_short_template_is_read_back(text, encoding):
    assert decode(text.encode(encoding), "a") == text


def test_utf_16_is_known_by_its_bom(loaded, fails):
    assert loaded("a.json", '\ufeff"é"'.encode("utf-16-be")) == "é"
    assert "BOM" in fails("file_error", loaded, "a.json", '"é"'.encode("utf-16-le"))


def test_yaml_keeps_text_as_text(loaded):
    words = ["007", "NO", "on", "2027-01-04", "12:30", "1e5", "0x1F", "+353", "1_000", "1,5"]
    assert loaded("a.yaml", "".join(f"- {word}\n" for word in words)) == words
    merged = loaded("a.yaml", "a: &a {x: true, y: 1}\nb: {<<: *a, y: ~}\n1: -2.50")
    assert merged == {"a": {"x": True, "y": 1}, "b": {"x": True, "y": None}, "1": Decimal("-2.50")}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{\n"a": 1,\n}', "a.json, line "),
        ("a.json", "", "a.json, line 1: not JSON"),
        ("a.json", '{"a": NaN}', "NaN"),
        ("a.json", '{"total": 1, "total": 2}', "'total' appears twice"),
        ("a.json", "[1e999999999]", "digits"),
        ("a.json", "9" * 5000, "digits"),
        ("a.yaml", "a: 1\nb: [\n", "a.yaml, line 3: not YAML"),
        ("a.yaml", "a: 1\na: 2", "a.yaml, line 2"),
        ("a.yaml", "a: !!python/object/apply:os.getcwd []", "a.yaml, line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_placed(loaded, fails, name, text, message):
    assert message in fails("invalid_data", loaded, name, text)


def test_data_past_a_limit_is_refused(loaded, fails):
    for name in ("a.json", "a.yaml"):
        for depth in (101, 100_000):
            fails("too_large", lambda *args: dump_json(loaded(*args)), name, "[" * depth + "]" * depth)
        assert dump_json(loaded(name, "[" * 100 + "]" * 100))
    doubling = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 100}]\n" for n in range(9))
    assert "values" in fails("too_large", dump_json, loaded("a.yaml", doubling))
    merging = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
    assert loaded("a.yaml", merging)["a60"] == {"x": 1}


def test_python_values(fails):
    line = dataclasses.make_dataclass("Line", ["on", "price"])(datetime.date(2027, 1, 4), Decimal("1.50"))
    assert dump_json([line]) == b'[{"on":"2027-01-04","price":1.50}]'
    assert "set" in fails("invalid_data", dump_json, {"a": {1}})
    for value in (float("nan"), Decimal("NaN"), "\ud800"):
        fails("invalid_data", dump_json, [value])


scalars = st.none() | st.booleans() | st.integers() | st.text() | st.decimals(-(10**30), 10**30, places=12)


@given(
    st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12)
)
def test_json_makes_the_round_trip_exactly(data):
    assert parse_json(dump_json(data).decode(), "data") == data
