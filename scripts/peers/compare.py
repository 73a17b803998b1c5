"""Usage: compare.py BINARY PHOTOS DRAWINGS [STORE]

Times sketchless beside ONNX Runtime, FAISS and PyTorch, one after the other on one core, and prints
a table. PHOTOS should hold 4,000. STORE is a folder that keeps their index for the next run.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import onnxruntime
import timm
import torch

from networks import FRAME_SIDE, SketchEncoder, median_ms, training_step_ms

MILLION, QUERIES, BATCH = 1_000_000, 50, 128
PAUSE_MS = 50


def sketchless(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], *map(str, arguments)], check=True, capture_output=True, text=True)


def bench(*flags: object) -> Any:
    common = ("bench", sys.argv[2], "--drawings", sys.argv[3], "--device", "cpu", "--json")
    return json.loads(sketchless(*common, *flags).stdout)


def in_onnx_runtime(network: torch.nn.Module, shape: tuple[int, ...], work: Path) -> Callable[[], object]:
    example, file = torch.rand(shape), work / "network.onnx"
    torch.onnx.export(network.eval(), (example,), file, input_names=["input"], verbose=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session, feed = onnxruntime.InferenceSession(str(file), options), {"input": example.numpy()}
    return lambda: session.run(None, feed)


def row(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {work} | {ours:.2f} ms | {peer} | {theirs:.2f} ms | {theirs / ours:.2f} |", flush=True)


def strokes(store: Path, work: Path) -> None:
    inception = in_onnx_runtime(timm.create_model("inception_v3", num_classes=0), (1, 3, 299, 299), work)
    ours = bench("--store", store, "--strokes", 300, "--pause-ms", PAUSE_MS)["answer_ms"]["p50"]
    row("a stroke, frame in to matches out", ours, "InceptionV3 in ONNX Runtime", median_ms(inception, 100, PAUSE_MS / 1e3))

    # A frame is embedded together with its mirror image.
    same = in_onnx_runtime(SketchEncoder(), (2, 3, FRAME_SIDE, FRAME_SIDE), work)
    ours = bench("--store", store, "--strokes", 2000, "--pause-ms", 0)["model_ms"]["p50"]
    row("the sketch encoder, one frame", ours, "the same in ONNX Runtime", median_ms(same, 2000))


def scan(work: Path) -> None:
    photos = work / "photos"
    photos.mkdir()
    for place, photo in enumerate(sorted(path for path in Path(sys.argv[2]).rglob("*") if path.is_file())[::4]):
        (photos / str(place)).symlink_to(photo.resolve())
    flags = ("--gallery-size", MILLION, "--strokes", QUERIES, "--save-vectors", work, "--drawings", sys.argv[3])
    ours = json.loads(sketchless("bench", photos, "--scan-only", "--device", "cpu", "--json", *flags).stdout)
    vectors = np.fromfile(work / "vectors.f32", np.float32).reshape(MILLION, -1)
    queries = np.fromfile(work / "queries.f32", np.float32).reshape(QUERIES, -1)
    index = faiss.IndexScalarQuantizer(vectors.shape[1], faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT)
    index.train(vectors)
    index.add(vectors)
    turns = cycle(queries)
    theirs = median_ms(lambda: index.search(next(turns)[None], 10), QUERIES)
    exact = faiss.knn(queries, vectors, 10, faiss.METRIC_INNER_PRODUCT)[1]
    recall = np.mean([np.isin(found, best) for found, best in zip(index.search(queries, 10)[1], exact, strict=True)])
    about = f"top 10 of a million, recall {ours['recall_at_10']:.3f}, {ours['peak_memory_mb']:.0f} MB"
    row(about, ours["scan_ms"]["p50"], f"FAISS, 8 bits, recall {recall:.3f}", theirs)


def training(work: Path) -> None:
    sketchless("sample", "--out", work / "pairs", "--seed", 1, "--count", 150)
    log = sketchless("train", work / "pairs/pairs.csv", "--out", work / "model", "--steps", 20, "--batch", BATCH, "--device", "cpu").stderr
    ours = float(re.findall(r"A step took ([\d.]+) ms", log)[-1])
    row(f"a training step of {BATCH}, with its data", ours, "the same in PyTorch, without", training_step_ms("cpu", BATCH, 17))


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    faiss.omp_set_num_threads(1)
    print("| Work | sketchless | Peer | Its time | Times as fast |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        strokes(Path(sys.argv[4]) if len(sys.argv) > 4 else work / "store", work)
        scan(work)
        training(work)


if __name__ == "__main__":
    main()
