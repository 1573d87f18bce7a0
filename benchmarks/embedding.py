"""A folder of images embedded by Vicinal, by transformers and by ONNX Runtime.

python benchmarks/embedding.py FOLDER --model siglip --images 200

Each time covers reading, decoding and the model, once that is loaded. Vicinal's also covers
hashing, thumbnails and storing. VICINAL_PRECISION=int8 or f32 stands for a CPU without bf16.
"""

import argparse
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from timing import race, row
from transformers import AutoImageProcessor, AutoModel

import vicinal
from vicinal.encoders.opening import open_encoder

BATCH = 8


class Tower(torch.nn.Module):
    def __init__(self, encoder):
        super().__init__()
        model = AutoModel.from_pretrained(
            encoder.name, revision=encoder.revision, dtype=torch.float32
        )
        self.model = getattr(model, "vision_model", model).eval()

    def forward(self, pixels):
        return self.model(pixel_values=pixels).pooler_output


def onnx_session(tower, folder):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    example, shapes = (torch.zeros(2, 3, 224, 224),), ({0: torch.export.Dim("batch")},)
    torch.onnx.export(tower, example, folder / "model.onnx", dynamic_shapes=shapes, verbose=False)
    return onnxruntime.InferenceSession(folder / "model.onnx")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="siglip")
    parser.add_argument("--images", type=int, default=200)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    encoder = open_encoder(arguments.model)
    tower = Tower(encoder).eval()
    processor = AutoImageProcessor.from_pretrained(encoder.name, revision=encoder.revision)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "images").mkdir()
        found = sorted(arguments.folder.rglob("*.jpg"))[: arguments.images]
        # The peers ignore colour profiles, so only photos without one can be compared.
        plain = torch.tensor(["icc_profile" not in Image.open(path).info for path in found])
        paths = [shutil.copy(path, scratch / f"images/{n:06}.jpg") for n, path in enumerate(found)]
        batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]
        session = onnx_session(tower, scratch)

        def pixels(batch):
            images = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in batch]
            return processor(images=images, return_tensors="pt")["pixel_values"]

        def with_vicinal(run):
            return vicinal.embed(
                scratch / "images", model=encoder, collection=scratch / str(run)
            ).vectors

        @torch.inference_mode()
        def with_transformers(_):
            return np.concatenate([tower(pixels(batch)).numpy() for batch in batches])

        def with_onnx(_):
            with ThreadPoolExecutor(1) as pool:  # decodes ahead of the model
                inputs = ({"pixels": batch.numpy()} for batch in pool.map(pixels, batches))
                return np.concatenate([session.run(None, batch)[0] for batch in inputs])

        encoder.encode_images([Image.open(paths[0]).convert("RGB")])
        tower(pixels(paths[:1]))
        contenders = {
            "vicinal": with_vicinal,
            "transformers": with_transformers,
            "onnxruntime": with_onnx,
        }
        seconds, vectors = race(contenders, arguments.runs)

    row("library", "images/s", "Vicinal is faster by", "least cosine with transformers")
    wanted = torch.tensor(vectors["transformers"][0])
    for name in contenders:
        cosine = torch.cosine_similarity(torch.tensor(vectors[name][0]), wanted)[plain].min().item()
        row(name, len(paths) / seconds[name], seconds[name] / seconds["vicinal"], f"{cosine:.5f}")


if __name__ == "__main__":
    main()
