"""What simulated people see in a photo. Each goes by the distances between one kind of features."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoModel

SIDE = 126
BATCH = 64
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
FACES_A_ROUND = 12
# How often a person picks the runner-up.
SLIPS = 0.2


def pixels(photos: list[Path], side: int) -> Any:
    return np.stack([ImageOps.fit(Image.open(photo).convert("RGB"), (side, side)) for photo in photos]) / 255


def colours(photos: list[Path]) -> Any:
    """What a person sees at a glance: a few patches of colour."""
    return pixels(photos, 6).reshape(len(photos), -1)


class VisionModel:
    """A pretrained model from Hugging Face, which sketchless was not taught by."""

    def __init__(self, name: str) -> None:
        self.network = AutoModel.from_pretrained(name).eval()
        self.known: dict[Path, Any] = {}

    def __call__(self, photos: list[Path]) -> Any:
        new = [photo for photo in photos if photo not in self.known]
        for batch in (new[start : start + BATCH] for start in range(0, len(new), BATCH)):
            pictures = torch.tensor((pixels(batch, SIDE) - IMAGENET_MEAN) / IMAGENET_DEVIATION).float().permute(0, 3, 1, 2)
            with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
                features = self.network(pixel_values=pictures).pooler_output.flatten(1).float()
            self.known.update(zip(batch, torch.nn.functional.normalize(features).numpy()))
        return np.stack([self.known[photo] for photo in photos])


def pick(distances: Any, random: Any) -> int:
    """Takes how far each shown face is from the wanted one."""
    order = np.lexsort([random.random(len(distances)), distances])
    return int(order[int(len(order) > 1 and random.random() < SLIPS)])
