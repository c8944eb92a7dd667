"""Embeds pictures and words in one space, with a SigLIP model's two transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from beastwright.core.errors import FileError
from beastwright.core.references.model_files import TOKENIZER, WEIGHTS
from beastwright.core.vectors import Floats, unit

_HEAD_WIDTH = 64
_END_TOKEN = 1  # It also pads.
_GREY = (128, 128, 128, 255)


class Siglip:
    """Each tensor is read from the file when it is needed, so the model is never in memory as a whole."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            self._file = safe_open(folder / WEIGHTS, "numpy")
        except (SafetensorError, OSError) as error:
            raise FileError(f"{folder / WEIGHTS} is damaged. Delete it, and download it again.") from error
        self._names = set(self._file.keys())  # type: ignore[no-untyped-call]

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> Floats:
        """Return unit vectors (pictures, width)."""
        kernel = self._tensor("vision_model.embeddings.patch_embedding.weight")
        places = self._tensor("vision_model.embeddings.position_embedding.weight")
        patch, across = kernel.shape[-1], round(len(places) ** 0.5)
        pixels = np.stack([_square(picture, patch * across) for picture in pictures])
        patches = np.einsum("nyixjc->nyxcij", pixels.reshape(-1, across, patch, across, patch, 3))
        tokens = patches.reshape(len(pictures), len(places), -1) @ kernel.reshape(len(kernel), -1).T
        tokens += places + self._tensor("vision_model.embeddings.patch_embedding.bias")
        tokens = self._layer_norm("vision_model.post_layernorm", self._encoder("vision_model", tokens))
        return unit(self._attention_pool("vision_model.head", tokens))

    def embed_text(self, text: str) -> Floats:
        """Return a unit vector (width,)."""
        places = self._tensor("text_model.embeddings.position_embedding.weight")
        ids = np.full(len(places), _END_TOKEN)
        words = Tokenizer.from_file(self._folder / TOKENIZER).compile().encode(text.lower()).ids[: len(places) - 1]
        ids[: len(words)] = words
        tokens = self._tensor("text_model.embeddings.token_embedding.weight")[ids] + places
        last = self._layer_norm("text_model.final_layer_norm", self._encoder("text_model", tokens[None]))[0, -1]
        return unit(self._linear("text_model.head", last))

    def _encoder(self, model: str, tokens: Floats) -> Floats:
        number = 0
        while f"{(layer := f'{model}.encoder.layers.{number}')}.mlp.fc1.bias" in self._names:
            normal = self._layer_norm(f"{layer}.layer_norm1", tokens)
            queries, keys, values = (self._linear(f"{layer}.self_attn.{each}_proj", normal) for each in "qkv")
            tokens = tokens + self._linear(f"{layer}.self_attn.out_proj", _attention(queries, keys, values))
            tokens += self._perceptron(f"{layer}.mlp", self._layer_norm(f"{layer}.layer_norm2", tokens))
            number += 1
        return tokens

    def _attention_pool(self, name: str, tokens: Floats) -> Floats:
        """One learned query attends to every patch."""
        weights = self._tensor(f"{name}.attention.in_proj_weight").reshape(3, tokens.shape[-1], -1).mT
        biases = self._tensor(f"{name}.attention.in_proj_bias").reshape(3, -1)
        query = self._tensor(f"{name}.probe") @ weights[0] + biases[0]
        gathered = _attention(query, tokens @ weights[1] + biases[1], tokens @ weights[2] + biases[2])[:, 0]
        pooled = self._linear(f"{name}.attention.out_proj", gathered)
        return pooled + self._perceptron(f"{name}.mlp", self._layer_norm(f"{name}.layernorm", pooled))

    def _perceptron(self, name: str, tokens: Floats) -> Floats:
        hidden = self._linear(f"{name}.fc1", tokens)
        hidden *= (1 + np.tanh(hidden * (2 / np.pi) ** 0.5 * (1 + 0.044715 * hidden * hidden))) / 2  # GELU
        return self._linear(f"{name}.fc2", hidden)

    def _linear(self, name: str, tokens: Floats) -> Floats:
        rows = tokens.reshape(-1, tokens.shape[-1]) @ self._tensor(f"{name}.weight").T + self._tensor(f"{name}.bias")
        return rows.reshape(*tokens.shape[:-1], -1)

    def _layer_norm(self, name: str, tokens: Floats) -> Floats:
        standard = (tokens - tokens.mean(axis=-1, keepdims=True)) / np.sqrt(tokens.var(axis=-1, keepdims=True) + 1e-6)
        scaled: Floats = standard * self._tensor(f"{name}.weight") + self._tensor(f"{name}.bias")
        return scaled

    def _tensor(self, name: str) -> Floats:
        if name not in self._names:
            raise FileError(f"{self._folder / WEIGHTS} is not a SigLIP model: it has no {name}.")
        return np.asarray(self._file.get_tensor(name), np.float32)  # type: ignore[no-untyped-call]


def _attention(queries: Floats, keys: Floats, values: Floats) -> Floats:
    """Each is (batch, tokens, width)."""

    def by_head(tokens: Floats) -> Floats:
        return tokens.reshape(*tokens.shape[:2], -1, _HEAD_WIDTH).swapaxes(1, 2)

    logits = by_head(queries) @ by_head(keys).mT / _HEAD_WIDTH**0.5
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    mixed: Floats = weights @ by_head(values) / weights.sum(axis=-1, keepdims=True)
    return mixed.swapaxes(1, 2).reshape(len(mixed), queries.shape[1], -1)


def _square(picture: Image.Image, side: int) -> Floats:
    """Return pixels (side, side, 3) from -1 to 1."""
    opaque = Image.alpha_composite(Image.new("RGBA", picture.size, _GREY), picture.convert("RGBA"))
    return np.asarray(ImageOps.pad(opaque, (side, side), color=_GREY), np.float32)[..., :3] / 127.5 - 1
