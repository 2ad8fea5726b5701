from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from reasoning.errors import Cancelled, ModelError
from reasoning.hub import fetch_model
from reasoning.retrieval import encoding
from reasoning.retrieval.encoding import cached_vectors, encode, equal_length_batches
from reasoning.retrieval.selector import Workspace

SMALL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Counting:
    """Stands in for a caller that shares encoding out, and records what it is asked for."""

    def __init__(self):
        self.asked = []

    def __call__(self, model, texts, progress):
        self.asked += texts
        return np.array([[len(text) / 3, len(model)] for text in texts], np.float32)


def test_the_fast_path_gives_the_models_own_vectors():
    texts = ["Moscow", "Москва", "Moscow", "", "a name of rather more tokens than the others", "word " * 600]
    plain = encoding.read_model(SMALL_MODEL, fetch_model(SMALL_MODEL)).encode(texts, normalize_embeddings=True)
    fast = encode(SMALL_MODEL, texts)
    assert ((fast * plain).sum(1) / np.linalg.norm(fast, axis=1) > 0.99).all()  # 8 bits cost up to .006


def test_a_vector_does_not_depend_on_the_texts_beside_it():
    alone = encode(SMALL_MODEL, ["Moscow"])[0]
    among = encode(SMALL_MODEL, ["Moscow", "Paris", "!", "水", "the", "1999"])[0]
    assert alone @ among / np.linalg.norm(alone) / np.linalg.norm(among) > 0.9999


def test_encoding_can_be_cancelled():
    def cancel(step, done=0, total=0):
        if step == encoding.STEP:
            raise Cancelled

    with pytest.raises(Cancelled):
        encode(SMALL_MODEL, ["Moscow"], cancel)


def test_a_folder_that_holds_no_encoder_is_refused_plainly(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelError, match="cannot be used as an encoder"):
        encode(str(tmp_path), ["Moscow"])


def test_a_batch_holds_one_token_length_and_every_text_is_in_one():
    tokens = [[1] * (1 + place % 3) for place in range(5000)]
    batches = list(equal_length_batches(tokens))
    assert all(len({len(tokens[place]) for place in batch}) == 1 for batch in batches)
    assert sorted(place for batch in batches for place in batch) == list(range(5000))


def test_a_text_is_encoded_once_for_each_model_and_the_cache_changes_no_vector(tmp_path):
    counting = Counting()
    workspace = Workspace(cache=tmp_path, encode=counting)
    cached_vectors("one", ["a", "bb", "a"], workspace)
    again = cached_vectors("one", ["bb", "c\0\ud800", "a"], workspace)
    cached_vectors("another", ["a"], workspace)
    assert counting.asked == ["a", "bb", "c\0\ud800", "a"]
    assert np.array_equal(again, cached_vectors("one", ["bb", "c\0\ud800", "a"], Workspace(encode=counting)))


def test_a_folder_trained_again_does_not_get_its_old_vectors(tmp_path):
    counting, folder = Counting(), tmp_path / "model"
    folder.mkdir()
    for weights in b"first", b"and second":
        (folder / "model.safetensors").write_bytes(weights)
        cached_vectors(str(folder), ["a"], Workspace(cache=tmp_path / "cache", encode=counting))
    assert counting.asked == ["a", "a"]


def test_several_runs_can_fill_one_cache_at_once(tmp_path):
    texts = ["x" * length for length in range(1200)]
    with ThreadPoolExecutor(6) as pool:
        runs = pool.map(lambda _: cached_vectors("one", texts, Workspace(cache=tmp_path, encode=Counting())), range(6))
    assert all(np.allclose(vectors[:, 0], np.arange(1200) / 3, rtol=1e-3) for vectors in runs)
