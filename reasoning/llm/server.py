"""A model behind the OpenAI chat protocol: vLLM, llama.cpp, `transformers serve`, Ollama or a hosted service."""

import random
import re
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import openai

from reasoning.errors import ModelError
from reasoning.llm.address import check_key, check_url
from reasoning.llm.protocol import DIALECTS, read_reply
from reasoning.llm.voter import Failure, Question, Replies, Reply

# Ollama silently cuts prompts at 4,096 tokens on small GPUs, so stay well below.
WINDOW = 3000
PAUSES = (0.5, 1, 2, 4, 8, 16)  # seconds before each further attempt
LONGEST_PAUSE = 60
FAULTS = 2  # timeouts and internal errors after which a request is still repeated
# A failed request is a strike, and one that never got through is several. Any reply clears them.
UNREACHABLE, DOWN = 8, 24
TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)|maximum.{0,30}(length|tokens)", re.IGNORECASE)
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ServerVoter:
    served = True
    reads_any_script = True
    window = WINDOW

    def __init__(self, url: str, model: str, key: str, concurrency: int, timeout: float, patient: bool) -> None:
        self._url, self._key, self._concurrency = check_url(url), check_key(key), concurrency
        # Prompts go to the named server alone: not where it redirects, and not through a proxy to reach this machine.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=urlsplit(url).hostname not in LOOPBACK)
        # Without a key of ours, the client would send the environment's OPENAI_API_KEY to whatever server this is.
        self._client = openai.OpenAI(
            base_url=self._url, api_key=self._key or "none", timeout=timeout, max_retries=0, http_client=http
        )
        self._pauses = PAUSES if patient else ()
        self._dialect = self._strikes = self._answered = 0
        listed = self._listed_models(needed=not model)
        self.name = self._choose_model(model, list(listed))
        self.identity = f"{self._url} {self.name}{listed.get(self.name, '')}"

    def measure(self, prompt: str) -> int:
        return len(prompt.encode(errors="replace")) // 3

    def ask(self, questions: Sequence[Question]) -> Replies:
        """After a fatal error nothing more is sent, but the replies that are under way are still handed over."""
        stop, fatal = Event(), None
        # Unlike an executor's, these threads do not hold up Ctrl-C until a slow server has answered.
        with ThreadPool(self._concurrency) as pool:
            results = pool.imap_unordered(lambda task: (task[0], self._ask(task[1], stop)), enumerate(questions))
            try:
                for index, result in results:
                    if isinstance(result, ModelError):
                        fatal = fatal or result
                    elif result:
                        yield index, result
            finally:
                stop.set()
        if fatal:
            raise fatal

    def _ask(self, question: Question, stop: Event) -> Reply | Failure | ModelError | None:
        if stop.is_set():
            return None
        answered = self._answered
        try:
            reply = self._negotiate(question, stop)
        except (openai.APIError, ValueError) as error:
            return self._failure(error, self._answered > answered, stop)
        self._strikes, self._answered = 0, self._answered + 1
        return reply

    def _negotiate(self, question: Question, stop: Event) -> Reply:
        """Servers refuse fields that they don't know, so ask more plainly until one way works, and keep to it."""
        dialect = self._dialect
        while True:
            try:
                body = _patiently(partial(self._post, question, dialect), self._pauses, stop)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                dialect += 1
                if dialect == len(DIALECTS) or _too_long(error):
                    raise
            else:
                self._dialect = max(self._dialect, dialect)
                return read_reply(body, question.labels, self._hide_key)

    def _post(self, question: Question, dialect: int) -> str:
        response = self._client.chat.completions.with_raw_response.create(
            model=self.name,
            messages=[{"role": "user", "content": question.prompt}],
            extra_body=DIALECTS[dialect](question.labels),
        )
        return response.text

    def _failure(self, error: Exception, alone: bool, stop: Event) -> Failure | ModelError:
        """A request that failed `alone`, while others were answered, says nothing against the server."""
        cause = self._explain(error)
        if _too_long(error):
            return Failure(cause, too_long=True)
        if not alone:
            self._strikes += UNREACHABLE if isinstance(error, openai.APIConnectionError) else 1
        if _status(error) in (401, 403, 404) or self._strikes >= DOWN:
            stop.set()
            self._strikes = 0
            return self._unusable(error)
        return Failure(cause)

    def _unusable(self, error: Exception) -> ModelError:
        return ModelError(f"The server at {self._url} cannot be used: {self._explain(error)}")

    def _listed_models(self, needed: bool) -> dict[str, str]:
        """Each name with what stands behind it. Asking also finds a wrong address or key before any work is done."""
        try:
            entries = _patiently(self._client.models.list, self._pauses[:2], Event()).data
            return {str(entry.id): _weights(entry) for entry in entries}
        except openai.APIError as error:
            if needed or _status(error) in (0, 401):
                raise self._unusable(error) from None
        except ValueError, AttributeError, TypeError:
            if needed:
                raise ModelError(f"{self._url} does not answer like an OpenAI-compatible server.") from None
        return {}

    def _choose_model(self, model: str, names: list[str]) -> str:
        # A server may know more names than it lists, or list none, so a given name is left for it to refuse.
        if model or len(names) == 1:
            return model or names[0]
        offered = self._hide_key(", ".join(names[:10]))[:500] or "none"
        raise ModelError(f"Name the model to use at {self._url}. It offers: {offered}.")

    def _explain(self, error: Exception) -> str:
        if isinstance(error, openai.APITimeoutError):
            return "it did not answer in time. Raise the timeout, or send fewer requests at once."
        if isinstance(error, openai.APIConnectionError):
            return "it could not be reached. Check that it is running, and its address."
        if not isinstance(error, openai.APIStatusError):
            return "its reply was not a chat completion."
        if error.status_code in (401, 403):
            return f"it refused the key (HTTP {error.status_code})."
        advice = " Check the model's name, and that the address ends in /v1." if error.status_code == 404 else ""
        return f"HTTP {error.status_code} ({' '.join(self._hide_key(_message(error)).split())[:200]}).{advice}"

    def _hide_key(self, text: str) -> str:
        """Some servers repeat a request's headers. Keys of a few letters are placeholders, and could be an answer."""
        return text.replace(self._key, "[key]") if len(self._key) > 3 else text


def _patiently[Result](request: Callable[[], Result], pauses: Sequence[float], stop: Event) -> Result:
    """Repeat a request with growing pauses while the server is busy, unreachable or slow."""
    faults = 0
    for pause in pauses:
        try:
            return request()
        except openai.APIError as error:
            faults += isinstance(error, openai.APITimeoutError) or _status(error) == 500
            if not _passing(error) or faults > FAULTS or stop.wait(_pause(error, pause)):
                raise
    return request()


def _weights(entry: object) -> str:
    """What tells two models that are served under one alias apart: vLLM's `root`, and llama.cpp's sizes."""
    meta = getattr(entry, "meta", None)
    sizes = [meta.get("n_params"), meta.get("size")] if isinstance(meta, dict) else []
    return "".join(f" {part}" for part in (getattr(entry, "root", None), *sizes) if part)


def _status(error: Exception) -> int:
    return error.status_code if isinstance(error, openai.APIStatusError) else 0


def _passing(error: openai.APIError) -> bool:
    busy = _status(error) in (408, 429) or _status(error) >= 500
    return (busy and not _too_long(error)) or isinstance(error, openai.APIConnectionError)


def _pause(error: openai.APIError, planned: float) -> float:
    asked = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    wait = float(asked) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else 0
    return min(max(wait, planned * random.uniform(0.75, 1.25)), LONGEST_PAUSE)


def _too_long(error: Exception) -> bool:
    if not isinstance(error, openai.APIStatusError):
        return False
    return error.status_code == 413 or (error.status_code in (400, 422, 500) and bool(TOO_LONG.search(str(error.body))))


def _message(error: openai.APIStatusError) -> str:
    body: Any = error.body
    text = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
    return "".join(filter(str.isprintable, str(text or "no message")[:10_000]))
