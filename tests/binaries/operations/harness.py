"""Runs the binaries that `cargo build --workspace` made, or those in BAILIWICK_BIN."""

import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable
from http.client import HTTPConnection
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

BINARIES = Path(os.environ.get("BAILIWICK_BIN", Path(__file__).parents[3] / "target/debug"))
T = TypeVar("T")


def eventually(look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def in_background(server: ThreadingHTTPServer) -> int:
    """Serves until the tests end, and gives the port."""
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


class Server:
    """A running `serve`. Each of `settings` becomes a BAILIWICK_ variable."""

    def __init__(self, binary: str, folder: Path, settings: dict[str, str]) -> None:
        self.binary, self.log = BINARIES / binary, folder / "log"
        variables = {f"BAILIWICK_{name.upper()}": value for name, value in settings.items()}
        with self.log.open("w") as log:
            command = [str(self.binary), "serve", "--listen", "127.0.0.1:0"]
            self.process = subprocess.Popen(
                command, cwd=folder, env=os.environ | variables, stderr=log
            )
        self.address = eventually(self._address)
        self.url = f"http://{self.address}"

    def _address(self) -> str | None:
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"listens on http://([0-9.:]+)[\n\"]", self.log.read_text())
        return found[1] if found else None

    def request(self, path: str, body: object = None, **headers: str) -> tuple[int, str]:
        connection = HTTPConnection(self.address)
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, sent, {"content-type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, response.read().decode()

    def get(self, path: str) -> Any:
        return json.loads(self.request(path)[1])

    def run(self, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
        command = [
            str(self.binary),
            *arguments,
            *([] if "--url" in arguments else ["--url", self.url]),
        ]
        environment = os.environ | variables
        return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)

    def send(self, account: str, command: object) -> None:
        sent = self.run("send", "account", account, json.dumps(command))
        assert sent.returncode == 0, sent.stderr


Start = Callable[..., Server]
