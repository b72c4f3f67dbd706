"""A load test of `tawny serve`, with model swaps and malformed requests.

It exits with 1 if a valid request fails, or if a malformed one gets a server error.
"""

import argparse
import asyncio
import random
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil
from http_client import HEAD, connected, request, started
from processes import TAWNY
from serving import CONFIG, annotation_events, trained

TASKS, ROWS = 200, 10
POST = HEAD.format("POST", "/tag").encode()
MALFORMED = [
    request("/tag", b'{"text": "cut sho'),
    request("/tag", b'{"text": "\xff"}'),
    request("/redact", b"[" * 300_000),
    request("/redact", {"texts": [1] * 5000}),
    request("/predict", {"project": "..", "label_config": CONFIG, "tasks": []}),
    request("/setup", {"project": "1", "schema": "<View"}),
    request("/webhook", {"action": "ANNOTATION_CREATED", "project": {"id": 1}}),
    request("/nowhere"),
    POST + b"Content-Length: 99999999999\r\n\r\n",
    POST + b"Transfer-Encoding: chunked\r\n\r\nno chunk\r\n",
    POST + b"Long: " + b"x" * 100_000,
    b"\x16\x03\x01 this is no HTTP\r\n\r\n",
]


class Load:
    def __init__(self, server, events):
        self.server, self.events, self.is_over = server, events, False
        self.texts = [event["task"]["data"]["text"] for event in events]
        self.counts, self.slowest, self.failures = Counter(), Counter(), []

    def text(self, sentences):
        # A new word in each text fills any cache that has no bound.
        return f"Z{random.getrandbits(40):x} " + "".join(random.choices(self.texts, k=sentences))

    async def tag(self, client, sentences=1):
        return (await client.ask("/tag", {"text": self.text(sentences)}))["entities"]

    async def tag_large(self, client):
        await self.tag(client, 12_000)

    async def redact(self, client):
        await client.ask("/redact", {"texts": [self.text(30)] * 3, "numbered": True})

    async def predict(self, client):
        tasks = [{"data": {"text": self.text(1)}}]
        await client.ask("/predict", {"project": "1", "label_config": CONFIG, "tasks": tasks})

    async def health(self, client):
        await client.ask("/health")

    async def swap(self, client):
        """Replace a task, so that the data keeps its size, and wait for the new model."""
        before = (await trained(client))["model_version"]
        number = self.counts["swap"]
        deletion = {"action": "TASKS_DELETED", "project": {"id": 1}, "tasks": [{"id": number}]}
        for event in (deletion, self.events[TASKS + number]):
            await client.ask("/webhook", event)
        if (await trained(client))["model_version"] == before:
            raise ConnectionError("the model was not swapped")

    async def repeat(self, action, pause):
        name = action.__name__
        while not self.is_over:
            try:
                async with connected(self.server) as client:
                    while not self.is_over:
                        start = time.perf_counter()
                        await action(client)
                        self.counts[name] += 1
                        self.slowest[name] = max(self.slowest[name], time.perf_counter() - start)
                        await asyncio.sleep(pause)
            except (OSError, EOFError) as error:
                self.failures.append(f"{name}: {error!r}")
                await asyncio.sleep(1)

    async def misbehave(self):
        for data in cycle(MALFORMED):
            async with connected(self.server) as client:
                client.writer.write(data)
                status = await client.reader.read(12)
            if not status.startswith(b"HTTP/1.1 4"):
                self.failures.append(f"{data[:20]} got {status}")
            async with connected(self.server) as client:  # This one leaves in mid-body.
                client.writer.write(POST + b"Content-Length: 900000\r\n\r\n" + b" " * 300_000)
            self.counts["malformed"] += 2
            await asyncio.sleep(0.05)
            if self.is_over:
                return

    async def report(self, seconds):
        print("| Seconds | Requests | Swaps | Failures | Server, MB | Its workers, MB |")
        print("|---|---|---|---|---|---|")
        process, start = psutil.Process(self.server.process.pid), time.monotonic()
        for row in range(1, ROWS + 1):
            samples = []
            while time.monotonic() - start < seconds * row / ROWS:
                workers = sum(child.memory_info().rss for child in process.children())
                samples.append((process.memory_info().rss / 1e6, workers / 1e6))
                await asyncio.sleep(0.2)
            memory = map(median, zip(*samples, strict=True))
            totals = self.counts.total(), self.counts["swap"], len(self.failures)
            cells = (f"{x:,.0f}" for x in (time.monotonic() - start, *totals, *memory))
            print(f"| {' | '.join(cells)} |", flush=True)
        self.is_over = True

    async def run(self, seconds):
        async with connected(self.server) as client:
            for event in self.events[:TASKS]:
                await client.ask("/webhook", event)
            await trained(client)
        pauses = [(self.tag, 0.005)] * 4 + [(self.predict, 0.02), (self.redact, 0.2)]
        pauses += [(self.health, 0.05), (self.tag_large, 3), (self.swap, 0)]
        clients = (self.repeat(action, pause) for action, pause in pauses)
        await asyncio.gather(self.report(seconds), self.misbehave(), *clients)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="CoNLL-2003's eng.train")
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    events = annotation_events(arguments.labelled, 10_000)
    with (
        tempfile.TemporaryDirectory() as folder,
        started(TAWNY, "serve", "english", "--port", 0, "--label-studio", folder) as server,
    ):
        load = Load(server, events)
        asyncio.run(load.run(arguments.minutes * 60))
        lines = server.log.read_text().splitlines()
    print("\n| Kind | Count | Slowest, s |\n|---|---|---|")
    for name, number in load.counts.items():
        print(f"| {name} | {number:,} | {f'{x:.2f}' if (x := load.slowest[name]) else ''} |")
    unexpected = [x for x in lines if not x.startswith("Listening") and "are annotated" not in x]
    print(f"\nFailures: {len(load.failures)}. Unexpected lines in the log: {len(unexpected)}.")
    print(*load.failures[:20], *unexpected[:40], sep="\n")
    sys.exit(1 if load.failures or unexpected else 0)


if __name__ == "__main__":
    main()
