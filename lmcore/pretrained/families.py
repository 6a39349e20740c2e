"""GPT-2 and Llama as the hub stores them: what their settings and their arrays are called there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lmcore.arrays import Floats
from lmcore.pretrained.settings import COMMON, Known, any_value, rotary_settings
from lmcore.pretrained.weights import Source
from lmcore.transformer import Config

HEAD = "lm_head.weight"


@dataclass(frozen=True)
class Family:
    config: Callable[[Mapping[str, Any]], Config]
    sources: Callable[[Config], dict[str, Source]]
    known: Known
    usual_end_id: int
    prefix: str
    table: str  # The array of the tokens' embeddings.
    unused: str  # Arrays that some files hold, and that transformers too works out from the rest.


def _gpt2(file: Mapping[str, Any]) -> Config:
    return Config(
        vocabulary=file["vocab_size"],
        width=file["n_embd"],
        blocks=file["n_layer"],
        heads=file["n_head"],
        context=file["n_positions"],
        hidden=file.get("n_inner"),
        epsilon=float(file.get("layer_norm_epsilon", 1e-5)),
        tied=file.get("tie_word_embeddings", True),
    )


def _gpt2_sources(config: Config) -> dict[str, Source]:
    def third(index: int, array: Floats) -> Floats:
        return array[..., index * config.width : (index + 1) * config.width] if array.ndim else array

    sources = {"embedding.table": Source("wte.weight"), "positions.table": Source("wpe.weight")} | _head(config)
    norms, linears = {"norm": "ln_f"}, {}
    for block in range(config.blocks):
        ours, theirs = f"blocks.{block}.", f"h.{block}."
        norms |= {f"{ours}attention_norm": f"{theirs}ln_1", f"{ours}feed_forward_norm": f"{theirs}ln_2"}
        for index, name in enumerate(["queries", "keys", "values"]):  # Stored side by side, as one matrix.
            linears[f"{ours}attention.{name}"] = Source(f"{theirs}attn.c_attn", partial(third, index))
        linears[f"{ours}attention.output"] = Source(f"{theirs}attn.c_proj")
        linears[f"{ours}feed_forward.up"] = Source(f"{theirs}mlp.c_fc")
        linears[f"{ours}feed_forward.down"] = Source(f"{theirs}mlp.c_proj")
    for ours, theirs in norms.items():
        sources |= {f"{ours}.gain": Source(f"{theirs}.weight"), f"{ours}.bias": Source(f"{theirs}.bias")}
    for ours, linear in linears.items():
        sources[f"{ours}.weights"] = linear._replace(name=f"{linear.name}.weight")
        sources[f"{ours}.bias"] = linear._replace(name=f"{linear.name}.bias")
    return sources


def _llama(file: Mapping[str, Any]) -> Config:
    rotary = file.get("rope_scaling") or file.get("rope_parameters") or {}
    return Config(
        vocabulary=file["vocab_size"],
        width=file["hidden_size"],
        blocks=file["num_hidden_layers"],
        heads=file["num_attention_heads"],
        key_heads=file.get("num_key_value_heads"),
        context=file.get("max_position_embeddings", 2048),
        hidden=file["intermediate_size"],
        positions="rotary",
        rotary_base=float(rotary.get("rope_theta", file.get("rope_theta", 10_000))),
        norm="rms",
        epsilon=float(file.get("rms_norm_eps", 1e-6)),
        activation="swiglu",
        bias=False,
        tied=file.get("tie_word_embeddings", False),
    )


def _llama_sources(config: Config) -> dict[str, Source]:
    sources = {"embedding.table": Source("embed_tokens.weight"), "norm.gain": Source("norm.weight")} | _head(config)
    linears = {f"attention.{name}": f"self_attn.{name[0]}_proj" for name in ("queries", "keys", "values", "output")}
    linears |= {f"feed_forward.{name}": f"mlp.{name}_proj" for name in ("gate", "up", "down")}
    for block in range(config.blocks):
        ours, theirs = f"blocks.{block}.", f"layers.{block}."
        sources[f"{ours}attention_norm.gain"] = Source(f"{theirs}input_layernorm.weight")
        sources[f"{ours}feed_forward_norm.gain"] = Source(f"{theirs}post_attention_layernorm.weight")
        for mine, other in linears.items():  # PyTorch's Linear keeps (outputs, inputs).
            sources[f"{ours}{mine}.weights"] = Source(f"{theirs}{other}.weight", np.transpose)
    return sources


def _head(config: Config) -> dict[str, Source]:
    return {} if config.tied else {"unembedding.weights": Source(HEAD, np.transpose)}


_GPT2: Known = {
    **COMMON,
    # Followed.
    **any_value("model_type vocab_size n_embd n_layer n_head n_positions n_inner"),
    **any_value("layer_norm_epsilon tie_word_embeddings"),
    # For training, for other tasks, for rounding in float16, or no longer read.
    **any_value("attn_pdrop embd_pdrop resid_pdrop reorder_and_upcast_attn n_ctx n_special predict_special_tokens"),
    **any_value("summary_type summary_use_proj summary_activation summary_proj_to_labels summary_first_dropout"),
    "architectures": [["GPT2LMHeadModel"], None],
    "activation_function": ["gelu_new", "gelu_pytorch_tanh"],
    "scale_attn_weights": [True],
    "scale_attn_by_inverse_layer_idx": [False],
}
_LLAMA: Known = {
    **COMMON,
    # Followed.
    **any_value("model_type vocab_size hidden_size intermediate_size num_hidden_layers max_position_embeddings"),
    **any_value("num_attention_heads num_key_value_heads rms_norm_eps tie_word_embeddings"),
    **rotary_settings(bases=None),
    # For training, or no longer read.
    **any_value("attention_dropout pretraining_tp is_llama_config max_sequence_length"),
    "architectures": [["LlamaForCausalLM"], None],
    "hidden_act": ["silu"],
    "attention_bias": [False],
    "mlp_bias": [False],
    "rope_interleaved": [False],
}
FAMILIES = {
    "gpt2": Family(
        _gpt2,
        _gpt2_sources,
        _GPT2,
        usual_end_id=50256,
        prefix="transformer.",
        table="wte.weight",
        unused=r"lm_head\.weight|h\.\d+\.attn\.(masked_)?bias",
    ),
    "llama": Family(
        _llama,
        _llama_sources,
        _LLAMA,
        usual_end_id=2,
        prefix="model.",
        table="embed_tokens.weight",
        unused=r"lm_head\.weight|.*\.rotary_emb\.inv_freq",
    ),
}
