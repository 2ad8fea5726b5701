"""Opening a user's file: unpacking it within limits, and turning its bytes into text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from math import inf
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import charset_normalizer

from reasoning.errors import InputError
from reasoning.formats import options as limits
from reasoning.formats.options import ReadOptions
from reasoning.progress import Progress, silent

ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030", "cp932", "cp1251"]
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
PACKED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zip")
BROKEN_PACKING = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
CHUNK_BYTES = 1 << 20


def size_in_words(size: int) -> str:
    return f"{size / (1 << 30):g} GiB" if size >= 1 << 30 else f"{size / (1 << 20):g} MiB"


@dataclass(eq=False)
class InputFile:
    """A file being read, which gathers the warnings of its readers."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str = ""  # as the user knows it, where the file is stored under another
    progress: Progress = silent
    warnings: list[str] = field(default_factory=list)
    # What reading has found out.
    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    sheets: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.name = self.name or self.path.name
        self.member = ""
        self.members = self._zip_members()
        if self.members and not self.is_workbook:
            self.member = self._chosen_member()

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name} ({self.member})" if self.member else self.name, cause, line)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @property
    def is_workbook(self) -> bool:
        return "xl/workbook.xml" in self.members

    @property
    def inner_name(self) -> str:
        """The name of the content, in lower case: `a.nt` for `A.NT.gz`."""
        name = PurePosixPath(self.member or self.name).name.lower()
        while name.endswith(PACKED_SUFFIXES):
            name = name.rpartition(".")[0]
        return name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.inner_name).suffix

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The unpacked bytes. Packing is told from the content, since browsers unpack files and keep their names."""
        with ExitStack() as stack:
            packed = stack.enter_context(self._open_packed())
            stream = self._open_member(packed, stack) if self.member else packed
            if not self.member and self.members and not self.is_workbook:
                raise self.error(f"the archive holds several files; choose one of: {', '.join(self.members[:20])}")
            yield io.BufferedReader(_Metered(_decompressed(stream), packed, self), CHUNK_BYTES)

    def head(self, size: int = 4096) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def content(self) -> bytes:
        """All of the unpacked bytes, for the formats that cannot be streamed."""
        gathered = io.BytesIO()
        with self.open() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                if gathered.write(chunk) and gathered.tell() > limits.MAX_TABLE_BYTES:
                    raise self.error(f"it is past the limit of {size_in_words(limits.MAX_TABLE_BYTES)} for this format")
        return gathered.getvalue()

    def text(self) -> str:
        content = self.content()
        if self.options.encoding:
            self.encoding = self.options.encoding
            with self.decoding():
                return content.decode(self.encoding).removeprefix("\ufeff")
        # Names and codes are too unlike prose for the default threshold, and in UTF-8 can rank below their mojibake.
        matches = charset_normalizer.from_bytes(
            content, threshold=inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
        )
        match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
        if match is None:
            raise self.error("it is not text in an encoding that can be recognised; name its encoding")
        self.encoding = match.encoding
        with self.decoding():
            text = str(match).removeprefix("\ufeff")
        if not self.encoding.startswith("utf") and (odd := BEYOND_ASCII.search(text)):
            instance = " ".join(text[max(0, odd.start() - 10) : odd.end() + 10].split())
            self.warn(
                f"The text is not UTF-8 and was read as {self.encoding}, as in {instance!r}. "
                "If letters look wrong, name its encoding."
            )
        return text

    @contextmanager
    def decoding(self, line: Callable[[], int] = lambda: 1) -> Iterator[None]:
        """Words the failures of an encoding. `line` tells where the bytes that are being decoded begin."""
        try:
            yield
        except UnicodeError as error:
            lines = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise self.error(f"it is not {self.encoding} text; name its encoding", line() + lines) from None
        except LookupError:
            raise self.error(f"there is no text encoding called {self.encoding!r}") from None

    def _open_packed(self) -> io.BufferedReader:
        try:
            if self.path.stat().st_size > limits.MAX_FILE_BYTES:
                raise self.error(f"it is past the limit of {size_in_words(limits.MAX_FILE_BYTES)} for a file")
            return self.path.open("rb")
        except OSError as error:
            raise self.error(f"it cannot be opened: {error.strerror}") from None

    def _zip_members(self) -> list[str]:
        with self._open_packed() as packed:
            if packed.read(4) != b"PK\x03\x04":
                return []
            try:
                names = zipfile.ZipFile(packed).namelist()
            except (*BROKEN_PACKING, ValueError, NotImplementedError):
                raise self.error("the zip archive is damaged or cut short") from None
        if len(names) > limits.MAX_ARCHIVE_MEMBERS:
            raise self.error(f"it is past the limit of {limits.MAX_ARCHIVE_MEMBERS:,} files for an archive")
        return sorted(name for name in names if not _is_litter(name))

    def _chosen_member(self) -> str:
        if wanted := self.options.member:
            if wanted not in self.members:
                raise self.error(f"the archive has no file {wanted!r}; it has: {', '.join(self.members[:20])}")
            return wanted
        data = [name for name in self.members if not PurePosixPath(name).name.lower().startswith(("readme", "licen"))]
        return data[0] if len(data) == 1 else ""

    def _open_member(self, packed: IO[bytes], stack: ExitStack) -> io.BufferedReader:
        archive = stack.enter_context(zipfile.ZipFile(packed))
        member = archive.getinfo(self.member)
        if member.flag_bits & 1:
            raise self.error("it is protected by a password; unpack it first")
        check_unpacked(self, member.file_size, member.compress_size)
        try:
            return cast(io.BufferedReader, stack.enter_context(archive.open(member)))
        except (*BROKEN_PACKING, NotImplementedError) as error:
            raise self.error(f"it cannot be unpacked: {error}") from None


def check_unpacked(file: InputFile, unpacked: int, packed: int) -> None:
    if unpacked > limits.MAX_UNPACKED_BYTES:
        raise file.error(f"unpacked, it is past the limit of {size_in_words(limits.MAX_UNPACKED_BYTES)}")
    if unpacked > max(limits.RATIO_APPLIES_FROM_BYTES, limits.MAX_PACKING_RATIO * packed):
        raise file.error(f"it unpacks to more than the limit of {limits.MAX_PACKING_RATIO} times its size")


def _is_litter(member: str) -> bool:
    name = PurePosixPath(member).name.lower()
    hidden = name.startswith((".", "~$")) or name in ("thumbs.db", "desktop.ini")
    return hidden or member.endswith("/") or member.startswith("__MACOSX/")


def _decompressed(stream: io.BufferedReader) -> io.BufferedIOBase:
    magic = stream.peek(10)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=stream)
    if magic.startswith(b"BZh") and magic[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return bz2.BZ2File(stream)
    return lzma.LZMAFile(stream) if magic.startswith(b"\xfd7zXZ\0") else stream


class _Metered(io.RawIOBase):
    """Reports progress as it is read, and stops at the limits."""

    def __init__(self, stream: io.BufferedIOBase, packed: IO[bytes], file: InputFile) -> None:
        self.stream, self.packed, self.file = stream, packed, file
        self.size, self.unpacked = file.path.stat().st_size, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self.stream.readinto(buffer)
        except BROKEN_PACKING as error:
            raise self.file.error(f"the packed data is damaged or cut short ({error})") from None
        self.unpacked += count
        check_unpacked(self.file, self.unpacked, self.packed.tell())
        self.file.progress(f"Reading {self.file.name}", self.packed.tell(), self.size)
        return count
