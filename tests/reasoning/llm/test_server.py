"""The client against scripted servers."""

import math
import threading

import pytest

from benchmarks.site import free_port
from reasoning.errors import ModelError
from reasoning.llm import connect, describe, server
from reasoning.llm.cache import CachedVoter
from reasoning.llm.voter import Failure, Question, Reply
from tests.reasoning.llm.scripted import HANG_UP, prompt_of, refuses, says, scripted

KEY = "sk-very-secret"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(server, "PAUSES", (0.001,) * len(server.PAUSES))


def ask(voter, count=1):
    results = dict(voter.ask([Question(f"question {number}", "ABC") for number in range(count)]))
    return [results[number] for number in range(count)]


def in_turn(*replies):
    queue = iter(replies)
    return lambda body: next(queue)


def test_asks_for_a_constrained_choice_and_shares_log_probabilities_among_the_labels():
    tops = [
        {"token": token, "logprob": math.log(p)} for token, p in [("The", 0.5), ("B", 0.2), (" B", 0.1), ("A", 0.1)]
    ]
    choice = {"message": {"content": "B"}, "logprobs": {"content": [{"top_logprobs": tops}]}}
    with scripted(
        lambda body: (200, {"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 1}})
    ) as s:
        assert ask(connect(s.url)) == [Reply("B", pytest.approx(0.75), 9, 1)]
    [sent] = s.requests
    assert (sent["model"], sent["top_logprobs"], sent["temperature"]) == ("scripted", 20, 0)
    assert sent["structured_outputs"] == {"choice": ["A", "B", "C"]}
    assert sent["chat_template_kwargs"] == {"enable_thinking": False}


def test_requests_are_concurrent():
    together = threading.Barrier(4)
    with scripted(lambda body: says("A") if together.wait(30) >= 0 else None) as s:
        assert ask(connect(s.url, concurrency=4), 8) == [Reply("A")] * 8


@pytest.mark.parametrize("known", [{"temperature", "max_tokens"}, {"max_completion_tokens"}])
def test_a_server_that_refuses_unknown_fields_is_asked_plainly_from_then_on(known):
    with scripted(lambda body: refuses(422) if set(body) - known - {"model", "messages"} else says("C")) as s:
        voter = connect(s.url, concurrency=1)
        assert ask(voter) == [Reply("C")]
        s.requests.clear()
        assert ask(voter, 3) == [Reply("C")] * 3
    assert len(s.requests) == 3


@pytest.mark.parametrize("fault", [refuses(429), refuses(503), refuses(500), HANG_UP])
def test_passing_faults_are_waited_out(fault):
    with scripted(in_turn(fault, fault, says("A"))) as s:
        assert ask(connect(s.url)) == [Reply("A")]


def test_pauses_grow_and_obey_retry_after(monkeypatch):
    waits = []

    class Recorded(threading.Event):
        def wait(self, timeout=None):
            waits.append(timeout)

    monkeypatch.setattr(server, "PAUSES", (1, 2, 4, 8))
    monkeypatch.setattr(server, "Event", Recorded)
    busy = [refuses(503), refuses(503), refuses(429, Retry_After="30"), refuses(429, Retry_After="86400")]
    with scripted(in_turn(*busy, says("A"))) as s:
        ask(connect(s.url))
    assert waits == [pytest.approx(1, rel=0.26), pytest.approx(2, rel=0.26), 30, server.LONGEST_PAUSE]


def test_a_silent_server_is_a_failure():
    released = threading.Event()
    with scripted(lambda body: released.wait(30) and HANG_UP) as s:
        voter = connect(s.url)
        voter._client = voter._client.with_options(timeout=0.05)
        [failure] = ask(voter)
        released.set()
    assert "in time" in failure.cause


@pytest.mark.parametrize(("status", "advice"), [(401, "refused the key"), (404, "Check the model's name")])
def test_a_wrong_key_or_model_stops_at_once_and_the_key_is_not_repeated(status, advice):
    with scripted(lambda body: refuses(status, f"bad {KEY}")) as s, pytest.raises(ModelError, match=advice) as caught:
        ask(connect(s.url, "m", KEY, concurrency=1), 20)
    assert len(s.requests) == 1
    assert KEY not in str(caught.value)
    assert caught.value.__cause__ is None


def test_a_key_that_a_server_repeats_is_hidden():
    with scripted(in_turn(says(f"you sent {KEY}"), refuses(418, "x" * 190 + KEY))) as s:
        reply, failure = ask(connect(s.url, key=KEY, concurrency=1), 2)
    assert s.keys == {f"Bearer {KEY}"}
    assert reply.text == "you sent [key]"
    assert KEY[:5] not in failure.cause


def test_another_service_s_key_is_not_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with scripted(lambda body: says("A")) as s:
        ask(connect(s.url))
    assert s.keys == {"Bearer none"}


def test_redirects_are_not_followed():
    with scripted(lambda body: says("A")) as elsewhere:
        with scripted(lambda body: refuses(307, Location=f"{elsewhere.url}/chat/completions")) as s:
            [failure] = ask(connect(s.url))
        assert isinstance(failure, Failure)
        assert not elsewhere.requests


def test_too_long_a_prompt_is_told_from_other_refusals():
    with scripted(lambda body: refuses(400, "This model's maximum context length is 512 tokens.")) as s:
        [failure] = ask(connect(s.url))
    assert failure.too_long
    assert len(s.requests) == 1


@pytest.mark.parametrize("body", [b"<html>", b"[]", {}, {"choices": []}, {"choices": [{"message": {"content": 5}}]}])
def test_a_reply_that_is_no_completion_is_a_failure_and_not_a_vote(body):
    with scripted(lambda _: (200, body)) as s:
        assert ask(connect(s.url)) == [Failure("its reply was not a chat completion.")]


def test_odd_replies_can_be_stored():
    with scripted(in_turn(says(None, usage=None), says("\0\ud800" + "x" * 10**5, usage={"prompt_tokens": -1}))) as s:
        empty, odd = ask(connect(s.url, concurrency=1), 2)
    assert empty == Reply("")
    assert odd == Reply("\ufffd?" + "x" * 3998)


def test_a_server_that_dies_is_given_up_and_nothing_is_paid_for_twice(tmp_path):
    with scripted(lambda body: says("A") if len(s.requests) <= 5 else HANG_UP) as s:
        voter = CachedVoter(connect(s.url, concurrency=1), tmp_path)
        with pytest.raises(ModelError, match="could not be reached"):
            ask(voter, 50)
        s.requests.clear()
        s.script = lambda body: says("B")
        assert [reply.text for reply in ask(voter, 50)] == ["A"] * 5 + ["B"] * 45
        assert len(s.requests) == 45
        assert ask(CachedVoter(connect(s.url, "another model"), tmp_path)) == [Reply("B")]


@pytest.mark.parametrize("other", [{"root": "another/model"}, {"meta": {"n_params": 7, "size": 9}}])
def test_another_model_under_the_same_name_is_asked_anew(tmp_path, other):
    with scripted(in_turn(says("A"), says("B"))) as s:
        answers = []
        for s.details in ({"created": 1}, {"created": 2}, other):
            answers += ask(CachedVoter(connect(s.url), tmp_path))
    assert [(reply.text, reply.cached) for reply in answers] == [("A", False), ("A", True), ("B", False)]


def test_the_model_must_be_named_when_there_are_several():
    with scripted(None, models=["one", "two"]) as s, pytest.raises(ModelError, match="It offers: one, two"):
        connect(s.url)


def test_a_wrong_address_is_found_before_any_work():
    with pytest.raises(ModelError, match="could not be reached"):
        connect(f"http://127.0.0.1:{free_port()}/v1", "m")


@pytest.mark.parametrize(
    "url", ["ftp://127.0.0.1/v1", "http://", "http://u:secret@127.0.0.1/", "http://127.0.0.1/?secret"]
)
def test_bad_addresses_are_refused_without_being_repeated(url):
    with pytest.raises(ModelError, match="address") as caught:
        connect(url)
    assert "secret" not in str(caught.value)


def test_descriptions_are_free_text_in_the_order_asked():
    with scripted(lambda body: says(prompt_of(body).upper())) as s:
        assert describe(connect(s.url), ["one", "two", "three"]) == ["ONE", "TWO", "THREE"]
    assert not any("grammar" in body for body in s.requests)
