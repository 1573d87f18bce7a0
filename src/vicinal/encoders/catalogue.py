"""The built-in models. `--help` reads this table, so it imports nothing heavy."""

from typing import NamedTuple


class BuiltIn(NamedTuple):
    dimensions: int
    good_for: str
    megabytes: int = 0
    hub_name: str | None = None
    revision: str | None = None
    integers: tuple[str, ...] = ()  # the inputs whose vectors were measured to hold in 8 bits


MODELS = {
    "siglip": BuiltIn(
        768,
        "images, and search by words; the default for images",
        813,
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        integers=("image", "text"),
    ),
    "siglip2": BuiltIn(
        768,
        "images, and search by words in many languages",
        1501,
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    ),
    "clip": BuiltIn(
        512, "images and words, quickly but less well", 605, "openai/clip-vit-base-patch32"
    ),
    "dinov2-small": BuiltIn(
        384,
        "images by their look, three times as fast as siglip; no words",
        88,
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        integers=("image",),
    ),
    "minilm": BuiltIn(
        384,
        "English sentences and paragraphs; the default for texts",
        91,
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        integers=("text",),
    ),
    "pixels": BuiltIn(3072, "small aligned pictures, such as digits; a baseline"),
    "gist": BuiltIn(960, "the layout and texture of a scene"),
    "bow": BuiltIn(4096, "the same object or place, by a bag of visual words"),
    "vlad": BuiltIn(8192, "the same object or place, by VLAD"),
    "fisher": BuiltIn(4096, "the same object or place, by a Fisher vector"),
}
DEFAULTS = {"image": "siglip", "text": "minilm"}
POOLINGS = ("cls", "avg", "max", "gem")
