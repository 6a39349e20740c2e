"""What is known of the settings in a Hugging Face folder, and the refusal of all others.

A table gives each setting the values that it may have. One that the course follows, or that changes no result, may
have any. One that the course lacks may have only those at which it does nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

Known = Mapping[str, Sequence[Any] | None]  # None allows any value.


def any_value(names: str) -> dict[str, None]:
    return dict.fromkeys(names.split())


def require_known(settings: Mapping[str, Any], known: Known, path: Path) -> None:
    if refused := ", ".join(_refused(settings, known)):
        raise ValueError(
            f"{path} sets {refused}, which the course cannot follow. To run the model without that, and perhaps get "
            "other results than its makers do, copy its folder and delete the setting there"
        )


def _refused(settings: Mapping[str, Any], known: Known, group: str = "") -> Iterator[str]:
    """A setting inside another has a dotted name. An unknown one may only be null, which leaves it unset."""
    for key, value in settings.items():
        name = group + key
        if name not in known and isinstance(value, Mapping):
            yield from _refused(value, known, f"{name}.")
        elif (allowed := known.get(name, [None])) is not None and value not in allowed:
            yield f"{name} = {value!r}"


def rotary_settings(bases: Sequence[float] | None) -> Known:
    """Plain rotary positions, in each of the ways that transformers has written them."""
    shared = {"rope_theta": bases, "partial_rotary_factor": [1, None]}
    inner = shared | {"rope_type": ["default"], "type": ["default"]}
    groups = ("rope_parameters", "rope_scaling")
    return shared | {f"{group}.{name}": values for group in groups for name, values in inner.items()}


# What a config.json of any kind of model may hold.
COMMON: Known = {
    # Notes on where it came from.
    **any_value("_name_or_path name_or_path _commit_hash transformers_version tokenizer_class"),
    **any_value("transformers.js_config unsloth_version unsloth_fixed"),
    # How it was trained.
    **any_value("initializer_range gradient_checkpointing finetuning_task loss_type tf_legacy_loss"),
    # Other tasks than the next token.
    **any_value("id2label label2id num_labels _num_labels problem_type task_specific_params prefix"),
    **any_value("sep_token_id unk_token_id mask_token_id"),
    # How the same sums are done, and what is returned. The course always works in float32.
    **any_value("dtype torch_dtype use_bfloat16 torchscript use_cache chunk_size_feed_forward is_decoder"),
    **any_value("attn_implementation _attn_implementation _attn_implementation_autoset _flash_attn_2_enabled"),
    **any_value("return_dict output_attentions output_hidden_states output_past tie_last_hidden_states"),
    "is_causal": [True],
    "is_encoder_decoder": [False],
    "tie_encoder_decoder": [False],
    "add_cross_attention": [False],
    "pruned_heads": [{}, None],
    "quantization_config": [None],
    "auto_map": [None],
}
