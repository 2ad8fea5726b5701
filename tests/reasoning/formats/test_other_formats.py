import gzip

import pytest

from reasoning.errors import InputError
from reasoning.formats.candidates import read_candidates
from reasoning.formats.graphs import read_graph
from reasoning.formats.links.reading import read_links
from tests.reasoning.formats.graphs.contents import workbook, zipped

FILES = {
    "old or password-protected Office": b"\xd0\xcf\x11\xe0" + bytes(600),
    "OpenDocument": zipped({"mimetype": "x", "content.xml": "x"}),
    "Word": zipped({"[Content_Types].xml": "x", "word/document.xml": "x"}),
    "Numbers": zipped({"Index/Document.iwa": "x", "preview.jpg": "x"}),
    "packed once more": gzip.compress(workbook(S=[["source_id", "target_id"]])),
    "PDF": b"%PDF-1.4\na,b\n",
    "rich text": b"{\\rtf1\\ansi\nid,name\\\n1,Alder}",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    "web page": b"\xef\xbb\xbf\n<!DOCTYPE html><html>Sign in</html>",
    "HTML table": b"<table><tr><td>id</td></tr></table>",
    "Excel 2003": b'<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>',
    "GraphML": b'<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns"/>',
    "OBO": b"format-version: 1.2\n\n[Term]\nid: HP:1\n",
    "functional or Manchester": b"Prefix(:=<http://e/>)\nOntology(<http://e/>)",
}


@pytest.mark.parametrize("reader", [read_graph, read_links, read_candidates])
@pytest.mark.parametrize("what", FILES)
def test_every_reader_says_what_the_file_is(tmp_path, reader, what):
    (tmp_path / "x.csv").write_bytes(FILES[what])
    with pytest.raises(InputError, match=f"^x.csv: it is .*{what}"):
        reader(tmp_path / "x.csv")
