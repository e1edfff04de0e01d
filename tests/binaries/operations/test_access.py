"""Tokens from files, and an upstream behind a TLS proxy."""

import ssl
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import BINARIES, Server, Start, eventually, in_background

TOKEN = "secret-0123456789abcdef"


def tls_proxy(server: Server, folder: Path) -> tuple[str, Path]:
    """Its URL, and its certificate."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=proxy"
    command += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True)

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, body = server.request(self.path, authorization=self.headers["authorization"])
            self.send_response(status)
            self.send_header("content-length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())

    tls, proxy = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy),
    )
    tls.load_cert_chain(certificate, key)
    proxy.socket = tls.wrap_socket(proxy.socket, server_side=True)
    return f"https://127.0.0.1:{in_background(proxy)}", certificate


def test_an_upstream_is_read_over_https_with_a_read_token(
    start: Start, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "tokens").write_text(f"# billing\nread={TOKEN}\nadmin=admin-{TOKEN}\n")
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    upstream = start("billing", tokens_file=str(tmp_path / "tokens"), log="trace")
    catalog = str(Path(__file__).parents[3] / "examples/metered-billing/sample/catalog.toml")
    assert "scope `command`" in upstream.run("apply", catalog, BAILIWICK_TOKEN=TOKEN).stderr
    assert upstream.run("apply", catalog, BAILIWICK_TOKEN=f"admin-{TOKEN}").returncode == 0
    url, certificate = tls_proxy(upstream, tmp_path)
    assert "certificate" in upstream.run("status", "--url", url, BAILIWICK_TOKEN=TOKEN).stderr

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    token_file = str(tmp_path / "token")
    follower = start(
        "consumption", upstream__billing=url, upstream_token_file__billing=token_file, log="trace"
    )
    eventually(lambda: follower.get("/status")["head"] > 0)
    assert TOKEN not in upstream.log.read_text() + follower.log.read_text()


@pytest.mark.parametrize("line", [f"token = {TOKEN}", f"upstream_token = '{TOKEN}'"])
def test_a_malformed_file_does_not_give_its_token_away(tmp_path: Path, line: str) -> None:
    (tmp_path / "bank.toml").write_text(line)
    command = [str(BINARIES / "bank"), "serve", "--config", "bank.toml", "--listen", "127.0.0.1:0"]
    complaint = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=False
    ).stderr
    assert complaint.startswith("error") and TOKEN not in complaint
