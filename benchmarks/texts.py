"""A table of texts embedded by Vicinal, by sentence-transformers and by ONNX Runtime.

python benchmarks/texts.py DATA/banking77/test.csv

Each time is from when the model is loaded. Vicinal's also covers hashing and storing.
"""

import argparse
import csv
import os
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from timing import race, row

import vicinal
from vicinal.encoders.opening import open_encoder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    with arguments.table.open(encoding="utf-8", newline="") as file:
        texts = [line["text"] for line in csv.DictReader(file)]
    encoder = open_encoder("minilm")
    theirs = SentenceTransformer(encoder.name, revision=encoder.revision, device="cpu")
    session = onnxruntime.InferenceSession(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    )
    encoder.encode_texts(texts[:99])
    theirs.encode(texts[:99])

    def with_vicinal(_):
        with tempfile.TemporaryDirectory() as folder:
            return vicinal.embed(arguments.table, model=encoder, collection=folder).vectors

    def with_onnx(_):
        vectors, order = np.empty((len(texts), 384)), np.argsort([len(text) for text in texts])
        for rows in np.array_split(order, len(order) // 32):
            tokens = theirs.tokenizer(
                [texts[r] for r in rows], padding=True, truncation=True, return_tensors="np"
            )
            vectors[rows] = (
                session.run(None, dict(tokens))[0] * tokens["attention_mask"][..., None]
            ).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    contenders = {
        "vicinal": with_vicinal,
        "sentence-transformers": lambda _: theirs.encode(texts),
        "onnxruntime": with_onnx,
    }
    seconds, vectors = race(contenders, arguments.runs)
    row("library", "texts/s", "Vicinal is faster by", "least cosine with sentence-transformers")
    for name, (found, *_) in vectors.items():
        cosines = (found * vectors["sentence-transformers"][0]).sum(axis=1) / np.linalg.norm(
            found, axis=1
        )
        row(
            name,
            len(texts) / seconds[name],
            seconds[name] / seconds["vicinal"],
            f"{cosines.min():.5f}",
        )


if __name__ == "__main__":
    main()
