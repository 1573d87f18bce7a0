"""The vectors that the models' own libraries give, in float32."""

import torch
from PIL import Image, ImageOps
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer


def _pooled(output):
    return getattr(output, "pooler_output", output).numpy()


@torch.inference_mode()
def image_vectors(name, paths, revision=None):
    model = AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    processor = AutoImageProcessor.from_pretrained(name, revision=revision)
    images = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths]
    forward = getattr(model, "get_image_features", model)
    return _pooled(forward(**processor(images=images, return_tensors="pt")))


@torch.inference_mode()
def text_vectors(name, texts, revision=None, length=64):
    model = AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    tokens = tokenizer(
        texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
    )
    return _pooled(model.get_text_features(input_ids=tokens["input_ids"]))
