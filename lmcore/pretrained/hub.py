"""Finding a model's file: with the course, in a folder or on the Hugging Face hub."""

import json
from pathlib import Path
from typing import Any

STORIES = "stories"  # Always the course's own model. A folder of that name is "./stories".


def model_file(model: str | Path, name: str) -> Path:
    """The file `name` of a model. One from the hub is downloaded once and then read from its cache."""
    folder = Path(__file__).with_name(STORIES) if model == STORIES else Path(model).expanduser()
    if folder.exists() or isinstance(model, Path):
        if not (folder / name).is_file():
            raise FileNotFoundError(f"{folder} is not a folder that holds {name}")
        return folder / name

    # Imported here so that the rest of lmcore needs NumPy alone.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        raise FileNotFoundError(
            f"{model!r} is not a folder, and its {name} could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name. With no network, download the model's .json and "
            ".jinja files and model.safetensors from its page on another machine, put them in a folder, and give that "
            "folder's path."
        ) from error


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()).items())
    except (ValueError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: it does not hold a JSON object ({error})") from error
