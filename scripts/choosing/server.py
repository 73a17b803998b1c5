"""Runs a sketchless server for as long as a script needs it."""

import json
import os
import secrets
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np


@dataclass
class Server:
    connection: HTTPConnection
    key: str
    store: Path

    def ask(self, path: str, body: object = None) -> tuple[int, bytes]:
        method, text = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        self.connection.request(method, path, text, {"Authorization": f"Bearer {self.key}"})
        response = self.connection.getresponse()
        return response.status, response.read()

    def search(self, **query: object) -> Any:
        # The server may have closed the connection while a model was at work.
        self.connection.close()
        status, answer = self.ask("/api/v1/search", query)
        if status != 200:
            raise RuntimeError(answer)
        return json.loads(answer)["matches"]

    def embeddings(self) -> dict[str, Any]:
        """That of each photo's largest face."""
        select = "SELECT name, embedding FROM files JOIN faces USING (content) WHERE number = 0 AND NOT is_faceless ORDER BY name"
        return {name: np.frombuffer(embedding, "f") for name, embedding in sqlite3.connect(self.store / "sketchless.db").execute(select)}


@contextmanager
def serving(binary: Path, photos: Path, *flags: str | Path) -> Iterator[Server]:
    key = secrets.token_hex()
    with tempfile.TemporaryDirectory() as store:
        command: list[str | Path] = [binary, "serve", photos, "--port", "0", "--data", store, "--no-open", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, "SKETCHLESS_ADMIN_KEY": key}) as process:
            try:
                assert process.stdout
                server = Server(HTTPConnection(urlsplit(process.stdout.readline().split()[-1]).netloc), key, Path(store))
                while server.ask("/readyz")[0] != 200:
                    time.sleep(1)
                yield server
            finally:
                process.terminate()
