"""A `tawny serve` process on a free port of loopback, and requests to it."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from tests.projects import ROOT

JSON = {"Content-Type": "application/json"}
PATIENCE = 600  # seconds, which an empty kernel cache can need


class Server:
    def __init__(self, process, headers):
        self.process, self.headers, self.log = process, headers, ""
        while "Listening on" not in self.log:
            self.log += (line := process.stderr.readline())
            assert line, self.log
        self.port = int(self.log.rpartition(":")[2])

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE))

    def send(self, path, body=None, **headers):
        """The status and JSON of a GET, or of a POST if there is a body. None drops a header."""
        headers = JSON | self.headers | {k.replace("_", "-"): v for k, v in headers.items()}
        with self.connect() as connection:
            connection.request(
                "GET" if body is None else "POST",
                path,
                json.dumps(body) if isinstance(body, dict) else body,
                {name: value for name, value in headers.items() if value is not None},
            )
            response = connection.getresponse()
            return response.status, json.load(response)

    def ask(self, path, body=None):
        status, answer = self.send(path, body)
        assert status == 200, answer
        return answer

    def wait(self):
        """The exit code, once the process and its children have ended."""
        self.log += self.process.stderr.read()
        return self.process.wait()


@contextmanager
def serving(*arguments, token=None, prelude=""):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    environment.pop("TAWNY_TOKEN", None)
    program = f"{prelude}\nfrom tawny.cli import main\nmain()"
    with subprocess.Popen(
        [sys.executable, "-c", program, "serve", "--port", "0", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        env=environment | ({"TAWNY_TOKEN": token} if token else {}),
    ) as process:
        try:
            yield Server(process, {"Authorization": f"Bearer {token}"} if token else {})
        finally:
            process.kill()
