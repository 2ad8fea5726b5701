"""A graph's content in plain values, and files made in memory."""

import io
import zipfile
from dataclasses import fields

import openpyxl


def names(reading):
    graph = reading.graph
    return {id_: name for id_, name, blank in zip(graph.ids, graph.names, graph.blank, strict=True) if not blank}


def attributes(graph):
    return {(graph.ids[s], graph.predicates[p].id, graph.values[v].text) for s, p, v in graph.attributes}


def relations(graph):
    return {(graph.ids[s], graph.predicates[p].id, graph.ids[o]) for s, p, o in graph.relations}


def whole(graph):
    parts = {field.name: getattr(graph, field.name) for field in fields(graph)}
    return {name: part.tolist() if hasattr(part, "tolist") else part for name, part in parts.items()}


def warned(reading, words):
    return any(words in warning for warning in reading.warnings)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(formats=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
