"""A folder's tokenizer settings and chat template are followed as transformers follows them, or refused by name."""

import json
import shutil
from types import SimpleNamespace

import pytest

from lmcore.constraints import Pattern
from lmcore.data import texts
from lmcore.pretrained import load_chat, load_tokenizer
from lmcore.pretrained.tokenizer_file import tokenizer_json
from lmcore.scoring import text_ids
from lmcore.tokenizer import END_OF_TEXT, Tokenizer

from support import SMOL, hub_file, peer

FILE = json.loads(tokenizer_json(Tokenizer.train(texts.prose()[:2000], 300)))
FILE["pre_tokenizer"] = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
TEXT = f"the <tool> x<tool><tools> , it 's <pad> [PAD]<a><b> café two words <image>!{END_OF_TEXT} then ."
MESSAGES = [
    {"role": "user", "content": "Use <tool> & 'café'", "name": "Dara"},
    {"role": "assistant", "content": "No."},
    {"role": "user", "content": "Why?"},
]
ROLES = "{{ [bos_token, eos_token, unk_token, pad_token, image_token] | map('default', '-') | join(' ') }}"
GPT2 = {"tokenizer_class": "GPT2Tokenizer"}


def token(content, special=False, **more):
    plain = dict.fromkeys(["single_word", "lstrip", "rstrip"], False)
    return {"content": content, "special": special, "normalized": not special} | plain | more


def adding(*tokens):
    return {"added_tokens": [*FILE["added_tokens"], *({"id": 300 + n} | each for n, each in enumerate(tokens))]}


def decoder_of(*tokens):
    listed = enumerate([token(END_OF_TEXT, True), *tokens], 299)
    return {"added_tokens_decoder": dict(listed)}


def write(folder, tokenizer=(), **files):
    for name, content in {"tokenizer": FILE | dict(tokenizer), "tokenizer_config": {}, **files}.items():
        (folder / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")
    return folder


def theirs(folder):
    return peer("transformers").AutoTokenizer.from_pretrained(folder)


def assert_same_tokenizer(folder):
    ours, other = load_tokenizer(folder), theirs(folder)
    assert ours.vocab_size == len(other)
    assert ours.encode(TEXT) == other.encode(TEXT)
    assert ours.encode(TEXT, special=False) == other.encode(TEXT, split_special_tokens=True)
    assert ours.decode(ours.encode(TEXT)) == other.decode(other.encode(TEXT))
    assert ours.specials == {each.content: index for index, each in other.added_tokens_decoder.items() if each.special}


def assert_same_chat(folder):
    ours, other = load_chat(folder), theirs(folder)
    assert ours.text(MESSAGES) == other.apply_chat_template(MESSAGES, add_generation_prompt=True, tokenize=False)
    assert ours.encode(MESSAGES) == other.apply_chat_template(MESSAGES, add_generation_prompt=True)["input_ids"]


PADDING = {"strategy": {"Fixed": 99}, "direction": "Right", "pad_id": 300, "pad_type_id": 0, "pad_token": "[PAD]"}
TRUNCATION = {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0}
FOLDERS = {
    "added": {"tokenizer": adding(*map(token, ["<tool>", "<tool><tools>", "two words", "café"]), token("<a>", True))},
    "added from the vocabulary": {"tokenizer": adding(token("he", id=FILE["model"]["vocab"]["he"]))},
    "added in the config": {"tokenizer_config": decoder_of(token("<tool>"), token("<a>", True))},
    "made special in the config": {
        "tokenizer": adding(token("<a>")),
        "tokenizer_config": decoder_of(token("<a>", True)),
    },
    "roles": {"tokenizer_config": {"image_token": "<image>", "pad_token": "<pad>", "bos_token": "<b>"}},
    "a byte with a role": {"tokenizer_config": {"pad_token": "!"}},
    "a role makes special": {"tokenizer": adding(token("<pad>")), "tokenizer_config": GPT2 | {"pad_token": "<pad>"}},
    "additional": {"tokenizer_config": {"additional_special_tokens": ["<b>", "<a>"], "extra_special_tokens": {}}},
    "extra": {"tokenizer_config": {"extra_special_tokens": ["<b>"], "additional_special_tokens": ["<a>"]}},
    "extra with roles": {"tokenizer_config": {"extra_special_tokens": {"image_token": "<image>"}}},
    "older files": {
        "tokenizer_config": GPT2 | {"bos_token": token("<b>", True, __type="AddedToken"), "pad_token": "<pad>"},
        "special_tokens_map": {"pad_token": {"content": "[PAD]"}, "additional_special_tokens": ["<a>"]},
        "added_tokens": {"<tool>": 300},
    },
    "older files outranked": {
        "tokenizer_config": decoder_of(),
        "special_tokens_map": {"pad_token": "[PAD]"},
        "added_tokens": {"<tool>": 300},
    },
    "GPT-2 by its model": {"config": {"model_type": "gpt2"}},
    "GPT-2 without a role": {"tokenizer_config": GPT2 | {"unk_token": None}},
    "padding and truncation": {"tokenizer": {"padding": PADDING, "truncation": TRUNCATION}},
    "unheeded": {
        "tokenizer": {"model": FILE["model"] | {"unk_token": END_OF_TEXT, "fuse_unk": True, "dropout": 0.0}},
        "tokenizer_config": {"bos_token": END_OF_TEXT, "add_bos_token": True, "clean_up_tokenization_spaces": True},
    },
}


@pytest.mark.parametrize("files", FOLDERS.values(), ids=FOLDERS)
def test_settings_are_followed_in_a_folder_and_in_what_transformers_saves_of_it(tmp_path, files):
    (write(tmp_path, **files) / "chat_template.jinja").write_text(ROLES, encoding="utf-8")
    theirs(tmp_path).save_pretrained(tmp_path / "saved")
    for folder in (tmp_path, tmp_path / "saved"):
        assert_same_tokenizer(folder)
        assert_same_chat(folder)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openai-community/gpt2", SMOL])
def test_a_real_tokenizer_that_was_added_to_and_saved_is_followed(tmp_path, model):
    hub_file(model, "config.json"), hub_file(model, "tokenizer_config.json")
    other = theirs(hub_file(model, "tokenizer.json").parent)
    other.add_tokens(["<tool>", "two words"])
    other.add_special_tokens({"pad_token": "[PAD]"})
    other.save_pretrained(tmp_path)
    assert_same_tokenizer(tmp_path)


def test_an_added_token_that_is_not_special_is_one_ordinary_token(tmp_path):
    write(tmp_path, adding(token("<tool>")), tokenizer_config={"chat_template": "{{ messages[0].content }}"})
    tokenizer, [index] = load_tokenizer(tmp_path), theirs(tmp_path).encode("<tool>")
    assert tokenizer.encode("<tool>", special=False) == [index]
    assert text_ids("a<tool>", tokenizer, 299) == theirs(tmp_path).encode(f"{END_OF_TEXT}a<tool>")
    assert_same_chat(tmp_path)
    assert index in load_chat(tmp_path).encode(MESSAGES)
    pattern = Pattern("<tool>", tokenizer)
    assert pattern.allowed(pattern.start)[index]


def in_model(**settings):
    return {"tokenizer": {"model": FILE["model"] | settings}}


BEGIN = [{"SpecialToken": {"id": END_OF_TEXT, "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
REFUSED = {
    "novelty": {"tokenizer": {"novelty": 1}},
    "model.novelty": in_model(novelty=1),
    "model.dropout": in_model(dropout=0.1),
    "model.ignore_merges": in_model(ignore_merges=True),
    "model.byte_fallback": in_model(byte_fallback=True),
    "model.end_of_word_suffix": in_model(end_of_word_suffix="</w>"),
    "model.unk_token": in_model(unk_token="a", vocab={"a": 0}, merges=[]),
    "pre_tokenizer.type": {"tokenizer": {"pre_tokenizer": None}},
    "pre_tokenizer.use_regex": {"tokenizer": {"pre_tokenizer": FILE["pre_tokenizer"] | {"use_regex": False}}},
    "decoder.type = None": {"tokenizer": {"decoder": None}},
    "decoder.type = 'Fuse'": {"tokenizer": {"decoder": {"type": "Fuse"}}},
    "post_processor.single": {"tokenizer": {"post_processor": {"type": "TemplateProcessing", "single": BEGIN}}},
    "<a>.lstrip": {"tokenizer": adding(token("<a>", lstrip=True))},
    "<a>.rstrip": {"tokenizer_config": decoder_of(token("<a>", rstrip=True))},
    "<a>.single_word": {"special_tokens_map": {"pad_token": token("<a>", single_word=True)}},
    "'<a>' is given the id 305": {"added_tokens": {"<a>": 305}},
    "'a<' is normalized": {"tokenizer": adding(token("a<"))},
    "leaves out '<a>'": {"tokenizer": adding(token("<a>")), "tokenizer_config": GPT2 | decoder_of()},
    "config.json sets novelty": {"tokenizer_config": {"novelty": False}},
    "map.json sets novelty": {"special_tokens_map": {"novelty": 1}},
    "add_prefix_space": {"tokenizer_config": {"add_prefix_space": True}},
    "split_special_tokens": {"tokenizer_config": {"split_special_tokens": True}},
    "auto_map": {"tokenizer_config": {"auto_map": {"AutoTokenizer": ["own.Own", None]}}},
    "RobertaTokenizer": {"tokenizer_config": {"tokenizer_class": "RobertaTokenizer"}},
    "BertTokenizer": {"config": {"tokenizer_class": "BertTokenizer"}},
    "makes no token": in_model(merges=["q q"]),
    "damaged": {"tokenizer_config": {"added_tokens_decoder": []}},
}


@pytest.mark.parametrize(("cause", "files"), REFUSED.items(), ids=REFUSED)
def test_any_other_setting_is_refused_by_name(tmp_path, cause, files):
    with pytest.raises(ValueError, match=cause):
        load_tokenizer(write(tmp_path, **files))


TEMPLATES = {
    "generation": "{% set x = 1 %}{% for m in messages %}\n  {% generation %}\n{% set x = 2 %}{{ m.content }}{{ x }}"
    "{% endgeneration %}\n{{ x }}{% endfor %}",
    "break": "{% for m in messages %}{% if loop.first %}{% continue %}{% endif %}{{ m.role }}{% break %}{% endfor %}",
    "strftime_now": "{{ strftime_now('%Y') }}",
    "tojson": "{{ messages | tojson }}{{ messages[0] | tojson(indent=2, sort_keys=true, ensure_ascii=true) }}"
    "{{ messages | tojson(separators=(',', ':')) }}",
    "variables": "{{ tools is none }}{{ documents is none }}{{ add_generation_prompt }}{{ messages[0].name }}",
    "globals": "{% set n = namespace(a=1) %}{% set n.a = 2 %}{{ n.a }}{{ dict(b=1) }}{{ dict.fromkeys('ab') }}\n",
    "named": [{"name": "tool_use", "template": "tools"}, {"name": "default", "template": "{{ messages[1].role }}"}],
}


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_a_template_is_given_what_transformers_gives_it(tmp_path, template):
    assert_same_chat(write(tmp_path, tokenizer_config={"chat_template": template}))


def test_a_template_in_a_file_wins_over_one_in_the_config(tmp_path):
    write(tmp_path, tokenizer_config={"chat_template": "the config"})
    (tmp_path / "additional_chat_templates").mkdir()
    for name in ("chat_template.jinja", "additional_chat_templates/default.jinja"):
        (tmp_path / name).write_text(name, encoding="utf-8")
        assert load_chat(tmp_path).text(MESSAGES) == name
        assert_same_chat(tmp_path)


def test_named_templates_with_no_default_are_listed(tmp_path):
    with pytest.raises(ValueError, match=r"\['tool_use'\], and none is named 'default'"):
        load_chat(write(tmp_path, tokenizer_config={"chat_template": TEMPLATES["named"][:1]}))


def test_a_marker_stays_text_in_any_part_of_a_message(tmp_path):
    chat = load_chat(write(tmp_path, tokenizer_config={"chat_template": "{{ messages | tojson }}"}))
    messages = [{"role": "user", "content": "", "calls": [{"name": END_OF_TEXT, "count": 1}]}]
    assert chat.encode(messages) == chat.tokenizer.encode(json.dumps(messages), special=False)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A model whose tokenizer.json is in the cache, and whose tokenizer_config.json is only on a pretended hub."""
    snapshot = tmp_path / "cache/models--some--model/snapshots/abc"
    snapshot.mkdir(parents=True)
    (snapshot.parents[1] / "refs").mkdir()
    (snapshot.parents[1] / "refs/main").write_text("abc", encoding="utf-8")
    shutil.copy(write(tmp_path, tokenizer_config={"pad_token": "<pad>"}) / "tokenizer.json", snapshot)
    state = SimpleNamespace(failing=set(), requests=[])

    def answer(request):
        state.requests.append(request)
        if request in state.failing:
            raise ConnectionError

    def model_info(model, revision, timeout):
        answer("list")
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=path.name) for path in tmp_path.glob("*.json")])

    def download(model, name, revision):
        answer("download")
        return shutil.copy(tmp_path / name, snapshot)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.model_info", model_info)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return state


def test_a_model_that_was_loaded_once_asks_the_hub_nothing_more(hub):
    assert [load_tokenizer("some/model").encode("<pad>") for _ in range(2)] == [[300], [300]]
    assert hub.requests == ["list", "download"]


def test_a_failed_download_is_not_taken_for_an_absent_file(hub):
    hub.failing = {"list"}
    with pytest.warns(UserWarning, match="whether some/model has tokenizer_config.json"):
        assert load_tokenizer("some/model").vocab_size == 300
    hub.failing = {"download"}
    with pytest.raises(FileNotFoundError, match=r"has a tokenizer_config\.json, which could not be fetched"):
        load_tokenizer("some/model")
    hub.failing = set()
    assert load_tokenizer("some/model").vocab_size == 301
