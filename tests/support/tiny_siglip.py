"""Writes a SigLIP model that is small enough for tests. It sees only a picture's mean colour."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH = 64
COLOURS = {"rufescent": (1, -0.5, -0.5), "cyanescent": (-0.5, -0.5, 1)}


def write_model(folder):
    """Its channels are the three colours less their mean, and a constant. Words in `COLOURS` have those colours."""
    eye, zeros, tensors = np.eye(WIDTH), np.zeros((WIDTH, WIDTH)), {}

    def linear(name, weight):
        tensors.update({f"{name}.weight": weight, f"{name}.bias": np.zeros(len(weight))})

    def norm(*names):
        for name in names:
            linear(name, np.ones(WIDTH))

    constant = np.zeros(WIDTH)
    constant[3:5] = 1, -1
    kernel, words = np.zeros((WIDTH, 3, 16, 16)), np.zeros((2 + len(COLOURS), WIDTH))
    kernel[:3], words[2:, :3] = (np.eye(3) - 1 / 3)[..., None, None] / 256, list(COLOURS.values())
    linear("vision_model.embeddings.patch_embedding", kernel)
    tensors["vision_model.embeddings.position_embedding.weight"] = np.tile(constant, (4, 1))
    tensors["vision_model.head.probe"] = np.zeros((1, 1, WIDTH))
    tensors["vision_model.head.attention.in_proj_weight"] = np.vstack([zeros, zeros, eye])
    tensors["vision_model.head.attention.in_proj_bias"] = np.zeros(3 * WIDTH)
    tensors["text_model.embeddings.token_embedding.weight"] = words
    tensors["text_model.embeddings.position_embedding.weight"] = np.zeros((16, WIDTH))
    layer = "text_model.encoder.layers.0"
    for name in ("vision_model.head.attention.out_proj", "text_model.head"):
        linear(name, eye)
    for name, weight in {"q": zeros, "k": zeros, "v": eye, "out": eye}.items():  # Every token gets the mean of all.
        linear(f"{layer}.self_attn.{name}_proj", weight)
    for name in (f"{owner}.mlp.fc{number}" for owner in (layer, "vision_model.head") for number in (1, 2)):
        linear(name, zeros)
    norm("vision_model.post_layernorm", "vision_model.head.layernorm", "text_model.final_layer_norm")
    norm(f"{layer}.layer_norm1", f"{layer}.layer_norm2")
    folder.mkdir(parents=True)
    save_file({name: values.astype(np.float32) for name, values in tensors.items()}, folder / "model.safetensors")
    vocabulary = {word: number for number, word in enumerate(("?", "</s>", *COLOURS))}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
