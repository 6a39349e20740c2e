"""GPT-2 beside llama.cpp, both in float32: reading a prompt, writing, and writing 8 texts at once.

It needs llama.cpp's programs on PATH.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import gguf
import numpy as np
from racing import seconds
from safetensors.numpy import load_file

from lmcore.generation import generate
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.pretrained.hub import model_file
from lmcore.reading import Reader
from lmcore.transformer import Config, Transformer

GPT2, PROMPT = "openai-community/gpt2", "The history of the printing press begins"
ROUNDS, READ, WRITTEN, BATCH = 5, 128, 32, 8
THREADS = str(len(os.sched_getaffinity(0)))


def write_gguf(config: Config, path: Path) -> None:
    """The published weights and vocabulary, in llama.cpp's format."""
    file, vocabulary = (
        gguf.GGUFWriter(path, "gpt2"),
        json.loads(model_file(GPT2, "tokenizer.json").read_bytes())["model"],
    )
    file.add_block_count(config.blocks)
    file.add_context_length(config.context)
    file.add_embedding_length(config.width)
    file.add_feed_forward_length(4 * config.width)
    file.add_head_count(config.heads)
    file.add_layer_norm_eps(config.epsilon)
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("gpt-2")
    file.add_token_list(sorted(vocabulary["vocab"], key=vocabulary["vocab"].get))
    file.add_token_merges(vocabulary["merges"])
    file.add_bos_token_id(config.end_id)
    file.add_eos_token_id(config.end_id)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config.blocks)
    for name, array in load_file(model_file(GPT2, "model.safetensors")).items():
        if not name.endswith(".attn.bias"):  # That is the causal mask.
            turned = array.T.copy() if name.startswith("h.") else array
            file.add_tensor(names.get_name(f"transformer.{name}", try_suffixes=(".weight", ".bias")), turned)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


def llama(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def theirs(path: Path) -> tuple[float, float, float]:
    """Tokens a second, as llama.cpp times itself. Like the weights, its cache is float32."""
    sizes = ["-npp", str(READ), "-ntg", str(WRITTEN), "-npl", f"1,{BATCH}", "-c", "2048"]
    options = ["-t", THREADS, "-ctk", "f32", "-ctv", "f32", "--output-format", "jsonl"]
    lines = llama("llama-batched-bench", "-m", str(path), *sizes, *options).splitlines()
    one, many = (json.loads(line) for line in lines if line.startswith("{"))
    return one["speed_pp"], one["speed_tg"], many["speed_tg"]


def ours(model: Transformer) -> tuple[float, float, float]:
    """The same work: random tokens go through the model and its cache, and nothing is sampled."""

    def timed(texts: int) -> tuple[float, float]:
        prompts = np.random.default_rng(0).integers(50_000, size=(texts, READ)).tolist()
        predict = Reader(model, prompts, WRITTEN)

        def write() -> None:
            for written in range(1, WRITTEN + 1):
                predict([[*prompt, *range(written)] for prompt in prompts])

        return texts * READ / seconds(lambda: predict(prompts)), texts * WRITTEN / seconds(write)

    return *timed(1), timed(BATCH)[1]


def main(path: Path) -> None:
    model, tokenizer = load_model(GPT2), load_tokenizer(GPT2)
    write_gguf(model.config, path)
    greedy = tokenizer.decode(generate(model, tokenizer.encode(PROMPT), 12, temperature=0))
    assert PROMPT + greedy in llama("llama-simple", "-m", str(path), "-n", "12", PROMPT)
    rounds = np.array([(ours(model), theirs(path)) for _ in range(ROUNDS)])
    for task, (mine, other) in zip(("prefill", "decoding", f"a batch of {BATCH}"), rounds.T, strict=True):
        mine, other = median(mine), median(other)
        print(f"{task}: {mine:.1f} tokens/s, llama.cpp {other:.1f}: {mine / other:.2f} of its speed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name, "gpt2.gguf"))
