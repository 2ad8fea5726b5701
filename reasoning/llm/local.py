"""A model in this process. A round is one forward pass: the option letters' logits are the answer."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from reasoning.errors import ModelError, first_line
from reasoning.hardware import device, fast_dtype
from reasoning.hub import fetch_model
from reasoning.llm.voter import Failure, Question, Replies, Reply
from reasoning.progress import Progress

WIDEST_WINDOW = 2048
BATCH_TOKENS = {"cpu": 2048, "mps": 4096, "cuda": 16384}
DESCRIPTION_TOKENS = 64
OTHER_SCRIPTS = "中 Ж ا"


class LocalVoter:
    served = False

    def __init__(self, name: str, progress: Progress) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name, self._folder = name, fetch_model(name, progress)
        self._config = self._load(AutoConfig)
        self._seq2seq = bool(self._config.is_encoder_decoder)
        if not self._seq2seq and not any(map(_generates, self._config.architectures or [])):
            raise ModelError(f"{name} does not generate text, so it cannot vote. Choose an instruction-tuned model.")
        self._tokenizer = self._load(AutoTokenizer, padding_side="right" if self._seq2seq else "left")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._limit = getattr(self._config, "max_position_embeddings", None) or 4 * WIDEST_WINDOW
        self.window = min(self._tokenizer.model_max_length, self._limit, WIDEST_WINDOW)
        self.reads_any_script = self._tokenizer.unk_token_id not in self._spell(OTHER_SCRIPTS)
        changed = max(file.stat().st_mtime for file in self._folder.rglob("*.safetensors"))
        self.identity = f"{self._folder.resolve()} {changed}"

    def measure(self, prompt: str) -> int:
        return len(self._encode(prompt))

    def ask(self, questions: Sequence[Question]) -> Replies:
        tokens = [self._encode(question.prompt) for question in questions]
        choices: list[int] = []
        texts: list[int] = []
        for index, question in enumerate(questions):
            if len(tokens[index]) + (0 if question.labels else DESCRIPTION_TOKENS) > self._limit:
                yield index, Failure(f"the prompt is longer than the model's {self._limit:,} tokens", too_long=True)
            else:
                (choices if question.labels else texts).append(index)
        for batch in chain(_batches(choices, tokens), _batches(texts, tokens)):
            prompts, labels = [tokens[index] for index in batch], [questions[index].labels for index in batch]
            try:
                replies = self._choose(prompts, labels) if labels[0] else self._write(prompts)
            except RuntimeError as error:  # such as a want of memory
                raise ModelError(f"The model {self.name} could not be run: {first_line(error)}") from error
            yield from zip(batch, replies, strict=True)

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self._folder, local_files_only=True, trust_remote_code=False, **options)
        except Exception as error:  # the loaders raise a dozen unrelated types for a damaged or foreign folder
            raise ModelError(f"The model {self.name} could not be loaded: {first_line(error)}") from error

    @cached_property
    def _model(self) -> Any:
        kind = AutoModelForSeq2SeqLM if self._seq2seq else AutoModelForCausalLM
        return self._load(kind, dtype=fast_dtype(), use_safetensors=True).to(device()).eval()

    def _spell(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _encode(self, prompt: str) -> list[int]:
        if not self._tokenizer.chat_template:
            return list(self._tokenizer.encode(prompt))
        chat = [{"role": "user", "content": prompt}]
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return self._spell(self._tokenizer.apply_chat_template(chat, **options))

    def _padded(self, prompts: list[list[int]]) -> Any:
        return self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(device())

    def _choose(self, prompts: list[list[int]], labels: list[str]) -> list[Reply]:
        with torch.inference_mode():
            steps = self._logits(self._padded(prompts)).float().log_softmax(-1).cpu()
        replies = []
        for prompt, letters, step in zip(prompts, labels, steps, strict=True):
            shares = torch.stack([self._likelihood(letter, step) for letter in letters]).softmax(0)
            replies.append(Reply(letters[int(shares.argmax())], float(shares.max()), len(prompt), 1))
        return replies

    def _logits(self, inputs: Any) -> Any:
        """The logits of a reply's first token. T5 spells some letters as a space and the letter, so it gets two."""
        if self._seq2seq:
            start = torch.tensor([self._config.decoder_start_token_id, *self._space], device=device())
            return self._model(**inputs, decoder_input_ids=start.expand(len(inputs.input_ids), -1)).logits
        positions = (inputs.attention_mask.cumsum(-1) - 1).clamp(min=0)
        return self._model(**inputs, position_ids=positions, logits_to_keep=1, use_cache=False).logits[:, -1:]

    @cached_property
    def _space(self) -> list[int]:
        return self._spell("X")[:-1]

    def _likelihood(self, letter: str, steps: Any) -> Any:
        spelling = self._spell(letter)[-len(steps) :]
        return sum(steps[place, token] for place, token in enumerate(spelling))

    def _write(self, prompts: list[list[int]]) -> list[Reply]:
        inputs, pad = self._padded(prompts), self._tokenizer.pad_token_id
        written = self._model.generate(**inputs, max_new_tokens=DESCRIPTION_TOKENS, do_sample=False, pad_token_id=pad)
        if not self._seq2seq:
            written = written[:, inputs.input_ids.shape[1] :]
        return [
            Reply(self._tokenizer.decode(row, skip_special_tokens=True), None, len(prompt), int((row != pad).sum()))
            for prompt, row in zip(prompts, written, strict=True)
        ]


def _generates(architecture: str) -> bool:
    return architecture.endswith(("ForCausalLM", "LMHeadModel", "ForConditionalGeneration"))


def _batches(indexes: list[int], tokens: list[list[int]]) -> Iterator[list[int]]:
    """Prompts of like length together, so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(indexes, key=lambda index: len(tokens[index])):
        if batch and (len(batch) + 1) * len(tokens[index]) > BATCH_TOKENS[device().type]:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
