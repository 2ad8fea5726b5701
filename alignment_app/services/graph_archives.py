"""The links that came in one archive with an alignment's two graphs."""

from dataclasses import replace

from django.contrib.auth.models import User

from alignment_app.models.alignments import Alignment
from alignment_app.services.graphs import stored_file
from alignment_app.services.link_imports import Use, add_links
from reasoning.errors import KgalignError
from reasoning.formats.archives import archive_links, pair_layout
from reasoning.formats.options import ReadOptions


def import_archive_links(alignment: Alignment, user: User) -> list[str]:
    """Import the archive's seeds and reference links, and say what came of each. Other graphs are left alone."""
    source, target = alignment.source, alignment.target
    if not source.file.name or source.file.name != target.file.name:
        return []
    members = source.options.get("member"), target.options.get("member")
    with stored_file(source.file.name, source.file_name, ReadOptions.of(source.options)) as file:
        layout = pair_layout(file)
        if layout is None or {*members} != {layout.source, layout.target}:
            return []
        notes = []
        for use, member in ((Use.SEEDS, layout.seeds), (Use.REFERENCE, layout.reference)):
            try:
                links = archive_links(file, layout, member)
                if members[0] == layout.target:
                    links = [replace(link, source_id=link.target_id, target_id=link.source_id) for link in links]
                if member:
                    count = add_links(alignment, user, links, member[-255:], use).count
                    notes.append(f"{count:,} links of the archive's {member} were imported as {use}.")
            except KgalignError as error:
                notes.append(f"The archive's links were not imported as {use}: {error}")
    return notes
