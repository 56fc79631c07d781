"""Running a model of the user's own choosing."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from afterword.models import loader


def test_a_model_is_pooled_in_its_own_way(user, monkeypatch):
    default, text = "sentence-transformers/all-MiniLM-L6-v2", ["The queue is on Kafka."]
    usual = loader.load(default, user.root, "download").embed(text)[0]
    monkeypatch.setenv("HF_ASSETS_CACHE", str(user.root / "assets"))
    vectors = {}
    for mode in ("mean_tokens", "cls_token"):
        (folder := user.root / mode / "1_Pooling").mkdir(parents=True)
        (folder / "config.json").write_text(
            json.dumps({f"pooling_mode_{mode}": True, "pooling_mode_max_tokens": False})
        )
        for name in ("config.json", "tokenizer.json", "model.safetensors"):
            (folder.parent / name).symlink_to(Path(hf_hub_download(default, name)))
        vectors[mode] = loader.load(str(folder.parent), user.root, "download").embed(text)[0]
    assert np.allclose(vectors["mean_tokens"], usual)
    assert vectors["cls_token"] @ usual < 0.9
