"""The families of models that run without PyTorch, each as a `Tower` for its images or texts.

A configuration file lists only what differs from its family's defaults, so those stand here too.
"""

from collections.abc import Callable
from typing import Any

from vicinal.encoders.hub import ModelFiles
from vicinal.encoders.prompts import prompts
from vicinal.encoders.tower import Block, Framing, Patches, Tokens, Tower
from vicinal.errors import VicinalError

Config = dict[str, Any]
Towers = dict[str, Tower]  # by input: "image" or "text"

ACTIVATIONS = ("gelu", "gelu_new", "gelu_pytorch_tanh", "quick_gelu", "relu")


class NotCovered(VicinalError):
    """The model has a part that the graph builder lacks."""


def require(setting: str, value: object, *covered: object) -> None:
    if value not in covered:
        raise NotCovered(f"its {setting} is {value!r}")


_CLIP_BLOCK = Block(
    query="self_attn.q_proj",
    key="self_attn.k_proj",
    value="self_attn.v_proj",
    output="self_attn.out_proj",
    attention_norm="layer_norm1",
    widen="mlp.fc1",
    narrow="mlp.fc2",
    mlp_norm="layer_norm2",
)
_DINO_BLOCK = Block(
    query="attention.attention.query",
    key="attention.attention.key",
    value="attention.attention.value",
    output="attention.output.dense",
    attention_norm="norm1",
    widen="mlp.fc1",
    narrow="mlp.fc2",
    mlp_norm="norm2",
    attention_scale="layer_scale1.lambda1",
    mlp_scale="layer_scale2.lambda1",
)
_BERT_BLOCK = Block(
    query="attention.self.query",
    key="attention.self.key",
    value="attention.self.value",
    output="attention.output.dense",
    attention_norm="attention.output.LayerNorm",
    widen="intermediate.dense",
    narrow="output.dense",
    mlp_norm="output.LayerNorm",
)


def _shape(config: Config, heads: int, activation: str, epsilon: float) -> Config:
    """The fields of a `Tower` that every family's configuration names alike."""
    require("activation", config.get("hidden_act", activation), *ACTIVATIONS)
    return {
        "layers": config.get("num_hidden_layers", 12),
        "heads": config.get("num_attention_heads", heads),
        "activation": config.get("hidden_act", activation),
        "epsilon": config.get("layer_norm_eps", epsilon),
    }


def _framing(files: ModelFiles) -> Framing:
    config = files.json("preprocessor_config.json")
    require("do_resize", config.get("do_resize", True), True)
    size, crop = (
        config.get("size"),
        config.get("crop_size") if config.get("do_center_crop") else None,
    )
    if crop is None:
        shorter, square = None, size
    else:
        shorter, square = size.get("shortest_edge") if isinstance(size, dict) else size, crop
    if isinstance(square, dict) and square.get("height") == square.get("width"):
        square = square.get("height")
    if not isinstance(square, int) or (crop and (shorter or 0) < square):
        raise NotCovered(f"it resizes pictures to {size} and crops them to {crop}")
    unit = 1 / config.get("rescale_factor", 1 / 255) if config.get("do_rescale", True) else 1
    normalised = config.get("do_normalize", True)
    mean, deviation = (
        tuple(round(value * unit, 4) for value in (config[name] if normalised else [plain] * 3))
        for name, plain in (("image_mean", 0), ("image_std", 1))
    )
    return Framing(square, shorter, config.get("resample", 3), mean, deviation)


def _siglip(files: ModelFiles, config: Config) -> Towers:
    vision, text = config.get("vision_config", {}), config.get("text_config", {})
    require("vision_use_head", vision.get("vision_use_head", True), True)
    patches = Patches(
        "vision_model.embeddings.patch_embedding",
        "vision_model.embeddings.position_embedding.weight",
        _framing(files),
    )
    require("input side", patches.framing.side, vision.get("image_size", 224))
    tokens = Tokens(
        "text_model.embeddings.token_embedding.weight",
        "text_model.embeddings.position_embedding.weight",
        text.get("max_position_embeddings", 64),
        fixed_length=True,
        lower_case=True,
        # SigLIP 1 was trained without punctuation, and its tokenizer.json leaves some in.
        drop_punctuation=text.get("vocab_size", 32_000) == 32_000,
    )
    defaults = (12, "gelu_pytorch_tanh", 1e-6)
    return {
        "image": Tower(
            patches,
            "vision_model.encoder.layers.{}.",
            _CLIP_BLOCK,
            **_shape(vision, *defaults),
            exit_norm="vision_model.post_layernorm",
            pooling="attention",
            attention_head="vision_model.head",
        ),
        "text": Tower(
            tokens,
            "text_model.encoder.layers.{}.",
            _CLIP_BLOCK,
            **_shape(text, *defaults),
            exit_norm="text_model.final_layer_norm",
            pooling="last",
            projection="text_model.head",
        ),
    }


def _clip(files: ModelFiles, config: Config) -> Towers:
    # The oldest configurations state their settings twice, and the second counts.
    vision, text = (
        config.get(f"{side}_config", {}) | (config.get(f"{side}_config_dict") or {})
        for side in ("vision", "text")
    )
    patches = Patches(
        "vision_model.embeddings.patch_embedding",
        "vision_model.embeddings.position_embedding.weight",
        _framing(files),
        class_token="vision_model.embeddings.class_embedding",
    )
    require("input side", patches.framing.side, vision.get("image_size", 224))
    tokens = Tokens(
        "text_model.embeddings.token_embedding.weight",
        "text_model.embeddings.position_embedding.weight",
        text.get("max_position_embeddings", 77),
        causal=True,
    )
    return {
        "image": Tower(
            patches,
            "vision_model.encoder.layers.{}.",
            _CLIP_BLOCK,
            **_shape(vision, 12, "quick_gelu", 1e-5),
            entry_norm="vision_model.pre_layrnorm",
            exit_norm="vision_model.post_layernorm",
            pooling="first",
            projection="visual_projection",
        ),
        "text": Tower(
            tokens,
            "text_model.encoder.layers.{}.",
            _CLIP_BLOCK,
            **_shape(text, 8, "quick_gelu", 1e-5),
            exit_norm="text_model.final_layer_norm",
            pooling="end",
            projection="text_projection",
        ),
    }


def _dinov2(files: ModelFiles, config: Config) -> Towers:
    require("use_swiglu_ffn", config.get("use_swiglu_ffn", False), False)
    require(
        "class",
        *(config.get("architectures") or ["Dinov2Model"])[:1],
        "Dinov2Model",
        "Dinov2WithRegistersModel",
    )
    with_registers = config["model_type"] != "dinov2"
    patches = Patches(
        "embeddings.patch_embeddings.projection",
        "embeddings.position_embeddings",
        _framing(files),
        class_token="embeddings.cls_token",
        registers="embeddings.register_tokens" if with_registers else None,
        smooth_positions=with_registers,
    )
    shape = _shape(config, 12, "gelu", 1e-6)
    tower = Tower(
        patches, "encoder.layer.{}.", _DINO_BLOCK, **shape, exit_norm="layernorm", pooling="first"
    )
    return {"image": tower}


def _bert(files: ModelFiles, config: Config) -> Towers:
    """A BERT with the pooling that sentence-transformers states beside it."""
    require(
        "position_embedding_type", config.get("position_embedding_type", "absolute"), "absolute"
    )
    require("is_decoder", config.get("is_decoder", False), False)
    modules = files.json("modules.json", [])
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    require(
        "list of modules",
        kinds,
        ["Transformer", "Pooling"],
        ["Transformer", "Pooling", "Normalize"],
    )
    pooler = files.json(f"{modules[1]['path']}/config.json")
    flags = [key.removeprefix("pooling_mode_") for key in pooler if "mode_" in key and pooler[key]]
    mode = pooler.get("pooling_mode") or "+".join(flags)
    require("pooling", mode, "mean", "mean_tokens", "cls", "cls_token")
    require("include_prompt", pooler.get("include_prompt", True), True)
    if not files.optional("tokenizer.json"):
        raise NotCovered("it has no tokenizer.json")
    settings = files.json("sentence_bert_config.json", {})
    length = settings.get("max_seq_length") or files.json("tokenizer_config.json", {}).get(
        "model_max_length"
    )
    most = config.get("max_position_embeddings", 512)
    tokens = Tokens(
        "embeddings.word_embeddings.weight",
        "embeddings.position_embeddings.weight",
        int(min(length or most, most)),
        lower_case=settings.get("do_lower_case", False),
        segments="embeddings.token_type_embeddings.weight",
        prompts=prompts(files),
    )
    tower = Tower(
        tokens,
        "encoder.layer.{}.",
        _BERT_BLOCK,
        **_shape(config, 12, "gelu", 1e-12),
        entry_norm="embeddings.LayerNorm",
        norm_first=False,
        pooling="mean" if mode.startswith("mean") else "first",
        unit_length=len(modules) == 3,
    )
    return {"text": tower}


_FAMILIES: dict[str, Callable[[ModelFiles, Config], Towers]] = {
    "siglip": _siglip,
    "clip": _clip,
    "dinov2": _dinov2,
    "dinov2_with_registers": _dinov2,
    "bert": _bert,
}


def towers(files: ModelFiles) -> Towers:
    config = files.json("config.json")
    require("model_type", config.get("model_type") or config.get("architecture"), *_FAMILIES)
    require("dtype", config.get("dtype") or config.get("torch_dtype"), None, "float32", "float16")
    if not files.has("model.safetensors"):
        raise NotCovered("its weights are not in one model.safetensors")
    return _FAMILIES[config["model_type"]](files, config)
