"""Usage: fit.py BINARY LABELS.csv MODEL

Fits a model's likeness to the choices of simulated people, and writes it into MODEL/model.json. The
CSV file has the columns `photo` and `person`, and then a 0 or a 1 for each visible trait.
"""

import csv
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from people import FACES_A_ROUND, VisionModel, colours, pick
from server import serving

ROUNDS_A_PERSON = 4000
# A round's faces and the wanted one are among this many neighbours of some face, as they are in a search.
NEIGHBOURS = 500
# A person says "none of these" unless a face is among this share of the gallery that is closest to the wanted one.
CLOSE_ENOUGH = 0.2
RIDGE = 0.01
# As in shared/core/src/search/rounds.rs.
SLIPS = 0.1


def distances(features: Any) -> Any:
    rows = torch.tensor(features, dtype=torch.float64)
    return (torch.cdist(rows, rows) ** 2).round(decimals=6)


def trait_directions(meanings: Any, labels: Any) -> Any:
    """A ridge regression, with a row for each trait."""
    centred = meanings - meanings.mean(0)
    moments = centred.T @ centred
    return np.linalg.solve(moments + RIDGE * np.diag(moments).mean() * np.eye(len(moments)), centred.T @ labels).T


def simulate(people: list[Any], embeddings: Any) -> Any:
    """Each row is the wanted face, the place of the pick, which is past the end for none, and the shown faces."""
    random, rows = np.random.default_rng(0), []
    neighbours = distances(embeddings).argsort(1)[:, :NEIGHBOURS].numpy()
    for features in people:
        apart = distances(features).numpy()
        close_enough = np.quantile(apart, CLOSE_ENOUGH, axis=1)
        for _ in range(ROUNDS_A_PERSON):
            wanted, *shown = random.choice(neighbours[random.integers(len(apart))], FACES_A_ROUND + 1, replace=False)
            is_close = apart[wanted, shown].min() <= close_enough[wanted]
            rows.append([wanted, pick(apart[wanted, shown], random) if is_close else FACES_A_ROUND, *shown])
    return torch.tensor(np.array(rows))


def fit(rounds: Any, embeddings: Any, traits: Any) -> list[float]:
    """The likeliest weight of the traits, temperature and distance of "none of these"."""
    plain, noticed = distances(embeddings), distances(traits)
    means, of_rounds = [it.mean() for it in (plain, noticed)], [it[rounds[:, :1], rounds[:, 2:]] for it in (plain, noticed)]
    logs = torch.zeros(3, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([logs], 0.05)
    for _ in range(500):
        weight, temperature, none = logs.exp()
        apart = (of_rounds[0] + weight * of_rounds[1]) / (means[0] + weight * means[1])
        chances = (-torch.cat([apart, none.expand(len(apart), 1)], 1) / temperature).softmax(1).gather(1, rounds[:, 1:2])
        optimiser.zero_grad()
        (-((1 - SLIPS) * chances + SLIPS / (FACES_A_ROUND + 1)).log().mean()).backward()
        optimiser.step()
    return [round(value, 3) for value in logs.exp().tolist()]


def main() -> None:
    binary, table, model = map(Path, sys.argv[1:])
    rows = {Path(photo).name: (table.parent / photo, traits) for photo, _, *traits in list(csv.reader(table.open()))[1:] if all(traits)}
    with tempfile.TemporaryDirectory() as folder:
        for name, (photo, _) in rows.items():
            Path(folder, name).symlink_to(photo.resolve())
        with serving(binary, Path(folder), "--model", model) as server:
            by_name = server.embeddings()
    photos, embeddings = [rows[name][0] for name in by_name], np.stack(list(by_name.values())).astype(float)
    labels = np.array([rows[name][1] for name in by_name], float)

    card = (model / "model.json").read_text()
    meanings = embeddings[:, -json.loads(card)["architecture"]["meaning"]["size"] :]
    directions = trait_directions(meanings, labels)
    people = [labels, labels[:, ::2], labels[:, 1::2], VisionModel("microsoft/resnet-50")(photos), colours(photos)]
    weight, temperature, none = fit(simulate(people, embeddings), embeddings, meanings @ directions.T)
    print(f"{len(photos)} photos: the traits weigh {weight}, the temperature is {temperature}, and none is at {none}")

    # The rest of the file stays as it is, since the checksum covers its text.
    lines = ",\n      ".join(json.dumps(row) for row in (directions * weight**0.5).round(3).tolist())
    likeness = f'{{\n    "temperature": {temperature},\n    "none_distance": {none},\n    "directions": [\n      {lines}\n    ]\n  }}'
    head = card.rstrip().removesuffix("}").rstrip().split(',\n  "likeness"')[0]
    (model / "model.json").write_text(f'{head},\n  "likeness": {likeness}\n}}\n')


if __name__ == "__main__":
    main()
