"""A caller of the API, with a token."""

import json

from django.test import Client

from alignment_app.services.tokens import create_token


class Program:
    def __init__(self, user, under=""):
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {create_token(user, 'test')}"}
        )
        self.root = f"/api/v1/{under}"

    def get(self, path="", status=200, **query):
        return self._answer(self.client.get(self.root + path, query), status)

    def send(self, path="", status=200, method="POST", **body):
        return self._answer(self.client.generic(method, self.root + path, json.dumps(body), "application/json"), status)

    def upload(self, path, status, **form):
        return self._answer(self.client.post(self.root + path, form), status)

    def _answer(self, reply, status):
        assert reply.status_code == status, reply.getvalue()
        return reply.json() if reply.get("Content-Type") == "application/json" else reply.getvalue()
