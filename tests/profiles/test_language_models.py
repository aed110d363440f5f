"""Tiny models with the files and conventions of the published ones."""

import importlib.util
import json
import pickle
from contextlib import contextmanager

import numpy as np
import pytest
from helpers import random_protein, require, small_succpred

import succpred as sp
from succpred.encoders import LanguageModelEmbedding
from succpred.profiles import _cache, _language_model, language_model

LETTERS = "ALGVSREDTIPKFQNYMHWCXBOUZ"
PROTEIN = "KMUAZKOBJWK"
X = sp.lysine_sites({"A": PROTEIN})
LYSINES = np.array([0, 5, 10])
BERT = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}


@pytest.fixture
def transformers():
    require(importlib.util.find_spec("transformers"), "the esm extra")
    importlib.import_module("torch").manual_seed(0)
    return importlib.import_module("transformers")


def last_layer(encoder, tokens):
    import torch

    return encoder.eval()(torch.tensor([tokens])).last_hidden_state[0].detach().numpy()


def tiny_t5(transformers, kind):
    config = transformers.T5Config(
        vocab_size=128, d_model=16, d_kv=4, d_ff=8, num_layers=1, num_heads=2
    )
    return getattr(transformers, kind)(config)


def write_sentencepiece(folder):
    require(importlib.util.find_spec("sentencepiece"), "the esm extra")
    import sentencepiece

    with (folder / "spiece.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([" ".join(LETTERS)]), model_writer=file, model_type="word",
            vocab_size=28, pad_id=0, eos_id=1, unk_id=2, bos_id=-1, minloglevel=2,
        )  # fmt: skip
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    return sentencepiece.SentencePieceProcessor(model_proto=(folder / "spiece.model").read_bytes())


def tiny_esm(transformers, folder):
    (folder / "vocab.txt").write_text(
        "\n".join(["<cls>", "<pad>", "<eos>", "<unk>", *LETTERS, "<mask>"])
    )
    config = transformers.EsmConfig(
        vocab_size=30, pad_token_id=1, mask_token_id=29, position_embedding_type="rotary", **BERT
    )
    (model := transformers.EsmForMaskedLM(config)).save_pretrained(folder)
    return model


@pytest.mark.filterwarnings("ignore:builtin type [sS]wig:DeprecationWarning")  # SentencePiece's
@pytest.mark.parametrize("kind", ["T5EncoderModel", "T5ForConditionalGeneration"])
def test_prott5_has_spaces_no_rare_residues_and_no_start_token(kind, transformers, tmp_path):
    pieces = write_sentencepiece(tmp_path)
    (model := tiny_t5(transformers, kind).half()).save_pretrained(tmp_path)
    expected = last_layer(model.float().encoder, [*pieces.encode("K M X A X K X X X W K"), 1])
    encoder = LanguageModelEmbedding(tmp_path).fit(X)
    np.testing.assert_allclose(encoder.transform(X), expected[LYSINES], atol=1e-5)
    assert encoder.get_feature_names_out()[-1] == "embedding_15"


@pytest.mark.parametrize("prompt", [[], ["[NLU]"]], ids=["Ankh", "Ankh3"])
def test_ankh_has_no_spaces_and_keeps_rare_residues(prompt, transformers, tmp_path):
    import tokenizers

    tokens = ["<pad>", "</s>", "<unk>", *LETTERS, *prompt]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(t, -1.0) for t in tokens], 2))
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        single="$A </s>", special_tokens=[("</s>", 1)]
    )
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (model := tiny_t5(transformers, "T5ForConditionalGeneration")).save_pretrained(tmp_path)
    expected = last_layer(model.encoder, tokenizer.encode("".join(prompt) + "KMUAZKOBXWK").ids)
    found = LanguageModelEmbedding(tmp_path).fit_transform(X)
    np.testing.assert_allclose(found, expected[LYSINES + len(prompt)], atol=1e-5)


def test_protbert_has_no_model_type_and_pieces_fit_its_positions(transformers, tmp_path):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS]
    (tmp_path / "vocab.txt").write_text("\n".join(tokens))
    settings = {"vocab_size": 30, "max_position_embeddings": 40, **BERT}
    (model := transformers.BertForMaskedLM(transformers.BertConfig(**settings))).save_pretrained(
        tmp_path
    )
    (tmp_path / "config.json").write_text(
        json.dumps({"architectures": ["BertForMaskedLM"], **settings})
    )
    expected = last_layer(model.bert, [2, *map(tokens.index, "KMXAXKXXXWK"), 3])
    found = LanguageModelEmbedding(tmp_path).fit_transform(X)
    np.testing.assert_allclose(found, expected[LYSINES + 1], atol=1e-5)
    model, long = language_model(tmp_path), random_protein(90)
    assert np.array_equal(model.embed(long)[-30:], model.embed(long[54:])[-30:])


@pytest.mark.parametrize("part", ["output.dense.bias", "attention.LayerNorm.weight", "a setting"])
def test_any_change_to_a_model_changes_its_cache_key(part, transformers, tmp_path):
    model = tiny_esm(transformers, tmp_path)
    fitted = pickle.loads(pickle.dumps(sp.ESM2Embedding(tmp_path).fit(X)))
    before = fitted.transform(X)
    if part == "a setting":
        model.config.layer_norm_eps = 0.1
    else:
        model.esm.encoder.layer[0].get_parameter(part).data[0] += 5
    model.save_pretrained(tmp_path)
    assert not np.array_equal(sp.ESM2Embedding(tmp_path).fit_transform(X), before)
    with pytest.raises(ValueError, match="no longer has the weights"):
        fitted.transform(X)


def test_what_would_give_meaningless_numbers_is_refused(transformers, tmp_path):
    def refused(message):
        with pytest.raises(OSError, match=message):
            LanguageModelEmbedding(tmp_path).fit(X)

    model = tiny_esm(transformers, tmp_path)
    weights = {key: value for key, value in model.state_dict().items() if "query" not in key}
    model.save_pretrained(tmp_path, state_dict=weights)
    refused("lacks weights such as .*query")
    with (tmp_path / "vocab.txt").open("a") as file:
        file.writelines(f"\nword{number}" for number in range(2000))
    refused("not one of single amino acids")
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    refused("esm, bert or t5, not gpt2")


@contextmanager
def changed(read, write, value):
    """Change a setting, and check at the end that it was left as the caller had it."""
    before = read()
    write(value)
    try:
        yield
        assert read() == value
    finally:
        write(before)


def callers_settings(torch):
    matmul = torch.backends.mkldnn.matmul
    return {
        "autocast": torch.autocast("cpu"),
        "device context": torch.device("meta"),
        "default device": default_device(torch, "meta"),
        "default dtype": changed(torch.get_default_dtype, torch.set_default_dtype, torch.bfloat16),
        "precision": changed(
            lambda: matmul.fp32_precision,
            lambda value: setattr(matmul, "fp32_precision", value),
            "bf16",
        ),
    }


@contextmanager
def default_device(torch, device):
    torch.set_default_device(device)
    try:
        yield
    finally:
        torch.set_default_device(None)


@pytest.mark.parametrize(
    "setting", ["autocast", "device context", "default device", "default dtype", "precision"]
)
def test_the_callers_torch_settings_change_no_result(setting, transformers, tmp_path, monkeypatch):
    import torch

    (tmp_path / "model").mkdir()
    tiny_esm(transformers, tmp_path / "model")
    sites = sp.lysine_sites({"A": random_protein(300)})

    def embedded_afresh(cache):
        monkeypatch.setenv("SUCCPRED_CACHE", str(tmp_path / cache))
        _cache.memory.entries.clear()
        _language_model._load.cache_clear()
        return sp.ESM2Embedding(tmp_path / "model").fit_transform(sites)

    expected = embedded_afresh("plain")
    with callers_settings(torch)[setting]:
        found = embedded_afresh("changed")
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("device", ["cuda:99", "meta", "gpu"])
def test_a_device_that_is_absent_stops_a_fit_but_not_a_stored_model(device, transformers, tmp_path):
    tiny_esm(transformers, tmp_path)
    fitted = sp.ESM2Embedding(tmp_path, device="cpu").fit(X)
    expected = language_model(tmp_path, "cpu").embed(PROTEIN)[LYSINES]
    stored = pickle.loads(pickle.dumps(fitted.set_params(device=device)))
    np.testing.assert_allclose(stored.transform(X), expected, atol=1e-5)
    for encoder in (stored, sp.PSSM(source=sp.ESM2Profiles(device=device))):
        with pytest.raises(ValueError, match=f"device='{device}' cannot be used here.*device=None"):
            encoder.fit(X)


def test_a_model_file_does_not_keep_the_device(transformers, sites, tmp_path):
    (folder := tmp_path / "esm").mkdir()
    tiny_esm(transformers, folder)
    model = small_succpred(encoders=[sp.ESM2Embedding(folder, device="cpu")]).fit(*sites)
    sp.save_model(model, path := tmp_path / "model.succpred")
    loaded = sp.load_model(path, allow_external=True)
    assert [value for name, value in loaded.get_params().items() if name.endswith("__device")] == [
        None
    ]
    np.testing.assert_allclose(loaded.predict_proba(sites[0]), model.predict_proba(sites[0]))
