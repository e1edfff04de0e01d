"""The Dockerfile and the Kubernetes manifest, as far as they can be checked without running either."""

import json
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml

from harness import Start

ROOT = Path(__file__).parents[3]
MANIFEST = ROOT / "docs/kubernetes.yaml"
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def instruction(name: str) -> str:
    found: list[str] = re.findall(rf"^{name} (.*)$", DOCKERFILE, re.MULTILINE)
    return found[0]


def test_the_manifest_fits_the_schemas_of_kubernetes() -> None:
    validate = Path(sys.executable).with_name("kubernetes-validate")
    subprocess.run([validate, "--strict", MANIFEST], check=True)


def test_the_image_is_built_with_the_rust_that_the_project_needs() -> None:
    needed = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"][
        "rust-version"
    ]
    assert instruction("FROM").startswith(f"rust:{needed}-")


def test_a_context_with_the_images_settings_answers_the_probes_and_stops_cleanly(
    start: Start,
) -> None:
    variables = dict(pair.split("=") for pair in instruction("ENV").split())
    deployment, service = yaml.safe_load_all(MANIFEST.read_text())
    container = deployment["spec"]["template"]["spec"]["containers"][0]
    port = int(instruction("EXPOSE"))
    assert variables["BAILIWICK_LISTEN"] == f"0.0.0.0:{port}"
    assert service["spec"]["ports"] == [{"port": port}]
    assert json.loads(instruction("CMD")) == ["serve"]

    variables[container["env"][1]["name"]] = container["env"][1]["value"].replace(
        "$(POD_IP)", "127.0.0.1"
    )
    settings = {name.removeprefix("BAILIWICK_"): value for name, value in variables.items()}
    server = start(
        instruction("ARG").removeprefix("CONTEXT="), token="a-token-of-some-length", **settings
    )
    for probe in ["startupProbe", "livenessProbe", "readinessProbe"]:
        request = container[probe]["httpGet"]
        assert (server.request(request["path"], host="10.0.0.7")[0], request["port"]) == (200, port)
    assert server.request("/status")[0] == 401
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait() == 0
