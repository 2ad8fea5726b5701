"""Replies kept on disk as they arrive, so that no question is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from reasoning.errors import KgalignError
from reasoning.llm.voter import Question, Replies, Reply, Voter


class CachedVoter:
    """Asks another voter only what it has not answered before. Prompts are kept as digests alone."""

    def __init__(self, voter: Voter, folder: Path) -> None:
        self._voter, self._file = voter, folder / "answers.sqlite3"
        self.name, self.identity, self.served = voter.name, voter.identity, voter.served
        self.window, self.reads_any_script = voter.window, voter.reads_any_script

    def measure(self, prompt: str) -> int:
        return self._voter.measure(prompt)

    def ask(self, questions: Sequence[Question]) -> Replies:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._file, timeout=60, isolation_level=None)) as store:
                store.execute("PRAGMA journal_mode = WAL")
                store.execute("PRAGMA synchronous = NORMAL")
                store.execute("CREATE TABLE IF NOT EXISTS answers (digest BLOB PRIMARY KEY, reply TEXT) WITHOUT ROWID")
                yield from self._recall_or_ask(store, questions)
        except sqlite3.Error as error:
            raise KgalignError(f"{self._file}: {error}. It is only a cache of answers, and may be deleted.") from error

    def _recall_or_ask(self, store: sqlite3.Connection, questions: Sequence[Question]) -> Replies:
        digests = [self._digest(question) for question in questions]
        new = []
        for index, digest in enumerate(digests):
            if row := store.execute("SELECT reply FROM answers WHERE digest = ?", [digest]).fetchone():
                text, confidence = json.loads(row[0])
                yield index, Reply(text, confidence, 0, 0, cached=True)
            else:
                new.append(index)
        with closing(self._voter.ask([questions[index] for index in new])) as replies:
            for place, reply in replies:
                if isinstance(reply, Reply):
                    kept = json.dumps([reply.text, reply.confidence])
                    store.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", [digests[new[place]], kept])
                yield new[place], reply

    def _digest(self, question: Question) -> bytes:
        return hashlib.sha256(json.dumps([self.identity, question.labels, question.prompt]).encode()).digest()
