"""Folders that transformers saves: they load and agree with it, or are refused by name."""

import json

import numpy as np
import pytest

from lmcore.data import texts
from lmcore.pretrained import load_chat, load_model
from lmcore.pretrained.chat import Chat
from lmcore.pretrained.tokenizer_file import tokenizer_json
from lmcore.tokenizer import Tokenizer

from support import peer

IDS = [3, 1, 4, 1, 5, 9, 2, 6]
SIZES = {"vocab_size": 11, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4, "eos_token_id": 7}
TOKENIZER = Tokenizer.train(texts.prose()[:500], 280)
HELLO = [{"role": "user", "content": "Hello"}]


def saved(folder, kind, dtype="float32", **options):
    hub, torch = peer("transformers"), peer("torch")
    torch.manual_seed(0)
    config = hub.AutoConfig.for_model(kind, **SIZES, bos_token_id=7, initializer_range=0.3, **options)
    theirs = hub.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    for parameter in theirs.parameters():  # Or a gain and a bias could be mixed up unnoticed.
        parameter.copy_((parameter + 0.1 * torch.randn_like(parameter)).to(getattr(torch, dtype)))
    logits = theirs(torch.tensor([IDS])).logits[0]
    theirs.to(getattr(torch, dtype)).save_pretrained(folder)
    return logits


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gpt2", {"n_inner": 24, "layer_norm_epsilon": 0.1}),
        ("gpt2", {"tie_word_embeddings": False, "dtype": "float16"}),
        ("llama", {"intermediate_size": 24, "num_key_value_heads": 2, "rope_theta": 50.0, "dtype": "bfloat16"}),
        ("llama", {"intermediate_size": 8, "tie_word_embeddings": True, "rms_norm_eps": 0.1}),
    ],
)
def test_a_saved_model_gives_the_same_logits(tmp_path, kind, options):
    expected = saved(tmp_path, kind, **options)
    np.testing.assert_allclose(load_model(tmp_path).logits(IDS), expected, atol=1e-4)
    assert load_model(tmp_path).end_id == 7


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        ("gpt2", {"model_type": "t5"}, "the type 't5'"),
        ("gpt2", {"activation_function": "relu"}, "activation_function = 'relu'"),
        ("gpt2", {"scale_attn_by_inverse_layer_idx": True}, "scale_attn_by_inverse_layer_idx"),
        ("gpt2", {"architectures": ["GPT2ForSequenceClassification"]}, "GPT2ForSequenceClassification"),
        ("gpt2", {"n_layer": 1}, r"no place for its h\.1\."),
        ("gpt2", {"n_layer": 3}, r"has no h\.2\."),
        ("gpt2", {"vocab_size": 12}, r"wte\.weight gives shape \(11, 16\), not \(12, 16\)"),
        ("gpt2", {"n_embd": None}, "config.json is damaged"),
        ("llama", {"rope_scaling": {"rope_type": "llama3"}}, "rope_scaling"),
        ("llama", {"rope_parameters": {"rope_type": "yarn"}}, "rope_type = 'yarn'"),
        ("llama", {"head_dim": 8}, "head_dim = 8"),
        ("llama", {"eos_token_id": [1, "2"]}, "eos_token_id"),
        ("llama", {"quantization_config": {"bits": 4}}, "quantization_config"),
    ],
)
def test_what_would_run_wrongly_is_refused_by_name(tmp_path, kind, changes, cause):
    saved(tmp_path, kind)
    path = tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        load_model(tmp_path)


def test_a_download_that_was_cut_short_is_named(tmp_path):
    saved(tmp_path, "gpt2")
    path = tmp_path / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged or cut short"):
        load_model(tmp_path)


def test_a_marker_typed_into_a_message_stays_text():
    chat = Chat("{% for m in messages %}{{ m.content }}<|endoftext|>{% endfor %}", TOKENIZER)
    messages = [{"role": "user", "content": "the <|endoftext|> \ue000{{ 2 }}"}]
    ids = chat.encode(messages)
    assert ids == [*TOKENIZER.encode(messages[0]["content"], special=False), 279]
    assert TOKENIZER.decode(ids) == chat.text(messages)


@pytest.mark.parametrize(
    ("template", "messages", "cause"),
    [
        ("{{ messages.__class__.__mro__ }}", HELLO, "unsafe"),
        ("{{ raise_exception('Roles must alternate') }}", HELLO, "Roles must alternate"),
        ("{% if", HELLO, "template failed"),
        ("", [{"role": "user"}], "a list of messages"),
    ],
)
def test_a_template_is_sandboxed_and_its_failure_is_named(template, messages, cause):
    with pytest.raises(ValueError, match=cause):
        Chat(template, TOKENIZER).encode(messages)


def test_a_template_may_have_a_file_of_its_own_and_its_absence_is_explained(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(tokenizer_json(TOKENIZER))
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": {"content": "<|endoftext|>"}}', encoding="utf-8")
    with pytest.raises(ValueError, match="has no chat template"):
        load_chat(tmp_path)
    (tmp_path / "chat_template.jinja").write_text("{{ eos_token }}{{ messages[0].content }}", encoding="utf-8")
    assert load_chat(tmp_path).encode(HELLO) == [279, *TOKENIZER.encode("Hello")]
