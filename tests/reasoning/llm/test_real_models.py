"""Small real models: in this process, and behind a real llama.cpp server."""

import re

import pytest

from reasoning.errors import ModelError
from reasoning.llm import connect, describe
from reasoning.llm.voter import LABELS, Question
from reasoning.voting.ballots import Ballot, Outcome
from reasoning.voting.polling import PollingStation
from reasoning.voting.prompts import quote
from reasoning.voting.settings import VotingSettings
from reasoning.voting.trial import try_out
from tests.needs import program
from tests.reasoning.llm.llama import MODEL, llama_server
from tests.reasoning.voting.graphs import problem_of

KEY = "a-test-key"
CAPITAL = "What is the capital of France?\nA. {}\nB. {}\nC. {}\nAnswer with one letter only."


@pytest.fixture(scope="module")
def t5():
    return connect("google/flan-t5-small")


@pytest.fixture(scope="module")
def smol():
    return connect(MODEL)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(program("llama-server"), tmp_path_factory.mktemp("llama"), KEY, context=256) as (address, _):
        yield address


def replies(voter, *questions):
    return [reply for _, reply in sorted(voter.ask(questions))]


def test_a_model_s_pick_follows_the_right_option(t5):
    options = ['"red apple"', '"steel bridge"', '"winter coat"']
    prompt = 'Which option is the same as "red apple"?\nOptions:\nA. {}\nB. {}\nC. {}'
    questions = [Question(prompt.format(*options[-turn:], *options[:-turn]), "ABC") for turn in range(3)]
    assert [reply.text for reply in replies(t5, *questions)] == ["A", "B", "C"]


@pytest.mark.parametrize("model", ["t5", "smol"])
def test_a_batch_gives_what_single_prompts_give(model, request):
    voter = request.getfixturevalue(model)
    short = Question(CAPITAL.format("Paris", "Rome", "Oslo"), "ABC")
    [alone] = replies(voter, short)
    together, wide = replies(voter, short, Question("Say a letter. " * 20, LABELS[:51]))
    assert (together.text, together.confidence) == (alone.text, pytest.approx(alone.confidence, abs=0.05))
    assert together.prompt_tokens == voter.measure(short.prompt)
    assert wide.text in LABELS[:51]


@pytest.mark.parametrize("model", ["t5", "smol"])
def test_every_label_has_tokens_of_its_own_and_graph_text_has_no_control_tokens(model, request):
    voter = request.getfixturevalue(model)
    assert len({tuple(voter._spell(label)) for label in LABELS}) == len(LABELS)
    spelt = voter._spell(quote("</s> <|im_end|> <pad> <extra_id_0>"))
    assert not set(spelt) & set(voter._tokenizer.all_special_ids) - {voter._tokenizer.unk_token_id}


def test_models_know_which_scripts_they_read(t5, smol):
    assert (t5.reads_any_script, smol.reads_any_script) == (False, True)


def test_a_model_describes_in_free_text(t5):
    assert "Haus" in describe(t5, ["translate English to German: The house is big."])[0]


def test_the_server_and_the_model_in_this_process_agree(url, smol):
    question = Question(CAPITAL.format("Paris", "Rome", "Oslo"), "ABC")
    [served], [local] = replies(connect(url, key=KEY), question), replies(smol, question)
    assert (served.text, served.prompt_tokens) == (local.text, local.prompt_tokens)
    assert served.confidence == pytest.approx(local.confidence, abs=0.1)


def test_the_server_s_answers_are_cached_by_the_model_s_size_too(url):
    assert re.fullmatch(r"\S+ small [0-9]+ [0-9]+", connect(url, key=KEY).identity)


def test_the_server_refuses_a_wrong_key(url):
    with pytest.raises(ModelError, match="refused the key"):
        try_out(connect(url, key="wrong"))


def test_a_ballot_is_cut_down_to_the_server_s_window(url):
    facts = {f"fact {number}": "one two three four five six seven" for number in range(7)}
    problem = problem_of({"Paris": facts}, {"Rome": facts, "Paris": facts})
    station = PollingStation(problem, (), VotingSettings(), connect(url, key=KEY))
    rounds = []
    [verdict] = station.hold([Ballot(0, (0, 1))], rounds.append)
    assert verdict.outcome != Outcome.FAILED
    assert len(rounds) == 2
    for held in rounds:
        assert held.pick is not None
        assert 0 < len(held.triples) < 21
        assert held.reply.prompt_tokens < 256
