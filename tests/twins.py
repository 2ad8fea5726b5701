"""Two small graphs that say the same things in two made-up languages, and an encoder small enough to train on them."""

import random
from itertools import combinations
from string import ascii_lowercase

import numpy as np

from reasoning.formats.builder import GraphBuilder
from reasoning.problem import Known, Problem
from reasoning.studies.trial import Benchmark

WORDS = {side: [f"{side}{letter}" for letter in ascii_lowercase[:14]] for side in ("ka", "zu")}


def twins(size=120, seeds=60, translated=False, random_seed=0):
    """A name is three words. Unless `translated`, both graphs use the same ones. Numbers give no pair away."""
    chance = random.Random(random_seed)
    names = chance.sample(list(combinations(range(14), 3)), size)
    edges = [(a, chance.choice(["near", "above"]), chance.randrange(size)) for a in range(size) for _ in range(3)]
    graphs, numbers = [], []
    for prefix, words in (("s", WORDS["ka"]), ("t", WORDS["zu" if translated else "ka"])):
        ids, builder = [f"{prefix}{number}" for number in chance.sample(range(size), size)], GraphBuilder()
        for id_, name in zip(ids, names, strict=True):
            builder.entity(id_, " ".join(words[word] for word in name))
            builder.attribute(id_, f"mark {ascii_lowercase[name[0]]}", words[name[1]])
        for a, predicate, b in edges:
            builder.relation(ids[a], predicate, ids[b])
        graphs.append(builder.build())
        numbers.append([graphs[-1].numbers[id_] for id_ in ids])
    pairs = np.array(numbers, np.int32).T
    return Benchmark(Problem(*graphs, Known(pairs[:seeds])), pairs[seeds:])


def write_encoder(folder):
    """A BERT with random weights."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = [*ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase), *".:;,", *WORDS["ka"], *WORDS["zu"]]
    vocabulary = {token: n for n, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces])}
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), initializer_range=0.15, **shape)).save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)
