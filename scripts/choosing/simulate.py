"""Usage: simulate.py BINARY PHOTOS DRAWINGS.ndjson

Counts the rounds of 12 faces until a simulated person sees the photo of each drawing. The person goes by
DINOv2, which fit.py does not use. PHOTOS holds the drawings' photos under their own names, among any others.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from people import FACES_A_ROUND, VisionModel, pick
from server import Server, serving

MOST_ROUNDS = 10


def quarter(strokes: Any) -> Iterator[Any]:
    """The first quarter of the ink, by length."""
    steps = [np.hypot(np.diff(xs), np.diff(ys)) for xs, ys, *_ in strokes]
    left = sum(map(sum, steps)) / 4
    for (xs, ys, *_), lengths in zip(strokes, steps):
        if left > 0:
            count = 1 + int(np.searchsorted(lengths.cumsum(), left))
            yield [xs[: count + 1], ys[: count + 1]]
        left -= sum(lengths)


def rounds_by_choosing(server: Server, query: dict[str, Any], wanted: Path, person: VisionModel, random: Any) -> float:
    choices: list[object] = []
    for number in range(1, MOST_ROUNDS + 1):
        shown = server.search(**query, k=FACES_A_ROUND, choices=choices)
        photos = [wanted.parent / face["photo"] for face in shown]
        if wanted in photos:
            return number
        choices.append({"closest": shown[pick(-person(photos) @ person([wanted])[0], random)], "among": shown})
    return float("inf")


def rounds_by_paging(server: Server, query: dict[str, Any], wanted: Path) -> float:
    names = [face["photo"] for face in server.search(**query, k=FACES_A_ROUND * MOST_ROUNDS)]
    return 1 + names.index(wanted.name) // FACES_A_ROUND if wanted.name in names else float("inf")


def main() -> None:
    binary, photos, drawings = map(Path, sys.argv[1:])
    person, random = VisionModel("facebook/dinov2-small"), np.random.default_rng(0)
    outcomes: dict[str, list[float]] = {}
    with serving(binary, photos) as server:
        for record in map(json.loads, drawings.open()):
            wanted, words = photos / Path(record["photo"]).name, {"words": record["words"]}
            ink = {"size": record["size"], "drawing": record["drawing"]}
            begun = {**ink, "drawing": list(quarter(record["drawing"]))}
            for name, query in {"a quarter of the ink": begun, "that and words": begun | words, "ink and words": ink | words}.items():
                outcomes.setdefault(f"{name}, choosing", []).append(rounds_by_choosing(server, query, wanted, person, random))
                outcomes.setdefault(f"{name}, paging", []).append(rounds_by_paging(server, query, wanted))
    print(f"search\tmedian rounds\t% seen in 1\tin 4\tin {MOST_ROUNDS}")
    for name, rounds in outcomes.items():
        print(name, np.median(rounds), *(f"{100 * np.mean(np.array(rounds) <= most):.1f}" for most in (1, 4, MOST_ROUNDS)), sep="\t")


if __name__ == "__main__":
    main()
