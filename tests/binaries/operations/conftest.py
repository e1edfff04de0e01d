from collections.abc import Iterator

import pytest

from harness import Server, Start


@pytest.fixture
def start(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Start]:
    servers: list[Server] = []

    def start_one(binary: str = "bank-with-receipts", **settings: str) -> Server:
        servers.append(Server(binary, tmp_path_factory.mktemp(binary), settings))
        return servers[-1]

    yield start_one
    for server in servers:
        server.process.kill()
        server.process.wait()
