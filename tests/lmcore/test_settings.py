"""Each setting of a Hugging Face folder is followed as transformers follows it, or is refused by name."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from lmcore.generation import generate
from lmcore.pretrained import load_codec, load_model
from lmcore.pretrained.codec import MIMI_SETTINGS
from lmcore.pretrained.families import FAMILIES
from lmcore.pretrained.generation_settings import GENERATION
from lmcore.pretrained.model_folder import read_config
from lmcourse.files import write_file

from support import peer

IDS = [3, 1, 4, 1, 5]
SIZES = {"vocab_size": 40, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
# What transformers 4 wrote when it kept every default, and what tools for fine-tuning add.
OLD = json.loads("""{
    "_name_or_path": "a/b", "_commit_hash": null, "_attn_implementation_autoset": true, "torch_dtype": "float32",
    "bad_words_ids": null, "begin_suppress_tokens": null, "chunk_size_feed_forward": 0, "diversity_penalty": 0.0,
    "cross_attention_hidden_size": null, "decoder_start_token_id": null, "do_sample": true, "early_stopping": false,
    "encoder_no_repeat_ngram_size": 0, "exponential_decay_length_penalty": null, "finetuning_task": null,
    "forced_bos_token_id": null, "forced_eos_token_id": null, "gradient_checkpointing": true, "is_decoder": false,
    "is_encoder_decoder": false, "length_penalty": 1.0, "max_length": 50, "min_length": 0, "no_repeat_ngram_size": 0,
    "num_beam_groups": 1, "num_beams": 1, "num_return_sequences": 1, "output_scores": false, "prefix": null,
    "pruned_heads": {}, "remove_invalid_values": false, "repetition_penalty": 1.0, "return_dict_in_generate": false,
    "sep_token_id": null, "suppress_tokens": null, "temperature": 0.7, "tf_legacy_loss": false, "top_k": 50,
    "tie_encoder_decoder": false, "tokenizer_class": null, "top_p": 0.9, "torchscript": false, "typical_p": 1.0,
    "use_bfloat16": false, "use_cache": false, "add_cross_attention": false, "unsloth_version": "2024.9"
}""")


def save(folder, kind="llama", **options):
    hub, torch = peer("transformers"), peer("torch")
    torch.manual_seed(0)
    options |= {"bos_token_id": 0, "eos_token_id": None, "initializer_range": 0.5}
    options |= {"intermediate_size": 8} if kind == "llama" else {}
    hub.AutoModelForCausalLM.from_config(hub.AutoConfig.for_model(kind, **SIZES, **options)).save_pretrained(folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    return save(tmp_path)


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | settings), encoding="utf-8")


def theirs(folder):
    return peer("transformers").AutoModelForCausalLM.from_pretrained(folder)


def their_logits(folder):
    return theirs(folder)(peer("torch").tensor([IDS])).logits[0].detach().numpy()


def their_reply(folder):
    """It includes the token that ended it."""
    ids = peer("torch").tensor([IDS])
    return theirs(folder).generate(ids, attention_mask=ids > 0, max_new_tokens=12, do_sample=False)[0, 5:].tolist()


@pytest.mark.parametrize(
    ("in_config", "in_generation_config", "last"),
    [(1, 2, 2), (None, [3, 1], 1), (3, [2, 3], 2), ([3, 2], "no file", 2), (2, "no file", 2), (1, None, None)],
)
def test_a_reply_ends_where_theirs_does(folder, in_config, in_generation_config, last):
    """The numbers stand for the different tokens of a reply with no end, in the order in which they first come."""
    endless = their_reply(folder)
    tokens = np.array(list(dict.fromkeys(endless)))
    for name, places in {"config.json": in_config, "generation_config.json": in_generation_config}.items():
        if places == "no file":
            (folder / name).unlink()
        elif places is not None:
            change(folder / name, eos_token_id=tokens[places].tolist())
    ours = list(generate(load_model(folder), IDS, 12, temperature=0))
    assert their_reply(folder) == (ours if last is None else [*ours, tokens[last]])


def test_the_chief_end_id_is_the_configs_and_an_id_that_cannot_be_written_is_left_out(folder):
    change(folder / "config.json", eos_token_id=7)
    change(folder / "generation_config.json", eos_token_id=[5, 7, 50256, 5])
    config = load_model(folder).config
    assert (config.end_id, config.more_end_ids) == (7, (5,))


def test_a_hub_model_with_no_generation_config_loads_from_the_cache_alone(folder, tmp_path_factory, monkeypatch):
    cache, commit, asked = tmp_path_factory.mktemp("cache"), "0" * 40, []
    change(folder / "config.json", eos_token_id=7)
    (folder / "generation_config.json").unlink()
    shutil.copytree(folder, cache / "models--a--b" / "snapshots" / commit)
    write_file(cache / "models--a--b" / "refs" / "main", commit)
    write_file(cache / "models--a--b" / ".no_exist" / commit / "generation_config.json", "")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *file: asked.append(file))
    assert load_model("a/b").end_id == 7 and asked == []


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
@pytest.mark.parametrize("same", [True, False])
def test_a_tied_model_that_stores_a_head_is_tied_only_if_that_is_its_table(tmp_path, kind, same):
    path = save(tmp_path, kind, tie_word_embeddings=True) / "model.safetensors"
    arrays = load_file(path)
    [table] = [each for each in arrays.values() if each.shape == (40, 16)]
    save_file(arrays | {"lm_head.weight": table if same else table[::-1].copy()}, path, {"format": "pt"})
    model = load_model(tmp_path)
    assert model.config.tied == same
    np.testing.assert_allclose(model.logits(IDS), their_logits(tmp_path), atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        OLD,
        {"rope_parameters": None, "rope_scaling": None, "rope_theta": 5.0},
        {"rope_parameters": {"rope_type": "default", "rope_theta": 5.0}, "rope_theta": 90.0},
        {"rope_scaling": {"type": "default"}, "rope_theta": 5.0},
    ],
)
def test_other_ways_of_writing_a_config_give_their_logits(folder, settings):
    (folder / "generation_config.json").unlink()
    change(folder / "config.json", **settings)
    np.testing.assert_allclose(load_model(folder).logits(IDS), their_logits(folder), atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rope_parameters": {"type": "linear", "factor": 4.0}}, "rope_parameters.type = 'linear'"),
        ({"rope_scaling": {"rope_type": "linear", "factor": 4.0}}, "rope_scaling.factor = 4"),
        ({"is_causal": False}, "is_causal = False"),
    ],
)
def test_a_setting_that_changes_their_logits_is_refused(folder, settings, cause):
    before = their_logits(folder)
    change(folder / "config.json", **settings)
    assert not np.allclose(their_logits(folder), before, atol=1e-2)
    with pytest.raises(ValueError, match=cause):
        load_model(folder, generation_settings=False)


@pytest.mark.parametrize("file", ["generation_config.json", "config.json"])
def test_a_setting_that_changes_only_their_reply_is_refused_unless_it_is_left_out(folder, file):
    before = their_reply(folder)
    if file == "config.json":
        (folder / "generation_config.json").unlink()
    change(folder / file, suppress_tokens=before[:1], repetition_penalty=1.3)
    assert their_reply(folder) != before
    with pytest.raises(ValueError, match=rf"\W{file} sets suppress_tokens = \[\d+\], repetition_penalty = 1.3"):
        load_model(folder)
    model = load_model(folder, generation_settings=False)
    np.testing.assert_allclose(model.logits(IDS), their_logits(folder), atol=1e-4)


def test_a_penalty_in_the_config_does_not_count_beside_a_generation_config(folder):
    change(folder / "config.json", repetition_penalty=9.0, no_repeat_ngram_size=1)
    assert list(generate(load_model(folder), IDS, 12, temperature=0)) == their_reply(folder)


@pytest.mark.parametrize("file", ["config.json", "generation_config.json"])
def test_an_unknown_setting_is_refused_with_what_to_do(folder, file):
    change(folder / file, unset_novelty=None, novelty=0)
    with pytest.raises(ValueError, match=rf"\W{file} sets novelty = 0, which .* delete the setting"):
        load_model(folder)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "mimi"])
def test_every_default_of_theirs_is_known_and_allowed(tmp_path, kind):
    defaults = peer("transformers").AutoConfig.for_model(kind).to_json_string(use_diff=False)
    (tmp_path / "config.json").write_text(defaults, encoding="utf-8")
    known = MIMI_SETTINGS if kind == "mimi" else [*FAMILIES[kind].known, *GENERATION, "head_dim"]
    assert json.loads(defaults).keys() - {name.partition(".")[0] for name in known} - set(known) == set()
    with pytest.raises(FileNotFoundError, match=r"holds model\.safetensors"):  # So the settings have passed.
        (load_codec if kind == "mimi" else load_model)(tmp_path)


def test_every_default_for_generation_is_known_and_allowed(folder):
    generation = peer("transformers").GenerationConfig
    defaults = generation().to_dict() | generation._get_default_generation_params()
    assert defaults.keys() - GENERATION.keys() == set()
    change(folder / "generation_config.json", **defaults)
    assert load_model(folder).config == read_config(folder)[0]


@pytest.mark.parametrize("settings", [{"num_semantic_quantizers": 2}, {"rope_theta": 5}, {"novelty": True}])
def test_another_mimi_is_refused_by_name(tmp_path, settings):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mimi"} | settings), encoding="utf-8")
    with pytest.raises(ValueError, match=f"sets {min(settings)} = "):
        load_codec(tmp_path)
