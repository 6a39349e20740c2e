"""How a Hugging Face folder asks for its model to write: which tokens end a reply, and what else is done to logits."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmcore.pretrained.hub import read_json
from lmcore.pretrained.optional_files import folder_with
from lmcore.pretrained.settings import Known, any_value, require_known
from lmcore.transformer import Config

GENERATION: Known = {
    # Followed.
    **any_value("eos_token_id"),
    # Whoever calls `generate` chooses these, and gives the whole prompt.
    **any_value("do_sample temperature top_k top_p max_length max_new_tokens num_return_sequences"),
    **any_value("bos_token_id pad_token_id decoder_start_token_id"),
    # Notes, and what is returned beside the tokens.
    **any_value("_from_model_config _commit_hash transformers_version return_dict_in_generate return_legacy_cache"),
    **any_value("output_attentions output_hidden_states output_scores output_logits renormalize_logits"),
    # Ways to get the same tokens sooner.
    **any_value("use_cache max_cache_len prefill_chunk_size low_memory compile_config disable_compile"),
    **any_value("continuous_batching_config prompt_lookup_num_tokens max_matching_ngram_size"),
    **any_value("num_assistant_tokens num_assistant_tokens_schedule assistant_confidence_threshold"),
    **any_value("assistant_lookbehind target_lookbehind"),
    "cache_implementation": ["dynamic", "static", "hybrid", "offloaded", "offloaded_static"],  # Not "quantized".
    # Penalties, other filters, banned and forced tokens, and other searches.
    **dict.fromkeys(["repetition_penalty", "encoder_repetition_penalty", "length_penalty"], (1,)),
    **dict.fromkeys(["typical_p", "guidance_scale", "num_beams", "num_beam_groups"], (1,)),
    **dict.fromkeys(["no_repeat_ngram_size", "encoder_no_repeat_ngram_size", "min_length", "min_new_tokens"], (0,)),
    **dict.fromkeys(["min_p", "epsilon_cutoff", "eta_cutoff", "diversity_penalty", "penalty_alpha"], (0,)),
    **dict.fromkeys(["early_stopping", "remove_invalid_values", "token_healing", "is_assistant", "use_mtp"], (False,)),
    **dict.fromkeys(["bad_words_ids", "suppress_tokens", "begin_suppress_tokens", "stop_strings"], ([],)),
    **dict.fromkeys(["forced_bos_token_id", "forced_eos_token_id", "force_words_ids", "constraints"], ()),
    **dict.fromkeys(["sequence_bias", "exponential_decay_length_penalty", "top_h", "max_time", "dola_layers"], ()),
    **dict.fromkeys(["watermarking_config", "cache_config", "speculation_type"], ()),
    **dict.fromkeys(["assistant_early_exit", "assistant_ensemble_weight"], ()),
}


def follow_generation_settings(config: Config, model: str | Path) -> Config:
    """They are in generation_config.json. As in transformers, config.json's count only where there is no such file."""
    folder = folder_with(model, "config.json", ["generation_config.json"])
    if (path := folder / "generation_config.json").is_file():
        settings = read_json(path)
    else:
        file = read_json(path := folder / "config.json")
        settings = {name: value for name, value in file.items() if name in GENERATION}
    require_known({name: value for name, value in settings.items() if value is not None}, GENERATION, path)
    return with_end_ids(config, settings, path)


def with_end_ids(config: Config, settings: Mapping[str, Any], path: Path) -> Config:
    """`eos_token_id` is one id, a list or null. An `end_id` that is among them stays the chief one."""
    given = settings.get("eos_token_id")
    listed = given if isinstance(given, list) else [given]
    if not all(isinstance(each, int | None) for each in listed):
        raise ValueError(f"{path} is damaged: eos_token_id = {given!r} is not an id or a list of ids")
    ids = [each for each in dict.fromkeys(listed) if each is not None and 0 <= each < config.vocabulary]
    end_id = config.end_id if config.end_id in ids else next(iter(ids), None)
    return replace(config, end_id=end_id, more_end_ids=tuple(each for each in ids if each != end_id))
