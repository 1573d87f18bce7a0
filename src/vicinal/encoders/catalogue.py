"""The built-in models. `--help` reads this table, so it imports nothing heavy."""

from typing import NamedTuple


class BuiltIn(NamedTuple):
    hub_name: str
    revision: str
    megabytes: int
    dimensions: int
    good_for: str


MODELS = {
    "siglip": BuiltIn(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        813,
        768,
        "images, and search by words; the default for images",
    ),
    "dinov2-small": BuiltIn(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        88,
        384,
        "images by their look, three times as fast; no words",
    ),
}
DEFAULTS = {"image": "siglip"}
