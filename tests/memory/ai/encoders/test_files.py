import re

import huggingface_hub
import pytest

from memory.ai.encoders import files

NAME = "Xenova/all-MiniLM-L6-v2"
PIN, OTHER = files.PINNED[NAME], "a" * 40
OFFERED = ["config.json", "onnx/model_quantized.onnx", "tokenizer.json"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Gives an empty Hugging Face cache, and a function that puts one commit of a model there."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))

    def put(repository, commit, *, is_main=False):
        folder = tmp_path / f"models--{repository.replace('/', '--')}"
        snapshot = folder / "snapshots" / commit
        (snapshot / "onnx").mkdir(parents=True, exist_ok=True)
        for file in OFFERED:
            (snapshot / file).write_text("{}")
        if is_main:
            (folder / "refs").mkdir(exist_ok=True)
            (folder / "refs" / "main").write_text(commit)
        return files.ModelFiles(snapshot / "tokenizer.json", snapshot / "onnx/model_quantized.onnx", None)

    return put


def test_every_default_model_is_pinned_to_a_commit(settings):
    embedder = settings.DAYBOOK_EMBEDDER.partition("+")[0]
    for name in (embedder, settings.DAYBOOK_RERANKER, settings.DAYBOOK_EXTRACTION_ENCODER):
        assert re.fullmatch("[0-9a-f]{40}", files.PINNED[name])


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (NAME, (NAME, PIN)),
        (f"{NAME}@{OTHER}", (NAME, OTHER)),
        ("someone/model@v2", ("someone/model", "v2")),
        ("someone/model", ("someone/model", "main")),
    ],
)
def test_every_request_to_the_hub_names_the_revision(store, monkeypatch, tmp_path, name, source):
    asked = []

    def list_repo_files(repository, *, revision):
        asked.append((repository, revision))
        return OFFERED

    def hf_hub_download(repository, file, *, revision):
        asked.append((repository, revision))
        return store(repository, revision).tokenizer.parent / file

    monkeypatch.setattr(huggingface_hub, "list_repo_files", list_repo_files)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hf_hub_download)
    files._fetch(name, tmp_path)
    assert asked == [source] * 4
    assert files.find(name, tmp_path) == store(*source)


def test_a_newer_upload_in_the_same_cache_is_passed_over(store, tmp_path):
    pinned = store(NAME, PIN)
    store(NAME, OTHER, is_main=True)
    assert files.find(NAME, tmp_path) == pinned


@pytest.mark.parametrize("commit", [PIN, OTHER])
def test_a_cache_filled_before_the_pins_needs_no_download(store, tmp_path, commit):
    earlier = store(NAME, commit, is_main=True)
    assert files.fetch(NAME, tmp_path) == earlier


def test_a_revision_that_the_operator_names_is_never_replaced_by_another(store, tmp_path):
    store(NAME, PIN, is_main=True)
    assert files.find(f"{NAME}@{OTHER}", tmp_path) is None


def test_a_folder_may_have_an_at_sign_in_its_path(store, tmp_path):
    kept = store("me@work", OTHER)
    assert files.find(str(kept.tokenizer.parent), tmp_path) == kept


def test_an_export_is_passed_over_when_an_adapter_has_to_be_added(store, tmp_path):
    export = store(NAME, PIN)
    assert (files.find(NAME, tmp_path), files.find(f"{NAME}+daybook-1", tmp_path)) == (export, None)
