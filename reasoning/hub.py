"""Finding a pretrained model's files: in a folder, in the download cache, or on the Hugging Face hub."""

import io
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event
from typing import Any

from huggingface_hub import constants, snapshot_download
from tqdm import tqdm

from reasoning.errors import Cancelled, ModelError, first_line
from reasoning.progress import Progress, silent

# Data only. Pickled weights and a repository's own Python would run a stranger's code.
WANTED = [
    "*.safetensors",
    "*.safetensors.index.json",
    "*config*.json",
    "modules.json",
    "*tokenizer.json",
    "*special_tokens_map.json",
    "*added_tokens.json",
    "*vocab.json",
    "*vocab.txt",
    "*merges.txt",
    "*.model",
    "chat_template.jinja",
]
OTHER_RUNTIMES = ["onnx/*", "openvino/*", "original/*", "coreml/*", "consolidated*"]
MEGABYTE = 1_000_000

# Behind a mirror, HF_HUB_ETAG_TIMEOUT may be set to decades. The hub's client overflows on a wait of over 24 days.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 20 * 24 * 3600)


def fetch_model(name: str, progress: Progress = silent) -> Path:
    """The folder that holds a model, given a folder or a hub name. A cached model costs no network call."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _cached(name) or _download(name, progress)
    if not _has_weights(folder):
        raise ModelError(
            f"The model {name} has no .safetensors weights. Other formats can run code when loaded, so they are "
            "not used: choose another model, or convert this one and name its folder."
        )
    return folder


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors")) or any(folder.glob("*/*.safetensors"))


def _snapshot(name: str, **options: Any) -> Path:
    return Path(snapshot_download(name, allow_patterns=WANTED, ignore_patterns=OTHER_RUNTIMES, **options))


def _cached(name: str) -> Path | None:
    try:
        folder = _snapshot(name, local_files_only=True)
    except ValueError:
        raise ModelError(f"{name} is neither a folder nor a model name such as google/flan-t5-base.") from None
    except OSError:
        return None
    return folder if _has_weights(folder) else None


def _download(name: str, progress: Progress) -> Path:
    """The hub counts bytes on threads of its own, while `progress` must be called on the caller's."""
    bars: list[Any] = []
    stop = Event()
    with ThreadPoolExecutor(1) as pool:
        download = pool.submit(_snapshot, name, tqdm_class=_quiet_bar(bars, stop))
        try:
            while not download.done():
                done, total = max(((bar.n, bar.total or 0) for bar in bars if bar.unit == "B"), default=(0, 0))
                progress(f"Downloading {name} (MB)", int(done // MEGABYTE), int(total // MEGABYTE))
                wait([download], timeout=0.5)
        finally:
            stop.set()
    if error := download.exception():
        raise ModelError(_advice(name, error)) from error
    return download.result()


def _quiet_bar(bars: list[Any], stop: Event) -> type:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **options)
            bars.append(self)

        def update(self, n: float | None = 1) -> None:
            if stop.is_set():
                raise Cancelled
            self.n += n or 0

    return Bar


def _advice(name: str, error: BaseException) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return (
            f"The model {name} was not found on the Hugging Face hub, or is not open to you. Check its name, "
            "set HF_TOKEN if it is gated, or name a folder that holds it."
        )
    cause = first_line(error)
    return (
        f"The model {name} could not be downloaded ({cause}). Check the network and the free disk space and try "
        "again, or copy the model from another machine and name its folder."
    )
