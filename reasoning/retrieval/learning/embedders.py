"""A sentence encoder run with gradients over a fixed list of texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn.utils.rnn import pad_sequence

from reasoning.graph import Numbers
from reasoning.hardware import fast_dtype
from reasoning.progress import Progress
from reasoning.retrieval.encoding import equal_length_batches
from reasoning.retrieval.learning.training import Weights

# Their layers take nothing but states and a mask, so the stack can be cut in two.
BERT_FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")
ROW_TOKENS = 96
BATCH_TEXTS = 128


class Embedder:
    """Trains every weight, with dropout, as the papers do."""

    def __init__(self, model: SentenceTransformer, texts: Sequence[str]) -> None:
        self.model = model
        self.tokens = model.tokenizer(list(texts), truncation=True, max_length=model.max_seq_length)["input_ids"]

    @property
    def weights(self) -> Weights:
        return {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}

    def __call__(self, texts: Numbers) -> torch.Tensor:
        """Unit vectors, for texts given by their place in the list."""
        with self._precision():
            features = self._token_states(texts)
            for module in list(self.model)[1:]:
                features = module(features)
        return torch.nn.functional.normalize(features["sentence_embedding"].float(), dim=1)

    def vectors(self, texts: Numbers, progress: Progress, step: str) -> torch.Tensor:
        """The same without gradients, for any number of texts."""
        batches = []
        with torch.no_grad():
            for start in range(0, len(texts), BATCH_TEXTS):
                progress(step, start, len(texts))
                batches.append(self(texts[start : start + BATCH_TEXTS]))
        return torch.cat(batches)

    def _token_states(self, texts: Numbers) -> dict[str, torch.Tensor]:
        batch = self.model.tokenizer.pad({"input_ids": [self.tokens[text] for text in texts]}, return_tensors="pt")
        self.model.train(torch.is_grad_enabled())
        states = self.model[0].auto_model(**batch.to(self.model.device)).last_hidden_state
        return {"token_embeddings": states, "attention_mask": batch["attention_mask"]}

    def _precision(self) -> Any:
        return torch.autocast(self.model.device.type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16)


class TopEmbedder(Embedder):
    """Trains the top layers alone, so that the others are run once for each text and not once an epoch."""

    def __init__(self, model: SentenceTransformer, texts: Sequence[str], layers: int, progress: Progress) -> None:
        super().__init__(model.eval(), texts)
        body = model[0].auto_model.requires_grad_(False)
        self.top = body.encoder.layer[-layers:].requires_grad_(True)
        frozen = torch.nn.Sequential(body.embeddings, *body.encoder.layer[:-layers])
        self.states: dict[int, torch.Tensor] = {}
        for batch in equal_length_batches(self.tokens):
            progress("Reading the seeds", len(self.states), len(texts))
            with torch.no_grad(), self._precision():
                states = frozen(torch.tensor([self.tokens[text] for text in batch], device=model.device))
            self.states.update(zip(batch, states.to(fast_dtype()), strict=True))

    def _token_states(self, texts: Numbers) -> dict[str, torch.Tensor]:
        """Several texts share a row, hidden from each other by the mask: padding would double the work."""
        states = [self.states[text] for text in texts]
        lengths = [len(state) for state in states]
        owner = torch.as_tensor(_pack(lengths), device=self.model.device)
        used = owner >= 0
        hidden = states[0].new_zeros((*owner.shape, states[0].shape[1]))
        hidden[used] = torch.cat(states)
        mask = owner[:, None, :, None] == owner[:, None, None, :]
        for layer in self.top:
            hidden = layer(hidden, mask)
        ones = torch.ones(sum(lengths), dtype=torch.long, device=owner.device)
        attention = pad_sequence(ones.split(lengths), batch_first=True)
        padded = hidden.new_zeros((*attention.shape, hidden.shape[2]))
        padded[attention.bool()] = hidden[used]
        return {"token_embeddings": padded, "attention_mask": attention}


def _pack(lengths: Sequence[int]) -> Numbers:
    """Rows of token slots, each holding the place of its text or -1. Texts keep their order."""
    width = max(lengths) * -(-ROW_TOKENS // max(lengths))
    rows: list[list[int]] = [[]]
    for text, length in enumerate(lengths):
        if len(rows[-1]) + length > width:
            rows.append([])
        rows[-1] += [text] * length
    return np.array([row + [-1] * (width - len(row)) for row in rows], np.int32)


def embedder(model: SentenceTransformer, texts: Sequence[str], layers: int | None, progress: Progress) -> Embedder:
    if layers and model[0].auto_model.config.model_type in BERT_FAMILY:
        return TopEmbedder(model, texts, layers, progress)
    return Embedder(model, texts)
