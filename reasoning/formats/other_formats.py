"""Files that people take for data, each refused by its name before a reader can make nonsense of it."""

import re

from reasoning.formats.files import InputFile

AS_TABLE = "save it as .xlsx or CSV"
AS_RDF = "save the ontology as RDF/XML or Turtle"
REPACK = "pack it with zip, gzip or bzip2"
BY_MEMBER = {
    "mimetype": f"an OpenDocument file; {AS_TABLE}",
    "xl/workbook.bin": f"a binary workbook; {AS_TABLE}",
    "Index/Document.iwa": "a Numbers or Pages document; export it as .xlsx or CSV",
    "word/document.xml": f"a Word document; copy its table into a spreadsheet and {AS_TABLE}",
}
# Each pattern is matched at the start of the content.
BY_START = {
    rb"PK\x03\x04": "a workbook or an archive that was packed once more; unpack it first",
    rb"\xd0\xcf\x11\xe0": f"an old or password-protected Office file; {AS_TABLE}",
    rb"%PDF-": "a PDF document, not a table or RDF",
    rb"PAR1\x15": "a Parquet file; save it as CSV",
    rb"SQLite format 3": "a database; export its table as CSV",
    rb"7z\xbc\xaf": f"a 7z archive; {REPACK}",
    rb"Rar!\x1a": f"a RAR archive; {REPACK}",
    rb"\x28\xb5\x2f\xfd": f"packed with Zstandard; {REPACK}",
    rb".{257}ustar(  )?\0": "a tar archive; pack it with zip",
    rb"\{\\rtf": "rich text (RTF); save it as plain text",
    rb"version https://git-lfs": "a Git LFS pointer, not the data; fetch that with `git lfs pull`",
    rb"\s*<(?i:!doctype html|html[\s>])": "a web page, not a table or RDF; the download may have failed",
    rb"\s*<(?i:table[\s>])": f"an HTML table; open it in a spreadsheet and {AS_TABLE}",
    rb"\s*<\?xml.*<Workbook[^>]*office:spreadsheet": f"an Excel 2003 XML file; {AS_TABLE}",
    rb"\s*(<\?xml.*)?<(graphml|gexf)[\s>]": "GraphML or GEXF; export its nodes, or its triples, as CSV",
    rb"format-version: ": f"in the OBO format; {AS_RDF}",
    rb"(Prefix|Ontology)(\(|: [^\n]*<)": f"OWL in the functional or Manchester syntax; {AS_RDF}",
}


def refuse_other_formats(file: InputFile) -> None:
    if file.is_workbook:
        return
    for member, what in BY_MEMBER.items():
        if member in file.members:
            raise file.error(f"it is {what}")
    if file.members and not file.member:  # an archive of several files, which its reader looks into
        return
    head = file.head().removeprefix(b"\xef\xbb\xbf")
    for start, what in BY_START.items():
        if re.match(start, head, re.DOTALL):
            raise file.error(f"it is {what}")
