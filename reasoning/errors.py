"""Failures that a user can act on. Their text is shown as it is, without a traceback."""


class KgalignError(Exception):
    """A failure whose message says what went wrong and what to do about it."""


class InputError(KgalignError):
    """A file that cannot be read, with the place and the cause."""

    def __init__(self, file: str, cause: str, line: int | None = None) -> None:
        super().__init__(file, cause, line)
        self.file, self.cause, self.line = file, cause, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelError(KgalignError):
    """A model that cannot be loaded, or a server that cannot be used."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that reports to it."""


def first_line(error: BaseException) -> str:
    """A library's failure, short enough to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
