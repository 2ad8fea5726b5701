import datetime
from unicodedata import normalize

import pytest

from tests.reasoning.formats.graphs.contents import attributes, names, relations, warned, whole, workbook


def numbered(indexes, lines, separator=","):
    return "".join(f"{index}{separator}{line}\n" for index, line in zip(indexes, lines, strict=True))


CLEAN = 'id,name,note\n007,Crème brûlée,"sweet, burnt"\n8,Kaiserschmarrn à la Müller,torn\n9,Pâté en croûte,\n'
SEMICOLONS = CLEAN.replace(",", ";").replace('"sweet; burnt"', "sweet, burnt")
RULED = SEMICOLONS.replace("007", "---;---;---\n007")
AS_SAVED = {
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "Excel's hint": "sep=;\r\n" + SEMICOLONS,
    "CRLF and BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "decomposed accents": normalize("NFD", CLEAN),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty last columns": CLEAN.replace("\n", ",,\n"),
    "space around cells": CLEAN.replace(',"sweet, burnt"', ' , "sweet, burnt" ').replace("8,", " 8 , "),
    "titles": "Desserts\nand other dishes\nas of May\nby the kitchen\n\n" + CLEAN,
    "a form above": "Name:,Menu,\nPrinted,May,2020\n" + CLEAN,
    "a total": CLEAN + "Total,,3\n",
    "a note below": CLEAN + "\nSource: the kitchen\n",
    "a repeated header": CLEAN.replace("8,", "id,name,note\n8,"),
    "files joined with their BOMs": "\ufeff" + CLEAN.replace("8,", '\ufeff"id",name,note\n8,'),
    "Markdown": "".join(f"| {line.replace(';', ' | ')} |\n" for line in RULED.splitlines()),
    "a database shell": RULED.replace(";", " | ").replace("--- | --- | ---", "---+---+---") + "(3 rows)\n",
    "headings and subtotals": CLEAN.replace("007", "French,,\n007").replace("8,", "Subtotal,,1\nOthers\n8,"),
    "R's row names": "id\tname\tnote\n" + numbered("123", SEMICOLONS.splitlines()[1:], ";").replace(";", "\t"),
    "a filtered row index": numbered(["", 8, 2, 5], CLEAN.splitlines()),
    "a row index": numbered(["", 0, 1, 2], CLEAN.splitlines()),
    "ids as formulas": CLEAN.replace("007", '="007"').replace("8,", '="8",').replace("9,", '="9",'),
    "NULL": CLEAN.replace("croûte,", "croûte,NULL"),
    "NUL": CLEAN.replace("torn", "to\0rn"),
    "a short row": CLEAN.replace("croûte,", "croûte"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, form):
    clean = read("clean.csv", CLEAN)
    assert names(clean) == {"007": "Crème brûlée", "8": "Kaiserschmarrn à la Müller", "9": "Pâté en croûte"}
    assert clean.warnings == ()
    assert whole(read("SAVED.CSV", AS_SAVED[form]).graph) == whole(clean.graph)


@pytest.mark.parametrize(
    "form",
    [
        "titles",
        "a total",
        "a note below",
        "a repeated header",
        "a row index",
        "NULL",
        "NUL",
        "Markdown",
        "headings and subtotals",
    ],
)
def test_nothing_is_left_out_in_silence(read, form):
    assert read("saved.csv", AS_SAVED[form]).warnings


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,name\n1,"Weird Al" Yankovic\n2,12" single\n', {"1": '"Weird Al" Yankovic', "2": '12" single'}),
        ('id\tname\n1\t"Heroes\n2\tLow\n', {"1": '"Heroes', "2": "Low"}),
        ("name\nSmith, Jo\nDoe, Al\n", {"Smith, Jo": "Smith, Jo", "Doe, Al": "Doe, Al"}),
        ("1,Alder\n2,Birch\n", {"1": "Alder", "2": "Birch"}),
        ("t1,Alder\nt2,Birch\n", {"t1": "Alder", "t2": "Birch"}),
        ("id,weight\nalder,3\nbirch,4\n", {"alder": None, "birch": None}),
        ("rec_id,title,First Name,Surname\n4,Dr,Ada,Byron\n5,Mr,Al,Gore\n", {"4": "Ada Byron", "5": "Al Gore"}),
        ("Product ID,Brand,Product Name\n4,Acme,Anvil\n5,Acme,Rocket\n", {"4": "Anvil", "5": "Rocket"}),
        ("#,title,key\n1,Eroica,E flat\n2,Emperor,E flat\n", {"Eroica": "Eroica", "Emperor": "Emperor"}),
        ("id,name\n1,Zaa北\n2,é\\<>&😀\n", {"1": "Zaa北", "2": "é\\<>&😀"}),
        ("编号,名称\n1,北京\n2,上海\n", {"1": "北京", "2": "上海"}),
        ("id,name,note\n1,Alder,wet\n2,Key,Name\n3,,\n", {"1": "Alder", "2": "Key", "3": None}),
    ],
)
def test_ids_and_names(read, content, expected):
    assert names(read("t.csv", content)) == expected


TREES = [["id", "name", "height", "planted"], ["1", "Alder", "20.5", "1990-03-01"], ["2", "Birch", "18", "2001-11-30"]]


def as_csv(rows):
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(("name", "saved"), [("t.csv", as_csv), ("t.xlsx", lambda rows: workbook(S=rows))])
@pytest.mark.parametrize(
    "described",
    [",,m,", "-,-,[m],YYYY-MM-DD", "Unit,,(m²),", "#code,#name,#size+m,#date", "int,string,float,date\n,,m,"],
)
def test_units_and_types_under_the_header_are_no_entity(read, name, saved, described):
    reading = read(name, saved([TREES[0], *(line.split(",") for line in described.split("\n")), *TREES[1:]]))
    assert whole(reading.graph) == whole(read(name, saved(TREES)).graph)
    assert warned(reading, "Line 2 seems to give the columns' units")


@pytest.mark.parametrize("first", ["0,,tall,", ",Yew,tall,", ",,3,", "0,(unnamed),-,-", "x,Text,n/a,", "7,,,"])
def test_a_first_row_with_an_id_a_name_or_a_number_is_an_entity(read, first):
    assert len(read("t.csv", as_csv([TREES[0], first.split(","), *TREES[1:]])).graph) == 3


@pytest.mark.parametrize(
    "content",
    [
        '?item\t?itemLabel\n<http://e/1>\t"Alder"@en\n<http://e/2>\t"Birch"@en\n',
        "item,itemLabel,height\nhttp://e/1,Alder,3\nhttp://e/1,Alder,4\nhttp://e/2,Birch,5\n",
    ],
)
def test_the_results_of_a_sparql_query(read, content):
    assert names(read("query.txt", content)) == {"http://e/1": "Alder", "http://e/2": "Birch"}


def test_a_guessed_encoding_is_shown_at_work(read):
    assert warned(read("t.csv", "id,name\n1,Łódź\n2,Kraków\n".encode("cp1250")), "£ódŸ")


def test_rows_that_were_never_split_are_reported(read):
    assert warned(read("t.xlsx", workbook(S=[["id,name"], ["1,Alder"]])), "whole in one cell")


def test_a_table_s_own_key_is_no_evidence_but_a_unique_code_is(read):
    assert attributes(read("t.csv", "id,name\n1,Emma\n").graph) == {("1", "name", "Emma")}
    assert ("0-14-143958-0", "isbn", "0-14-143958-0") in attributes(
        read("t.csv", "isbn,name\n0-14-143958-0,Emma\n").graph
    )


def test_rows_without_ids_are_keyed_by_content_not_by_place(read):
    rows = ["Springfield,Ohio\n", "Springfield,Oregon\n", "Salem,Oregon\n"]
    forwards, backwards = (
        read("t.csv", "name,state\n" + "".join(rows)),
        read("t.csv", "name,state\n" + "".join(rows[::-1])),
    )
    assert len(forwards.graph) == 3
    assert whole(forwards.graph) == whole(backwards.graph)
    assert warned(forwards, "made from its content")


def test_rows_with_one_id_are_one_entity(read):
    reading = read("t.csv", "id,name\nx,Alder\ny,Elm\nx,Aller\n")
    assert attributes(reading.graph) == {("x", "name", "Alder"), ("x", "name", "Aller"), ("y", "name", "Elm")}
    assert warned(reading, "'x' is on more than one row (lines 2 and 4)")


def test_ids_that_a_spreadsheet_rounded_into_one_are_refused(read, refusal):
    assert "line 2: a spreadsheet has rounded" in refusal("t.csv", "id,name\n1.2E+15,Alder\n1.2E+15,Elm\n")
    assert "has rounded" in refusal("t.xlsx", workbook(S=[["id", "name"], [1.2e17, "Alder"], [1.2e17, "Elm"]]))
    assert warned(read("t.csv", "id,name\n1.2E+15,Alder\n1.3E+15,Elm\n"), "rounded long ids")


def test_references_aliases_and_types(read):
    graph = read("t.csv", "id,name,parent_id,aliases,type\n1,Italy,,Italia|IT,Country\n2,Rome,1,,City\n").graph
    assert relations(graph) == {("2", "parent_id", "1")}
    assert {graph.values[v].text for _, p, v in graph.attributes if graph.naming[p]} == {
        "Italy",
        "Italia",
        "IT",
        "Rome",
    }
    assert [graph.classes[class_].id for _, class_ in graph.types] == ["Country", "City"]


def test_options_overrule_what_is_worked_out(read):
    content = "id,name\nsku;Nazwa\nA-1;Łódź\n".encode("cp1250")
    reading = read(
        "t.csv", content, encoding="cp1250", separator=";", header_row=2, id_column="SKU", name_column="nazwa"
    )
    assert names(reading) == {"A-1": "Łódź"}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('id,name\n1,Alder\n2,"Birch\n3,Elm\n', {}, "t.csv, line 3: a quotation mark"),
        ("id,name\n1,Alder\n2,Birch, silver\n3,Elm\n", {}, "t.csv, line 3: the row has 3 cells"),
        ("id,name\n", {}, "header and no rows"),
        ("\n\n", {}, "empty"),
        (CLEAN, {"id_column": "key"}, "the columns are: id, name, note"),
        (CLEAN, {"encoding": "klingon"}, "no text encoding called 'klingon'"),
        (CLEAN, {"encoding": "ascii"}, "line 2: it is not ascii text"),
        (CLEAN, {"separator": "::"}, "one character"),
        (CLEAN, {"header_row": 9}, "line 9"),
        (f"id,name\n{'é' * 1001},x\n", {}, "limit of 2,000 bytes"),
        ("<!DOCTYPE html><html>Sign in</html>", {}, "web page"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), {}, "save it as .xlsx"),
    ],
)
def test_refusals_name_the_place_and_cause(refusal, content, options, message):
    assert message in refusal("t.csv", content, **options)


TRIPLES = "Rome\tin\tItaly\nMilan\tin\tItaly\nItaly\tarea\t301340\nAC/DC\tplayed in\tRome\n"


@pytest.mark.parametrize(
    "content",
    [
        TRIPLES,
        "Subject\tPredicate\tObject\n" + TRIPLES,
        "Facts\n\nhead,relation,tail\n" + TRIPLES.replace("\t", ","),
        "s\tp\to\tweight\n" + TRIPLES.replace("\n", "\t1\n"),
    ],
)
def test_a_table_of_triples(read, content):
    reading = read("t.txt", content)
    assert names(reading) == {name: name for name in ("AC/DC", "Italy", "Milan", "Rome")}
    assert relations(reading.graph) == {
        ("Rome", "in", "Italy"),
        ("Milan", "in", "Italy"),
        ("AC/DC", "played in", "Rome"),
    }
    assert attributes(reading.graph) == {("Italy", "area", "301340")}
    assert not len(reading.graph.same_iris(reading.graph))


def test_two_spellings_of_one_thing_are_reported(read):
    assert warned(read("t.tsv", TRIPLES + "ROME\tin\tItaly\n"), "'Rome' and 'ROME'")


def test_triples_of_iris_and_written_literals(read):
    graph = read(
        "t.tsv", '<http://e/Rome>\t<http://e/motto>\t"SPQR"@la\nhttp://e/Rome\thttp://e/in\thttp://e/Italy\n'
    ).graph
    assert relations(graph) == {("http://e/Rome", "http://e/in", "http://e/Italy")}
    assert graph.values == [("SPQR", "la", "")]


def test_a_workbook_s_cells_are_the_text_that_they_show(read):
    rows = [
        ["Stock"],
        [],
        ["ID", "Name", "Since", "Price"],
        [5, "Anvil", datetime.date(2020, 1, 2), 0.1 + 0.2],
        [33, 1984.0],
    ]
    reading = read(
        "t.xlsx", workbook({"A5": "0000"}, Stock=[*rows, ["9e42", "Rocket", None, 1e-7], [123456789012, "Glue"]])
    )
    assert names(reading) == {"5": "Anvil", "0033": "1984", "9e42": "Rocket", "123456789012": "Glue"}
    assert {("5", "Since", "2020-01-02"), ("5", "Price", "0.3"), ("9e42", "Price", "0.0000001")} < attributes(
        reading.graph
    )


def test_choosing_a_sheet(read, refusal):
    content = workbook(About=[["Our stock"]], Tools=[["id", "name"], [1, "Anvil"]], Toys=[["id", "name"], [2, "Kite"]])
    reading = read("t.xlsx", content)
    assert names(reading) == {"1": "Anvil"}
    assert warned(reading, "also has 'Toys', 'About'")
    assert names(read("t.xlsx", content, sheet="toys")) == {"2": "Kite"}
    assert "the sheets are: About, Tools, Toys" in refusal("t.xlsx", content, sheet="Food")
    assert "damaged" in refusal("t.xlsx", content[:-30])


def test_formulas_without_results_are_reported(read):
    assert warned(read("t.xlsx", workbook(S=[["id", "name", "cost"], [1, "Anvil", "=1+1"]])), "no saved result")
