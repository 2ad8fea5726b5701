import os
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
from huggingface_hub.utils import filter_repo_objects

from reasoning import hub
from reasoning.errors import Cancelled, ModelError
from reasoning.hub import fetch_model


def test_a_folder_with_only_pickled_weights_is_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(ModelError, match=r"no \.safetensors"):
        fetch_model(str(tmp_path))
    (tmp_path / "model.safetensors").touch()
    assert fetch_model(str(tmp_path)) == tmp_path


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor a model name"):
        fetch_model(str(tmp_path / "missing"))


def test_only_data_is_downloaded():
    data = ["model.safetensors", "config.json", "2_Dense/model.safetensors", "tokenizer.json", "spiece.model"]
    others = ["pytorch_model.bin", "modeling.py", "tokenizer.pkl", "onnx/config.json", "tf_model.h5"]
    assert (
        list(filter_repo_objects(data + others, allow_patterns=hub.WANTED, ignore_patterns=hub.OTHER_RUNTIMES)) == data
    )


def test_a_cached_model_is_not_downloaded_again(monkeypatch):
    folder = fetch_model("google/flan-t5-small")
    monkeypatch.delattr(hub, "_download")
    assert fetch_model("google/flan-t5-small") == folder


def test_a_download_shows_progress_and_can_be_cancelled(monkeypatch):
    def endless(name, tqdm_class):
        bar = tqdm_class(total=9 * hub.MEGABYTE, unit="B")
        bar.update(2 * hub.MEGABYTE)
        while True:
            bar.update(0)

    def progress(step, done=0, total=0):
        if (done, total) == (2, 9):
            raise Cancelled

    monkeypatch.setattr(hub, "_snapshot", endless)
    with pytest.raises(Cancelled):
        hub._download("some/model", progress)


def test_a_failed_download_says_what_to_do_and_voting_loads_no_torch(tmp_path):
    script = """
import sys, reasoning.hub, reasoning.llm, reasoning.voting.election
try:
    reasoning.hub.fetch_model("some/model")
except reasoning.errors.ModelError as error:
    print(error, "torch" in sys.modules)
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    printed = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True, check=True)
    assert printed.stdout.endswith("name its folder. False\n")


def test_a_mirror_is_reached_however_long_the_timeout(tmp_path):
    script = "import reasoning.hub, huggingface_hub as hub; hub.hf_hub_download('some/model', 'config.json')"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as mirror:
        asked = []
        mirror.verify_request = lambda *request: not asked.append(request)
        Thread(target=mirror.serve_forever).start()
        patient = {
            "HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_ETAG_TIMEOUT": "1500000000",
        }
        ended = subprocess.run([sys.executable, "-c", script], env=os.environ | patient, capture_output=True, text=True)
        mirror.shutdown()
    assert asked
    assert "OverflowError" not in ended.stderr
