"""What is sent to an OpenAI-compatible server beside the prompt, and how its reply is read."""

import json
import math
from collections.abc import Callable
from typing import Any

from reasoning.llm.voter import Reply

ANSWER_TOKENS = 12  # room for "The answer is **B**", where the choice cannot be constrained
DESCRIPTION_TOKENS = 128
THINKING_TOKENS = 2048
TOP_LOGPROBS = 20  # vLLM's limit
LONGEST_REPLY = 4000  # characters

Fields = dict[str, Any]


def _plain(labels: str) -> Fields:
    return {"temperature": 0, "max_tokens": ANSWER_TOKENS if labels else DESCRIPTION_TOKENS}


def _with_logprobs(labels: str) -> Fields:
    return _plain(labels) | ({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if labels else {})


def _constrained(labels: str) -> Fields:
    """vLLM reads `structured_outputs` and llama.cpp reads `grammar`; each ignores the other's."""
    choice = {"structured_outputs": {"choice": list(labels)}, "grammar": f"root ::= [{labels}]"} if labels else {}
    return _with_logprobs(labels) | choice | {"chat_template_kwargs": {"enable_thinking": False}}


def _for_reasoning_models(labels: str) -> Fields:
    return {"max_completion_tokens": THINKING_TOKENS}


DIALECTS = (_constrained, _with_logprobs, _plain, _for_reasoning_models)


def read_reply(body: str, labels: str, clean: Callable[[str], str]) -> Reply:
    """Raises ValueError for anything but a chat completion. Usage and log-probabilities are optional."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        text = clean(choice["message"].get("content") or "")
        text = text[:LONGEST_REPLY].replace("\0", "\ufffd").encode(errors="replace").decode()
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("not a chat completion") from error
    usage = completion.get("usage")
    return Reply(
        text, _confidence(choice, text, labels), _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    )


def _count(usage: Any, field: str) -> int | None:
    count = usage.get(field) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and 0 <= count < 2**31 else None


def _confidence(choice: Any, text: str, labels: str) -> float | None:
    """Log-probabilities are taken before the constraint, so they are shared out again among the labels."""
    shares = dict.fromkeys(labels, 0.0)
    try:
        for entry in choice["logprobs"]["content"][0]["top_logprobs"]:
            if (label := entry["token"].strip()) in shares:
                shares[label] += math.exp(min(0, entry["logprob"]))
        share = shares[text.strip().rstrip(".")]
    except LookupError, TypeError, AttributeError:
        return None
    return share / sum(shares.values()) if share > 0 else None
