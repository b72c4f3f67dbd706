"""Starting a server, and an HTTP client that is light enough to share two cores with it."""

import asyncio
import json
import re
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import NamedTuple

HEAD = "{} {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


class Server(NamedTuple):
    process: subprocess.Popen
    port: int
    log: Path


@contextmanager
def started(*command):
    """Run a server that takes a free port and says which."""
    with tempfile.NamedTemporaryFile() as file:
        log, process = Path(file.name), subprocess.Popen(list(map(str, command)), stderr=file)
        try:
            while not (found := re.search(r"Listening on .*:(\d+)\n", log.read_text())):
                if process.poll() is not None:
                    raise SystemExit(f"{command[0]} failed:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
            yield Server(process, int(found[1]), log)
        finally:
            process.terminate()
            process.wait()


def request(path, body=None):
    """The bytes of a GET, or of a POST of some bytes or of a value as JSON."""
    data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
    head = HEAD.format("GET" if body is None else "POST", path)
    return f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data


class Client(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def send(self, data):
        """The status and the body of the response."""
        self.writer.write(data)
        head = await self.reader.readuntil(b"\r\n\r\n")
        size = int(re.search(rb"content-length: (\d+)", head)[1])
        return int(head[9:12]), await self.reader.readexactly(size)

    async def ask(self, path, body=None):
        status, answer = await self.send(request(path, body))
        if status != 200:
            raise ConnectionError(f"{path} gave {status}: {answer[:200]}")
        return json.loads(answer)


@asynccontextmanager
async def connected(server):
    client = Client(*await asyncio.open_connection("127.0.0.1", server.port))
    try:
        yield client
    finally:
        client.writer.close()
