import pytest

from reasoning.errors import InputError
from reasoning.formats.graphs import read_graph
from reasoning.formats.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    def read_content(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, ReadOptions(**options))

    return read_content


@pytest.fixture
def refusal(read):
    def message(name, content, **options):
        with pytest.raises(InputError) as caught:
            read(name, content, **options)
        return str(caught.value)

    return message
