"""Finds and downloads the image-text model. Nothing but `download_model` uses the network."""

import os
from pathlib import Path

from beastwright.core.errors import BeastwrightError
from beastwright.core.extras import need_extra

MODEL = "google/siglip-base-patch16-224"
MEGABYTES = 815
FOLDER_VARIABLE = "BEASTWRIGHT_IMAGE_MODEL"
WEIGHTS, TOKENIZER = _FILES = "model.safetensors", "tokenizer.json"


def model_folder() -> Path | None:
    """Return the folder that has the model, or None if it has yet to be downloaded."""
    need_extra("vision")
    if chosen := os.environ.get(FOLDER_VARIABLE):
        if not all((Path(chosen) / name).is_file() for name in _FILES):
            raise BeastwrightError(f"{FOLDER_VARIABLE} is {chosen}. Put {WEIGHTS} and {TOKENIZER} in that folder.")
        return Path(chosen)
    from huggingface_hub import try_to_load_from_cache

    paths = [path for name in _FILES if isinstance(path := try_to_load_from_cache(MODEL, name), str)]
    return Path(paths[0]).parent if len(paths) == len(_FILES) else None


def download_model() -> Path:
    """Call it only when the user has agreed."""
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(MODEL, name, token=False) for name in _FILES]
    except Exception as error:  # the hub's client, its HTTP library and the disk each raise their own
        reason = str(error).strip().partition("\n")[0]
        raise BeastwrightError(f"The image model {MODEL} could not be downloaded: {reason}") from error
    return Path(paths[0]).parent
