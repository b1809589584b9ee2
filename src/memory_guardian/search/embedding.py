"""Load an ONNX embedding model through fastembed, from a hub name or a folder."""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError, missing_extra
from memory_guardian.workspace import folders

Embed = Callable[[Sequence[str]], Any]
_LONGEST_TOKENS = 256


def is_available() -> bool:
    """Whether the `semantic` extra is installed."""
    return all(find_spec(name) for name in ("faiss", "fastembed"))


def require_extra() -> None:
    if not is_available():
        raise missing_extra("Semantic search", "semantic", "faiss-cpu", "fastembed")


def load(name: str, root: Path, notify: Callable[[str], None]) -> Embed:
    """Return a function that embeds texts as vectors. The model is downloaded first if necessary."""
    folder = _folder(name, root, notify)

    def embed(texts: Sequence[str]) -> list[Any]:
        try:
            return list(_model(folder).embed(list(texts), batch_size=len(texts)))
        except Exception as error:  # the runtime and the tokenizer raise plain exceptions
            raise GuardianError(
                f"The model in {folder} cannot be used ({type(error).__name__}).",
                "It needs model.onnx, config.json and the tokenizer's files. "
                "Remove a broken download, or set search.model.",
            ) from None

    return embed


@lru_cache(maxsize=1)
def _model(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    size = json.loads((folder / "config.json").read_bytes())["hidden_size"]
    alias = f"guardian/{folders.key_of(str(folder))}"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        TextEmbedding.add_custom_model(
            alias, PoolingType.MEAN, True, ModelSource(hf=alias), size, _weights(folder)
        )
        model = TextEmbedding(alias, str(folders.cache_root() / "models"), specific_model_path=str(folder))
    # Some tokenizers pad every text to a fixed length, which makes short ones several times slower.
    model.model.tokenizer.enable_padding()
    model.model.tokenizer.enable_truncation(_LONGEST_TOKENS)
    return model


def _weights(folder: Path) -> str:
    return "onnx/model.onnx" if (folder / "onnx/model.onnx").exists() else "model.onnx"


def _folder(name: str, root: Path, notify: Callable[[str], None]) -> Path:
    local = root / os.path.expanduser(name)
    if local.is_dir():
        return local
    folder = folders.cache_root() / "models" / name.replace("/", "--")
    if not (folder / "complete").exists():
        notify(f"Downloading the model {name} from Hugging Face, once (90 MB for the default), to {folder}")
        try:
            from huggingface_hub import snapshot_download

            snapshot_download(
                name, local_dir=folder, allow_patterns=["*.json", "model.onnx", "onnx/model.onnx"]
            )
        except Exception as error:  # whichever HTTP library is underneath
            hint = (
                "Check the name and the network, or set search.model in .guardian.yaml to a model's folder."
            )
            raise GuardianError(
                f"The model {name} could not be downloaded ({type(error).__name__}).", hint
            ) from None
        (folder / "complete").touch()
    return folder
