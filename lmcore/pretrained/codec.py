"""Mimi as the hub stores it: what its settings and its arrays are called there."""

import re
from pathlib import Path

import numpy as np

from lmcore.arrays import Floats
from lmcore.pretrained.hub import model_file, read_json
from lmcore.pretrained.mimi import Mimi
from lmcore.pretrained.safetensors_file import SafetensorsFile
from lmcore.pretrained.settings import COMMON, Known, any_value, require_known, rotary_settings
from lmcore.pretrained.weights import Source, fill, no_weights

# There is one Mimi, so each setting that matters has one value.
MIMI_SETTINGS: Known = {
    **COMMON,
    **any_value("model_type architectures attention_dropout layer_scale_initial_scale max_position_embeddings"),
    **any_value("tie_word_embeddings bos_token_id eos_token_id pad_token_id"),
    **rotary_settings(bases=[10_000]),
    "sampling_rate": [24000],
    "frame_rate": [12.5, None],
    "audio_channels": [1],
    "num_filters": [64],
    "upsampling_ratios": [[8, 6, 5, 4]],
    "kernel_size": [7],
    "last_kernel_size": [3],
    "residual_kernel_size": [3],
    "num_residual_layers": [1],
    "dilation_growth_rate": [2],
    "compress": [2],
    "use_causal_conv": [True],
    "use_conv_shortcut": [False],
    "trim_right_ratio": [1],
    "pad_mode": ["constant"],
    "normalize": [False],
    "upsample_groups": [512],
    "hidden_size": [512],
    "intermediate_size": [2048],
    "num_hidden_layers": [8],
    "num_attention_heads": [8],
    "num_key_value_heads": [8],
    "head_dim": [64, None],
    "hidden_act": ["gelu"],
    "attention_bias": [False],
    "norm_eps": [1e-05],
    "sliding_window": [250],
    "use_streaming": [False],
    "codebook_size": [2048],
    "codebook_dim": [256],
    "vector_quantization_hidden_dimension": [256],
    "num_quantizers": [32],
    "num_semantic_quantizers": [1],
    "_frame_rate": [12.5, None],
}


def load_codec(model: str | Path) -> Mimi:
    """The speech codec "kyutai/mimi", or a folder that holds its config.json and model.safetensors."""
    file = read_json(path := model_file(model, "config.json"))
    if (kind := file.get("model_type")) != "mimi":
        raise ValueError(f"{path} sets model_type = {kind!r}. The only codec that the course can run is Mimi")
    require_known(file, MIMI_SETTINGS, path)
    codec = Mimi(np.random.default_rng(0), no_weights)
    sources = {name: _source(name) for name in codec.tensors()}
    fill(codec, SafetensorsFile(model_file(model, "model.safetensors")), sources, prefix="", unused=r".*\.initialized")
    return codec


def _source(name: str) -> Source:
    match name.split("."):
        case ["halve"]:
            return Source("downsample.conv.weight", np.transpose)
        case ["double"]:  # Each channel is stretched by itself, so the kernel is 0 off its diagonal.
            return Source("upsample.conv.weight", lambda kernel: kernel.T * np.eye(len(kernel), dtype=kernel.dtype))
        case ["encoder" | "decoder" as side, _, index, *inner, part]:
            theirs = f"{side}.layers.{index}{f'.block.{inner[1]}' if inner else ''}.conv"
            if part == "bias":
                return Source(f"{theirs}.bias")
            # PyTorch keeps (outputs, inputs, size), but for a transposed layer (inputs, outputs, size).
            order = (2, 0, 1) if side == "decoder" and int(index) in (2, 5, 8, 11) else (2, 1, 0)
            return Source(f"{theirs}.weight", lambda kernel: kernel.transpose(order))
        case ["semantic" | "acoustic" as kind, part, *rest]:
            theirs = f"quantizer.{kind}_residual_vector_quantizer"
            if part == "quantiser":
                codebook = f"{theirs}.layers.{rest[1]}.codebook"
                return Source(f"{codebook}.embed_sum", _mean, also=(f"{codebook}.cluster_usage",))
            return Source(f"{theirs}.{'input' if part == 'narrow' else 'output'}_proj.weight", lambda w: w[..., 0].T)
    stack, index, part = re.split(r"_blocks\.|\.", name, maxsplit=2)
    return _block_source(f"{stack}_transformer.layers.{index}", part)


def _block_source(block: str, name: str) -> Source:
    """Mimi multiplies each branch's output by a learned vector. That is folded into the branch's last matrix."""
    match name.split("."):
        case ["attention_norm" | "feed_forward_norm" as norm, part]:
            theirs = "input_layernorm" if norm == "attention_norm" else "post_attention_layernorm"
            return Source(f"{block}.{theirs}.{'weight' if part == 'gain' else 'bias'}")
        case ["attention", "output", _]:
            return Source(f"{block}.self_attn.o_proj.weight", _scaled, also=(f"{block}.self_attn_layer_scale.scale",))
        case ["attention", kind, _]:
            return Source(f"{block}.self_attn.{kind[0]}_proj.weight", np.transpose)
        case ["feed_forward", "up", _]:
            return Source(f"{block}.mlp.fc1.weight", np.transpose)
    return Source(f"{block}.mlp.fc2.weight", _scaled, also=(f"{block}.mlp_layer_scale.scale",))


def _scaled(weights: Floats, scale: Floats) -> Floats:
    return weights.T * scale


def _mean(sums: Floats, counts: Floats) -> Floats:
    """A codebook is stored as the running sum and count of the vectors that chose each entry."""
    return sums / np.maximum(counts, 1e-5)[:, None]
