"""Times an import, a restore, erasures and a restart, through the release binaries.

Usage: history.py FOLDER [EVENTS [POSTGRES_URL]]. The database must have no schema of the bank.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

BINARIES = Path(__file__).parents[2] / "target/release"
BANK = BINARIES / "bank"


def write_events(file: Path, count: int) -> None:
    """Three in ten are in one stream, and the rest in streams of about 70."""
    accounts = count // 100
    line = '{"aggregate":"account","id":"%s","type":"%s","time":"2024-01-01T00:00:00Z","data":%s}\n'
    with file.open("w") as out:
        for account in ["long", *range(accounts - 1)]:
            out.write(line % (account, "Opened", f'{{"owner":"Owner {account}"}}'))
        for number in range(count - accounts):
            account = "long" if number % 10 < 3 else number * 7919 // 10 % (accounts - 1)
            out.write(line % (account, "Deposited", f'{{"amount":1,"memo":"order {number}"}}'))


def timed(what: str, *arguments: object) -> None:
    began = time.monotonic()
    process = subprocess.Popen([BANK, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, what
    print(f"{what}: {time.monotonic() - began:.2f} s, {usage.ru_maxrss >> 10} MiB", flush=True)


def ask(address: str, path: str, body: object = None) -> tuple[int, str]:
    connection = HTTPConnection(address)
    method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
    connection.request(method, path, sent, {"content-type": "application/json"})
    response = connection.getresponse()
    return response.status, response.read().decode()


def deposit(address: str, account: str) -> float:
    began = time.monotonic()
    status, reply = ask(address, f"/commands/account/{account}", {"Deposit": {"amount": 1}})
    assert status == 200, reply
    return time.monotonic() - began


@contextmanager
def serving(program: Path, place: list[str]) -> Iterator[str]:
    command = [str(program), "serve", "--listen", "127.0.0.1:0", *place]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        found = (re.search(r"listens on http://(\S+)", line) for line in server.stderr)
        address = next(filter(None, found))[1]
        threading.Thread(target=server.stderr.read, daemon=True).start()
        try:
            yield address
            status = Path(f"/proc/{server.pid}/status").read_text()
            print(
                "  the server's peak:", int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) >> 10, "MiB"
            )
        finally:
            server.terminate()
            server.wait()


def erase_under_load(address: str, accounts: range) -> None:
    arguments = ["erase", "--url", f"http://{address}", "account", *accounts]
    erasing = threading.Thread(target=timed, args=[f"erase {len(accounts)}", *arguments])
    erasing.start()
    waits = []
    while erasing.is_alive():
        waits.append(deposit(address, "long"))
        time.sleep(0.01)
    print(f"  the slowest of {len(waits)} deposits meanwhile: {max(waits):.2f} s")
    for account in [accounts[0], accounts[-1]]:
        assert json.loads(ask(address, f"/views/balances/{account}")[1])["owner"] == ""


def main(folder: Path, count: int, url: str | None) -> None:
    events, backup = folder / "events.jsonl", folder / "backup"
    place = ["--store", url] if url else ["--data", str(folder / "imported")]
    folder.mkdir()
    write_events(events, count)
    timed("import", "import-events", events, *place)
    with serving(BANK, place) as address:
        while ask(address, "/readyz")[0] != 200:
            time.sleep(0.1)
        print(f"a first deposit to the long stream: {deposit(address, 'long'):.2f} s")
        timed("backup", "backup", "--url", f"http://{address}", backup)
        erase_under_load(address, range(1))
        erase_under_load(address, range(1, 1001))
    began = time.monotonic()
    with serving(BINARIES / "bank-with-receipts", place) as address:
        deposit(address, "long")
        print(f"a start of another build, and that deposit: {time.monotonic() - began:.2f} s")
    timed("verify", "verify", *place)
    if url:
        subprocess.run(
            [
                "psql",
                "--quiet",
                url,
                "-c",
                "set client_min_messages = warning",
                "-c",
                "drop schema bailiwick_bank cascade",
            ],
            check=True,
        )
    timed("restore", "restore", backup, *(place if url else ["--data", folder / "restored"]))
    shutil.rmtree(folder)


if __name__ == "__main__":
    folder, count, url = [*sys.argv[1:], None, None][:3]
    main(Path(folder or "history"), int(count or 10_000_000), url)
