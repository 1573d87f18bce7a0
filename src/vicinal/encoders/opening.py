"""From a model's name to its encoder."""

from pathlib import Path

from vicinal.encoders.catalogue import MODELS
from vicinal.encoders.hub import ModelFiles
from vicinal.encoders.protocol import Encoder
from vicinal.encoders.recipes import NotCovered
from vicinal.encoders.transformer import TransformerEncoder
from vicinal.errors import VicinalError


def full_name(name: str) -> str:
    """The name under which a model's vectors are stored."""
    if name.lower() in MODELS:
        return MODELS[name.lower()].hub_name
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def open_encoder(name: str, revision: str | None = None) -> Encoder:
    """The encoder of a built-in model, a model on the hub, or a model's folder."""
    name = full_name(name)
    if not Path(name).is_dir() and (name.count("/") != 1 or name[0] in "./"):
        raise VicinalError(
            f"There is no model {name!r}. Use one of {', '.join(MODELS)}, a name on the Hugging "
            "Face hub such as facebook/dinov2-base, or a model's folder."
        )
    pinned = {model.hub_name: model.revision for model in MODELS.values()}
    try:
        return TransformerEncoder(ModelFiles.find(name, revision or pinned.get(name)))
    except NotCovered as error:
        raise VicinalError(f"The model {name} cannot be run: {error}.") from None
