"""A backup is one zip file: the database as SQLite, the stored files and the secret key.

It is the same from either database and restores into either, which makes it the way to move between them.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models

from alignment_app.folders import DATABASE_FILE, DEMO_FILE, SECRET_FILE
from alignment_app.models.graphs import KnowledgeGraph
from alignment_app.services import database_copies, schema
from reasoning.errors import InputError, KgalignError
from reasoning.formats.links.output import replacing
from reasoning.progress import Progress, silent

FILES = "files/"
TRIES = 3


@dataclass(frozen=True)
class Contents:
    files: int
    missing: tuple[str, ...] = ()  # named by the database, but not in the storage


def back_up(path: Path, progress: Progress = silent) -> Contents:
    """If a file that the copied database names is deleted before it is reached, the backup begins again."""
    if not schema.is_set_up():
        raise KgalignError(f"There is nothing to back up for the data folder {settings.DATA_DIR}. Is it the right one?")
    contents = _write(path, progress)
    for _ in range(TRIES - 1):
        if contents.missing:
            contents = _write(path, progress)
    return contents


def _write(path: Path, progress: Progress) -> Contents:
    with replacing(path) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with TemporaryDirectory(dir=path.resolve().parent) as scratch:
            progress("Copying the database")
            database = Path(scratch, DATABASE_FILE)
            database_copies.copy_out(database, progress)
            needed = _named_files(database)
            archive.write(database, DATABASE_FILE)
        archive.writestr(SECRET_FILE, settings.SECRET_KEY)
        if (settings.DATA_DIR / DEMO_FILE).exists():
            archive.writestr(DEMO_FILE, "")
        added = {name for name in _counted(list(_stored_names()), progress) if _add(archive, name)}
        archive.close()
        stream.flush()
        os.fsync(stream.fileno())
    return Contents(len(added), tuple(sorted(needed - added)))


def _named_files(database: Path) -> set[str]:
    with database_copies.opened(database) as alias:
        if schema.pending_migrations(alias):  # an older version's tables, which these models cannot read
            return set()
        return {
            name
            for model in apps.get_models()
            for field in model._meta.concrete_fields
            if isinstance(field, models.FileField)
            for name in model._base_manager.using(alias).values_list(field.name, flat=True)
            if name
        }


def _stored_names(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from _stored_names(f"{folder}{name}/")


def _counted(names: list[str], progress: Progress) -> Iterator[str]:
    for done, name in enumerate(names):
        progress("Copying files", done, len(names))
        yield name


def _add(archive: ZipFile, name: str) -> bool:
    try:
        with default_storage.open(name) as stored, archive.open(FILES + name, "w", force_zip64=True) as member:
            shutil.copyfileobj(stored, member)
    except FileNotFoundError:
        return False
    return True


def restore(path: Path, progress: Progress = silent) -> Contents:
    """Fill an unused installation. The database comes last and at once, so a restore that fails can be run again."""
    if schema.is_set_up() and _is_used():
        raise KgalignError(
            "This installation holds graphs or users, and a restore never overwrites. "
            "Name a new data folder with --data or, for PostgreSQL, an empty database."
        )
    with (
        _checked(path, progress) as archive,
        TemporaryDirectory(dir=settings.DATA_DIR) as scratch,
        database_copies.opened(Path(archive.extract(DATABASE_FILE, scratch))) as alias,
    ):
        schema.migrate(alias)
        files = _restore_files(archive, progress)
        progress("Copying the database")
        database_copies.copy_in(alias, progress)
    return Contents(files)


def _is_used() -> bool:
    people = User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return KnowledgeGraph.objects.exists() or people.exists()


def _checked(path: Path, progress: Progress) -> ZipFile:
    progress("Checking the backup")
    try:
        with ZipFile(path) as archive:
            names, damaged = set(archive.namelist()), archive.testzip()
    except (BadZipFile, zlib.error, EOFError) as error:
        raise InputError(str(path), f"not a kgalign backup, or a damaged one ({error})") from error
    if damaged:
        raise InputError(str(path), f"the backup is damaged: the checksum of {damaged} is wrong")
    if not {DATABASE_FILE, SECRET_FILE} <= names or any({"", ".."} & set(name.split("/")) for name in names):
        raise InputError(str(path), "not a kgalign backup")
    return ZipFile(path)


def _restore_files(archive: ZipFile, progress: Progress) -> int:
    names = [name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)]
    for name in _counted(names, progress):
        default_storage.delete(name)  # left by a restore that failed; `save` would choose another name
        with archive.open(FILES + name) as member:
            default_storage.save(name, File(member))
    for name in {SECRET_FILE, DEMO_FILE} & set(archive.namelist()):
        with replacing(settings.DATA_DIR / name) as stream:
            stream.write(archive.read(name))
    return len(names)
