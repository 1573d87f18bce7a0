"""The words that a sentence model expects before a text."""

import re

from vicinal.encoders.hub import ModelFiles

# These models state their prefixes only in their descriptions.
_DESCRIBED = {
    r"(^|/)(multilingual-)?e5-(small|base|large)(-v2)?$": ("passage: ", "query: "),
    r"(^|/)bge-(small|base|large)-en(-v1\.5)?$": (
        "",
        "Represent this sentence for searching relevant passages: ",
    ),
}


def prompts(files: ModelFiles) -> tuple[str, str]:
    """The prefix of a text to be found, and that of a query."""
    config = files.json("config_sentence_transformers.json", {})
    stated = {name: text for name, text in (config.get("prompts") or {}).items() if text}
    if not stated:
        name = files.name.replace("\\", "/")
        return next((pair for form, pair in _DESCRIBED.items() if re.search(form, name)), ("", ""))
    default = stated.get(config.get("default_prompt_name"), "")
    document = next(
        (stated[key] for key in ("document", "passage", "corpus") if key in stated), default
    )
    return document, stated.get("query", default)
