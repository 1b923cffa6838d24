# /// script
# dependencies = ["numpy", "onnxruntime"]
# ///
"""Rebuild vectors.bin from all-MiniLM-L6-v2 (Sentence Transformers; Apache-2.0). Nothing imports this script.

hf download Xenova/all-MiniLM-L6-v2 vocab.txt onnx/model.onnx --local-dir minilm
uv run scripts/build_vectors.py minilm
"""

import importlib
import sys
from pathlib import Path

import numpy as np

BITS = 512
_START, _END = 101, 102


def build(model: Path) -> bytes:
    runtime = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(str(model / "onnx/model.onnx"), options)
    vocabulary = (model / "vocab.txt").read_text(encoding="utf-8").split("\n")
    ids = [index for index, word in enumerate(vocabulary) if len(word) > 1 and word.isascii() and word.isalpha()]
    batches = []
    for start in range(0, len(ids), 512):
        tokens = np.array([[_START, index, _END] for index in ids[start : start + 512]])
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        batches.append(session.run(None, inputs)[0].mean(axis=1))
    vectors = np.concatenate(batches)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    # The share of random planes that separate two vectors is their angle. Orthogonal planes make it less noisy.
    planes = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS)))[0][: vectors.shape[1]]
    words = " ".join(vocabulary[index] for index in ids)
    return words.encode() + b"\n" + np.packbits(vectors @ planes > 0, axis=1).tobytes()


if __name__ == "__main__":
    (Path(__file__).resolve().parents[1] / "judge/core/language/vectors.bin").write_bytes(build(Path(sys.argv[1])))
