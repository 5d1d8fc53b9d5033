"""From a file as users save it to the documents that are planned."""

import csv
import datetime
import io
import json
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pagekiln.formats.data import parse_json
from pagekiln.formats.rows import read_rows
from pagekiln.jobs.batch.fields import Fields
from pagekiln.jobs.batch.names import NamePattern
from pagekiln.jobs.batch.plan import Plan

SCHEMA = {"properties": {"id": {}, "name": {}, "amount": {"type": "number"}, "day": {"format": "date"}}}
CLEAN = "id,name,amount,day\n007,Größe,1234.5,2027-01-04\n8,B,0.25,2027-01-31\n"
EXPECTED = [
    {"id": "007", "name": "Größe", "amount": Decimal("1234.5"), "day": "2027-01-04"},
    {"id": "8", "name": "B", "amount": Decimal("0.25"), "day": "2027-01-31"},
]


@pytest.fixture
def planned(tmp_path):
    def plan(content, ending=".csv", name="{row}", group_by=None, schema=SCHEMA, template=""):
        file, fields = tmp_path / f"rows{ending}", Fields([template], schema)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        with Plan(fields, NamePattern(name), group_by) as plan:
            plan.read(read_rows(file, fields.expected), "rows")
            return [each._replace(data=parse_json(each.data or "null", "")) for each in plan]

    return plan


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n").replace("day,", "day"),
        CLEAN.replace("1234.5", "1.2345E+03"),
        CLEAN.replace("1234.5", '"$1,234.50"').replace("0.25", "$ 0.25"),
        CLEAN.replace("1234.5", '"1.234,50 €"').replace("0.25", '"０，２５"'),
        "sep=;\nID;Name;Amount;Day\n007;Größe;1.234,5;04.01.2027\n8;B;0,25;31.01.2027",
        'Export, January\n\n,,,\nid, NAME ,amount,day\n\n007,Größe,"1,234.5",1/4/2027\n,,,\n8,B,.25,1/31/2027\n\n',
        "id|name|amount|day\n007|Größe|1 234,5|04/01/2027\n8|B|0,25|31/01/2027",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(planned, content):
    assert [each.data for each in planned(content)] == EXPECTED


def test_amounts_as_accountants_write_them(planned):
    debts = planned("id,amount\n1,(12.75)\n2,12.75-\n3,($12.75)\n4,-$12.75\n5,$-12.75")
    assert [each.data["amount"] for each in debts] == [Decimal("-12.75")] * 5
    assert all("mixes $ and €" in each.error for each in planned("id,amount\n1,$5\n2,5 €"))


def test_a_count_takes_its_thousands_from_the_other_columns(planned):
    schema = {"properties": {"count": {"type": "integer"}, "amount": {"type": "number"}}}
    assert planned("count;amount\n1,200;2.5", schema=schema)[0].data["count"] == 1200
    for doubtful in ("1,200;2,5", "1,200;2"):
        assert "could be" in planned(f"count;amount\n{doubtful}", schema=schema)[0].error


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]))), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)  # fmt: skip
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_each_row_is_in_just_one_document_with_its_text(planned, rows, separator, encoding):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("id", "name"), *rows])
    documents = planned(text.getvalue().encode(encoding), group_by="id")
    found = {n: line for each in documents for n, line in zip(each.rows, each.data["lines"], strict=True)}
    assert found == {n: {"id": group, "name": name.strip()} for n, (group, name) in enumerate(rows, 2)}
    assert [each.data["id"] for each in documents] == list(dict(rows))


def test_json_and_json_lines(planned):
    rows = [json.dumps(row | {"amount": float(row["amount"])}, ensure_ascii=False) for row in EXPECTED]
    for content, ending in [(f"[{','.join(rows)}]", ".json"), ("\r\n\r\n".join(rows), ".jsonl")]:
        for encoding in ("utf-8-sig", "utf-16"):
            assert [each.data for each in planned(content.encode(encoding), ending)] == EXPECTED
    assert planned('[{"n": 12345678901234567890123}]', ".json")[0].data == {"n": 12345678901234567890123}
    assert [bool(each.error) for each in planned("{}\n{oops\n5\n{}", ".jsonl")] == [False, True, True, False]


def test_a_row_that_is_nested_too_deeply_fails_alone(planned):
    rows = planned('[{}, {"a": ' + "[" * 20_000 + "]" * 20_000 + "}]", ".json")
    assert [each.error for each in rows] == [None, "row 2, the data is nested more than 100 levels deep"]


def test_points_put_the_day_first_unless_the_column_says_otherwise(planned):
    assert planned("id,day\n1,01.02.2027")[0].data["day"] == "2027-02-01"
    doubtful, clear = planned("id,day\n1,01.02.2027\n2,01.31.2027")
    assert ("could be" in doubtful.error, clear.data["day"]) == (True, "2027-01-31")


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbooks_line_ends(planned):
    (only,) = planned(workbook(["id", "name"], [1, "A_x000D_\nB"]), ".xlsx")
    assert only.data["name"] == "A\nB"


def test_a_workbook(planned, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in [["Title"], [], ["ID", "Name", "Amount", "Day"], [7, "Größe", 1234.5, datetime.date(2027, 1, 4)], [8, "B", 0.25, "31.01.2027"], [10**16, "C"], [1, "#REF!"], [2, "D", 1.234], [3, "=B4"]]:  # fmt: skip
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "book.xlsx")
    first, second, long, broken, short, formula = planned((tmp_path / "book.xlsx").read_bytes(), ".xlsx")
    assert ([first.data, second.data], first.rows) == (EXPECTED, [4])
    assert "15 digits" in long.error
    assert "Name: its formula was saved without a value" in formula.error
    assert "#REF!" in broken.error
    assert short.data == {"id": "2", "name": "D", "amount": Decimal("1.234")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('1,A,"1,234",2027-01-04', "row 2, column amount: '1,234' could be 1.234 or 1234"),
        ("1,A,5,03/04/2027", "row 2, column day: '03/04/2027' could be 2027-03-04 or 2027-04-03"),
        ("1,A,n/a,2027-01-04", "not a number"),
        ("1,A,1$2,2027-01-04", "not a number"),
        ("1,A,(-5),2027-01-04", "not a number"),
        ("1,A,B,5,2027-01-04", "more cells"),
        ("1,A,12,50,", "more cells"),
        ("\ufeffid,name,amount,day", "repeats the header"),
        ("1,A,5,010203", "not a date"),
        ("1,A", "only 2"),
        ("Total,,5,", "row of totals"),
        ("1,A,1.23457E+15,2027-01-04", "not a number"),
    ],
)
def test_a_doubtful_row_fails_alone(planned, row, cause):
    bad, good = planned(f"id,name,amount,day\n{row}\n2,B,5,2027-01-04")
    assert cause in bad.error
    assert good.error is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no rows"), ("id,name\n", "no rows"), ("id,ID\n1,2", "two columns"), ('id,name\n1,"A\n2,B', "row 2 has a quote"), ("id,name\n1,A".encode("utf-16-le"), "not text")],
)  # fmt: skip
def test_a_file_that_cannot_be_read_plans_nothing(planned, fails, content, cause):
    assert cause in fails("invalid_data", planned, content)


def test_without_a_schema_text_stays_text_under_the_templates_spelling(planned):
    (only,) = planned("First Name,Total\nA,007", schema=None, template="Total: {{firstName}} {{total}}")
    assert (only.data["firstName"], only.data["total"]) == ("A", "007")


def test_groups_need_not_be_adjacent_and_one_bad_row_fails_its_own(planned, fails):
    a, b = planned("id,amount\nA,1\nB,2\nA,3\nB,x", group_by="ID", name="{id}")
    assert (a.rows, a.name, [line["amount"] for line in a.data["lines"]]) == ([2, 4], "A.pdf", [1, 3])
    assert (b.rows, b.error[:5]) == ([3, 5], "row 5")
    assert "row 3 belongs to no group" in fails("invalid_data", planned, "id,amount\nA,1\n,2", group_by="id")


@pytest.mark.parametrize("row", ["Plates, big,7,A,x", "Plates 7,A,x"])
def test_a_row_whose_cells_have_shifted_fails_each_group_that_it_may_belong_to(planned, row):
    a, shifted, b = planned(f"name,amount,id,note\nCups,5,A,x\n{row}\nPans,1,B,x", group_by="id")
    assert (a.error[:22], shifted.error[:5], b.error) == ("row 3 may belong to it", "row 3", None)


def test_a_failed_lookup_is_no_group(planned, fails):
    book = workbook(["id", "amount"], ["A", 1], ["#N/A", 2])
    assert "row 3 belongs to no group" in fails("invalid_data", planned, book, ".xlsx", group_by="id")


def test_two_rows_never_share_a_file(planned):
    assert [each.error for each in planned("id,name\na/b,x\nA:B,y", name="{id}")] == [
        None,
        "its file, A_B.pdf, is already that of row 2",
    ]


@given(
    st.text(min_size=1)
    | st.sampled_from(["..", "../../a", "/etc/a", "con", ".hidden", "-rf", "\uffff", "é" * 300])
)
def test_a_name_stays_one_file_in_its_folder(value):
    folder, file = NamePattern("{a}/{a}.pdf").name({"a": value}, 1).split("/")
    assert not folder.startswith((".", "-"))
    assert not {"\\", "\uffff"} & set(file)
    assert 4 < len(file.encode()) < 255
