"""The default model's networks in PyTorch. Their weights are random, which speed does not mind.

Run by itself as `networks.py DEVICE BATCH`, it times a training step.
"""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

ENCODER = [(32, 2), (64, 2), (64, 1), (128, 2), (128, 1), (192, 2)]
ALIGNER = [(16, 2), (32, 2), (64, 2), (96, 2), (128, 2)]
FRAME_SIDE, PHOTO_SIDE, EMBEDDING = 64, 72, 128
# The built-in model gives 80 numbers for shape and 96 for meaning.
BUILT_IN_OUTPUTS = 176


def encoder(channels: int, side: int, layers: list[tuple[int, int]], size: int) -> nn.Module:
    parts: list[nn.Module] = []
    for width, stride in layers:
        parts += [nn.Conv2d(channels, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()]
        channels, side = width, -(-side // stride)
    head = nn.Linear(channels * side * side, size, bias=False)
    return nn.Sequential(*parts, nn.Flatten(), head, nn.BatchNorm1d(size))


class SketchEncoder(nn.Module):
    """The aligner and the encoder. It is spared the resampling between them, which sketchless does."""

    def __init__(self, outputs: int = BUILT_IN_OUTPUTS) -> None:
        super().__init__()
        self.aligner = encoder(2, FRAME_SIDE, ALIGNER, 4)
        self.encoder = encoder(3, FRAME_SIDE, ENCODER, outputs)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        return self.aligner(frames[:, :2]), self.encoder(frames)


def median_ms(work: Callable[[], object], runs: int, pause: float = 0) -> float:
    times = []
    for _ in range(runs + 3):
        time.sleep(pause)
        began = time.perf_counter()
        work()
        times.append((time.perf_counter() - began) * 1e3)
    return statistics.median(times[3:])


def training_step_ms(device: str, batch: int, runs: int) -> float:
    """Eager, in f32 with AdamW, on a batch that is already made and on the device."""
    sketch, photo = SketchEncoder(EMBEDDING), encoder(3, PHOTO_SIDE, ENCODER, EMBEDDING)
    both = nn.ModuleList([sketch, photo]).to(device)
    optimizer = torch.optim.AdamW(both.parameters())
    frames, photos = (torch.rand(batch, 3, side, side, device=device) for side in (FRAME_SIDE, PHOTO_SIDE))
    pairs = torch.arange(batch, device=device)

    def step() -> float:
        alignments, embeddings = sketch(frames)
        logits = embeddings @ nn.functional.normalize(photo(photos)).T
        loss = sum((nn.functional.cross_entropy(way, pairs) for way in (logits, logits.T)), alignments.abs().mean())
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        return float(loss.detach())

    return median_ms(step, runs)


if __name__ == "__main__":
    print(f"A step took {training_step_ms(sys.argv[1], int(sys.argv[2]), 50):.1f} ms.")
