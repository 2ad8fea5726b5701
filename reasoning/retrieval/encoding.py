"""Texts become vectors: each distinct text once, and never twice where there is a cache."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from reasoning.errors import ModelError, first_line
from reasoning.graph import Floats
from reasoning.progress import Progress, silent
from reasoning.retrieval.selector import Workspace

TOKENS_A_BATCH = 2048
TEXTS_A_SAVE = 20_000
STEP = "Encoding names"

_loaded: dict[str, Any] = {}  # the last model used, since a worker is handed one chunk after another


def encode(model: str, texts: Sequence[str], progress: Progress = silent) -> Floats:
    """One vector a text, as the model's own modules give it."""
    if not texts:
        return np.empty((0, 0), np.float32)
    encoder = _load(model, progress)
    distinct = sorted(set(texts))
    vectors: dict[str, Floats] = {}
    tokens = encoder.tokenizer(distinct, truncation=True, max_length=encoder.max_seq_length)["input_ids"]
    for batch in equal_length_batches(tokens):
        progress(STEP, len(vectors), len(distinct))
        encoded = _forward(encoder, [tokens[place] for place in batch])
        vectors.update(zip((distinct[place] for place in batch), encoded, strict=True))
    return np.stack([vectors[text] for text in texts])


def cached_vectors(model: str, texts: Sequence[str], workspace: Workspace) -> Floats:
    """Like `encode`, through the workspace's cache and its own way of encoding, where it has them.

    Vectors are rounded to half precision, cached or not, so that a cache never changes a result.
    """
    if not texts:
        return np.empty((0, 0), np.float32)
    with closing(_open_cache(model, workspace.cache)) as cache:
        found = _look_up(cache, set(texts))
        missing = sorted(set(texts) - set(found))
        for start in range(0, len(missing), TEXTS_A_SAVE):
            chunk = missing[start : start + TEXTS_A_SAVE]
            vectors = (workspace.encode or encode)(model, chunk, _from(start, len(missing), workspace.progress))
            fresh = dict(zip(chunk, map(bytes, vectors.astype(np.float16)), strict=True))
            with cache:
                cache.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)", ((_digest(t), fresh[t]) for t in chunk)
                )
            found |= fresh
    return np.frombuffer(b"".join(found[text] for text in texts), np.float16).reshape(len(texts), -1).astype(np.float32)


def _from(start: int, whole: int, progress: Progress) -> Progress:
    """Reports a chunk's progress as part of the whole."""

    def report(step: str, done: int = 0, total: int = 0) -> None:
        progress(step, *((start + done, whole) if step == STEP else (done, total)))

    return report


def model_identity(model: str) -> str:
    """A folder may be trained again under its old name, so its files count too."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _open_cache(model: str, folder: Path | None) -> sqlite3.Connection:
    """One SQLite file a model, whose locks make it safe to share between processes."""
    path: Path | str = ":memory:"
    if folder is not None:
        (folder / "vectors").mkdir(parents=True, exist_ok=True)
        path = folder / "vectors" / f"{_digest(model_identity(model)).hex()}.sqlite3"
    cache = sqlite3.connect(path, timeout=120)
    cache.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    return cache


def _look_up(cache: sqlite3.Connection, texts: set[str]) -> dict[str, bytes]:
    by_digest = {_digest(text): text for text in texts}
    digests, found = iter(by_digest), {}
    while some := list(islice(digests, 500)):
        rows = cache.execute(f"SELECT text, vector FROM vectors WHERE text IN ({','.join('?' * len(some))})", some)
        found.update({by_digest[digest]: vector for digest, vector in rows})
    return found


def _load(model: str, progress: Progress) -> Any:
    from reasoning.hub import fetch_model

    identity = model_identity(model)
    if identity not in _loaded:
        folder = fetch_model(model, progress)
        progress("Loading the encoder")
        _loaded.clear()
        _loaded[identity] = _made_fast(read_model(model, folder)).eval()
    return _loaded[identity]


def _made_fast(encoder: Any) -> Any:
    """Only BERT is rounded to 8 bits: other kinds of model may have outlying activations, which that would ruin."""
    from reasoning.hardware import fast_dtype, multiplies_bytes
    from reasoning.retrieval.eight_bits import in_eight_bits

    model = getattr(encoder[0], "auto_model", None)
    if model is None or model.config.model_type != "bert" or not multiplies_bytes():
        return encoder.to(fast_dtype())
    in_eight_bits(model.encoder)
    return encoder


def read_model(name: str, folder: Path) -> Any:
    """The model as a `SentenceTransformer` in single precision. No code in the folder is run."""
    from safetensors import SafetensorError
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    from reasoning.hardware import device

    disable_progress_bar()
    try:
        encoder = SentenceTransformer(
            str(folder),
            device=str(device()),
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )
    except (OSError, ValueError, KeyError, ImportError, SafetensorError) as error:
        raise ModelError(f"The model {name} cannot be used as an encoder: {first_line(error)}") from error
    return encoder.float()


def equal_length_batches(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """The places of texts that have one token length, so that no work is spent on padding."""
    by_length = defaultdict(list)
    for place, ids in enumerate(tokens):
        by_length[len(ids)].append(place)
    for length, places in sorted(by_length.items()):
        size = max(TOKENS_A_BATCH // max(length, 1), 1)
        for start in range(0, len(places), size):
            yield places[start : start + size]


def _forward(encoder: Any, tokens: list[list[int]]) -> Floats:
    import torch

    ids = torch.tensor(tokens, device=encoder.device)
    with torch.inference_mode():
        output = encoder({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
    return np.asarray(output["sentence_embedding"].float().cpu().numpy(), np.float32)
