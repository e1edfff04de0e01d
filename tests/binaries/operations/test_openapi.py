import os
import subprocess
import sys
from pathlib import Path

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from harness import Server, Start

HERE = Path(__file__).parent
SAMPLE = HERE.parents[2] / "examples/metered-billing/sample"


def with_data(start: Start, context: str) -> Server:
    """Rows and events must be there for their schemas to be checked."""
    if context == "bank":
        server = start("bank", view_wait="1ms")
        server.send("0", {"Open": {"owner": "Olga"}})
        return server
    server = start(context, view_wait="1ms", test_clock="2024-01-01T00:00:00Z")
    assert server.run("apply", str(SAMPLE / "catalog.toml")).returncode == 0
    return server


@pytest.mark.parametrize("context", ["bank", "consumption", "billing"])
def test_the_api_is_as_described(start: Start, context: str, tmp_path: Path) -> None:
    server = with_data(start, context)
    OpenAPIV31SpecValidator(server.get("/openapi.json")).validate()
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "--config-file",
        str(HERE / "schemathesis.toml"),
    ]
    command += ["run", f"{server.url}/openapi.json", "--seed", "1", "--max-examples", "15"]
    command += ["--phases", "coverage,fuzzing"]
    hooks = {"SCHEMATHESIS_HOOKS": str(HERE / "schemathesis_hooks.py")}
    subprocess.run(command, cwd=tmp_path, env=os.environ | hooks, check=True)
