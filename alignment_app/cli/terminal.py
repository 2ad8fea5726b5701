"""What the commands share: their parser's type and progress on standard error."""

import argparse
import sys
import time

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


class TerminalProgress:
    """One line a step, rewritten in place on a terminal and repeated now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._step, self._shown = "", 0.0

    def __call__(self, step: str, done: int = 0, total: int = 0) -> None:
        now = time.monotonic()
        if step == self._step and now - self._shown < (0.2 if self._live else 10):
            return
        self._step, self._shown = step, now
        line = f"{step}: {done:,} of {total:,}" if total > 1 else step
        # The cursor goes back to the line's start, so that whatever is printed next replaces it.
        print(f"\x1b[K{line}\r" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> TerminalProgress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
