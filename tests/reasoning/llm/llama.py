"""A real llama.cpp server with a small real model, converted from its safetensors."""

import json
import subprocess
import urllib.request
from contextlib import contextmanager, suppress

import gguf
import numpy as np

from benchmarks.site import free_port, wait_until
from reasoning.hub import fetch_model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert(file):
    from safetensors.torch import load_file

    folder = fetch_model(MODEL)
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_width = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = (tensor.half() if tensor.ndim == 2 else tensor.float()).numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring pairs of a head's dimensions, where transformers rotates its two halves.
            weights = weights.reshape(-1, 2, head_width // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), np.ascontiguousarray(weights))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


@contextmanager
def llama_server(program, folder, key, context):
    """Yields the base URL and the process."""
    convert(folder / "model.gguf")
    port = free_port()
    options = {"-m": folder / "model.gguf", "--alias": "small", "--api-key": key, "-c": context, "-np": 1, "-t": 1}
    command = [program, "--host", "127.0.0.1", "--port", port, *(part for option in options.items() for part in option)]

    def healthy():
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as process,
    ):
        try:
            wait_until(healthy, "llama-server")
            yield f"http://127.0.0.1:{port}/v1", process
        finally:
            process.kill()
            (folder / "model.gguf").unlink()
