"""Sharing the encoding of texts among retrieval workers, through the storage that they all see."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.jobs import Job, Queue
from alignment_app.queries.jobs import queue_summaries
from reasoning.graph import Floats
from reasoning.progress import Progress
from reasoning.retrieval.encoding import STEP, encode

TEXTS_A_CHUNK = 1000


@dataclass(frozen=True)
class SharedEncoding:
    """An `Encode` that hands out chunks when there is another worker to take them."""

    work: Work

    def __call__(self, model: str, texts: Sequence[str], progress: Progress) -> Floats:
        workers = next(queue.workers for queue in queue_summaries() if queue.name == Queue.RETRIEVAL)
        if workers < 2 or len(texts) <= TEXTS_A_CHUNK:
            return encode(model, texts, progress)
        # A later attempt at the run asks for the same texts, and so finds the chunks that are already done.
        digest = hashlib.sha256(json.dumps([model, list(texts)]).encode()).hexdigest()
        chunks = Job.objects.filter(run=self.work.job.run, kind="encode", arguments__digest=digest).order_by("pk")
        if not chunks.exists():
            self._hand_out(model, texts, digest)
        self.work.wait_for(chunks, lambda done: progress(STEP, done * TEXTS_A_CHUNK, len(texts)))
        done = list(chunks)
        vectors = np.concatenate([_load_vectors(job) for job in done])
        with self.work.batch():
            chunks.delete()
        for job in done:
            _discard_vectors(job)
        return vectors

    def _hand_out(self, model: str, texts: Sequence[str], digest: str) -> None:
        with self.work.batch():
            for start in range(0, len(texts), TEXTS_A_CHUNK):
                # Text inside JSON text, because PostgreSQL's JSON cannot hold every character that a name may.
                chunk = json.dumps(list(texts[start : start + TEXTS_A_CHUNK]))
                arguments = {"model": model, "texts": chunk, "digest": digest}
                enqueue("encode", title="Encode a chunk of names", arguments=arguments, run=self.work.job.run)


def _encode_chunk(work: Work) -> None:
    arguments, packed = work.job.arguments, io.BytesIO()
    np.save(packed, encode(arguments["model"], json.loads(arguments["texts"]), work.progress))
    name = default_storage.save(f"vectors/{work.job.lease}.npy", ContentFile(packed.getvalue()))
    try:
        with work.last_batch():
            Job.objects.filter(pk=work.job.pk).update(checkpoint={"vectors": name})
    except BaseException:
        default_storage.delete(name)
        raise


def _load_vectors(job: Job) -> Floats:
    with default_storage.open(job.checkpoint["vectors"]) as file:
        return np.asarray(np.load(io.BytesIO(file.read())), np.float32)


def _discard_vectors(job: Job) -> None:
    if "vectors" in job.checkpoint:
        default_storage.delete(job.checkpoint["vectors"])


def discard_chunks(run_id: int) -> None:
    """Remove the vectors of a run that will not collect them."""
    for job in Job.objects.filter(run=run_id, kind="encode").only("checkpoint"):
        _discard_vectors(job)


JOBS = [JobKind("encode", Queue.RETRIEVAL, _encode_chunk)]
