"""Curators who work the review queue over HTTP as its page does, and note what the server told them."""

import random
import re
import threading
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.crypto import get_random_string

CASE = re.compile(r'data-screen="([^"]+)".*?data-order="([\d.]*)"', re.DOTALL)
QUEUES = ("unresolved", "confident")


class Curator(threading.Thread):
    """Each decision carries a note of its own, by which it is looked for afterwards."""

    def __init__(self, name: str, cookie: tuple[str, str], port: int, alignment_id: int, stop: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self.acknowledged: list[str] = []
        self.refused: list[str] = []
        self.statuses: list[int] = []
        self.resent = 0
        self._port, self._stopping, self._random = port, stop, random.Random(name)
        self._case, self._decide = (reverse(view, args=[alignment_id]) for view in ("review_case", "review_decide"))
        token = get_random_string(32)
        self._headers = {
            "Cookie": f"{'='.join(cookie)}; csrftoken={token}",
            "X-CSRFToken": token,
            "Content-Type": "application/x-www-form-urlencoded",
        }

    def run(self) -> None:
        while not self._stopping.is_set():
            pages = (self._request(f"{self._case}?queue={queue}")[1] for queue in QUEUES)
            if case := next(filter(None, map(CASE.search, pages)), None):
                self._answer(case[1], case[2].split(".") if case[2] else [])
            else:
                self._stopping.wait(1)

    def _answer(self, screen: str, targets: list[str]) -> None:
        note = f"{self.name} {len(self.acknowledged) + len(self.refused)}"
        act = {"kind": "no counterpart"}
        if targets and (chance := self._random.random()) < 0.9:
            act = (
                {"kind": "confirmed", "target": targets[0]}
                if chance < 0.6
                else {"kind": "rejected", "target": targets[-1]}
            )
        status, _ = self._request(self._decide, urlencode({"screen": screen, "note": note} | act))
        if status < 500:  # after a 5xx nothing is promised either way
            (self.acknowledged if status == 200 else self.refused).append(note)

    def _request(self, path: str, body: str | None = None) -> tuple[int, str]:
        """Sends the same again until a reply comes."""
        broke = False
        while True:
            try:
                with closing(HTTPConnection("127.0.0.1", self._port, timeout=300)) as connection:
                    connection.request("POST" if body else "GET", path, body, self._headers)
                    reply = connection.getresponse()
                    text = reply.read().decode()
            except (OSError, HTTPException) as error:
                broke |= not isinstance(error, ConnectionRefusedError)
                time.sleep(0.3)
            else:
                self.resent += bool(broke and body)
                self.statuses.append(reply.status)
                return reply.status, text
