"""An SMTP server on loopback that saves mail in a folder, until its standard input closes.

It prints its port, is busy for the first three tries, and knows no user `nobody`.
"""

import asyncio
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP, Envelope, Session


class Handler:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tries = 0

    async def handle_DATA(self, _: SMTP, __: Session, envelope: Envelope) -> str:
        self.tries += 1
        if self.tries <= 3:
            return "451 Try again later"
        if envelope.rcpt_tos[0].startswith("nobody@"):
            return "550 No such user"
        mail = envelope.original_content or b""
        (self.folder / f"{self.tries}.eml").write_bytes(mail)
        return "250 OK"


async def main() -> None:
    handler = Handler(Path(sys.argv[1]))
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(handler, hostname="localhost"), "127.0.0.1", 0
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


asyncio.run(main())
