"""The files that a model may or may not have. A download that fails is no proof that it has none."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lmcore.pretrained.hub import STORIES, model_file


def folder_with(model: str | Path, required: str, optional: Sequence[str]) -> Path:
    """A folder that holds the file `required`, and each of the `optional` ones that the model has.

    The hub is asked once, and its cache keeps the answer. If it cannot be asked, a warning says what is unknown.
    """
    folder = model_file(model, required).parent
    if model == STORIES or Path(model).expanduser().exists():
        return folder

    # The hub's cache holds files in snapshots/COMMIT, and an empty one in .no_exist/COMMIT for each that is absent.
    commit = folder.name
    absent = folder.parents[1] / ".no_exist" / commit
    unknown = [name for name in optional if not (folder / name).exists() and not (absent / name).exists()]
    if not unknown:
        return folder

    from huggingface_hub import hf_hub_download, model_info

    try:
        listed = {file.rfilename for file in model_info(str(model), revision=commit, timeout=10).siblings or []}
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        warnings.warn(
            f"the Hugging Face hub could not be asked ({type(error).__name__}) whether {model} has "
            f"{', '.join(unknown)}. Any settings there are not followed until it is loaded once with a network",
            stacklevel=2,
        )
        return folder
    for name in unknown:
        if name in listed:
            try:
                hf_hub_download(str(model), name, revision=commit)
            except Exception as error:
                raise FileNotFoundError(
                    f"{model} has a {name}, which could not be fetched from the Hugging Face hub "
                    f"({type(error).__name__}). Try again"
                ) from error
        else:
            with suppress(OSError):  # A cache that a class shares may be read-only.
                (absent / name).parent.mkdir(parents=True, exist_ok=True)
                (absent / name).touch()
    return folder
