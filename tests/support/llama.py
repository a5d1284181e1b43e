"""llama.cpp's server on loopback, with a small chat model from Hugging Face."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.airflow import wait_for
from tests.support.s3 import free_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_server(folder, key):
    """Gives the API's address."""
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama.cpp is not installed")
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [program, "-m", _converted(folder), "--port", str(port), "-c", "8192", "--api-key", key, "--no-webui"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:

        def is_ready():
            assert process.poll() is None, (folder / "log").read_text()
            with suppress(httpx.TransportError):
                return httpx.get(f"{url}/health", trust_env=False).is_success

        try:
            wait_for(is_ready, "llama.cpp")
            yield f"{url}/v1"
        finally:
            process.terminate()


def _converted(folder):
    """The model's publisher has it only as safetensors, and conda-forge's llama.cpp comes without its converter."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    source = Path(snapshot_download(MODEL, allow_patterns=["config.json", "model.safetensors", "tokenizer*.json"]))
    shape, words, chat = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    out = gguf.GGUFWriter(folder / "model.gguf", "llama")
    out.add_context_length(shape["max_position_embeddings"])
    out.add_embedding_length(shape["hidden_size"])
    out.add_feed_forward_length(shape["intermediate_size"])
    out.add_block_count(shape["num_hidden_layers"])
    out.add_head_count(shape["num_attention_heads"])
    out.add_head_count_kv(shape["num_key_value_heads"])
    out.add_layer_norm_rms_eps(shape["rms_norm_eps"])
    out.add_rope_freq_base(shape["rope_theta"])
    vocabulary, special = words["model"]["vocab"], {token["content"] for token in words["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if own in special else gguf.TokenType.NORMAL for own in tokens])
    out.add_token_merges([own if isinstance(own, str) else " ".join(own) for own in words["model"]["merges"]])
    out.add_bos_token_id(shape["bos_token_id"])
    out.add_eos_token_id(shape["eos_token_id"])
    out.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
    size = shape["hidden_size"] // shape["num_attention_heads"]
    for name, tensor in load_file(source / "model.safetensors").items():
        weights = tensor.float().numpy()
        # llama.cpp rotates neighbouring dimensions, where transformers pairs a head's two halves.
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = weights.reshape(-1, 2, size // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        out.add_tensor(
            names.get_name(name, try_suffixes=[".weight"]), weights.astype("f2" if weights.ndim > 1 else "f4")
        )
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    return folder / "model.gguf"
