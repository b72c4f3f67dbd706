"""`tawny serve`: sentences over HTTP beside spaCy, and retraining for Label Studio."""

import asyncio
import random
import time
from contextlib import ExitStack
from itertools import groupby, islice
from statistics import median, quantiles

from http_client import connected, request, started
from processes import HERE, TAWNY
from sentences import fitting_sentences

CLIENTS, SENTENCES, ROUNDS = 8, 2000, 5
ANNOTATED, TIMED_ANNOTATIONS = 500, 10
LABELS = "".join(f'<Label value="{label}"/>' for label in ("PER", "ORG", "LOC", "MISC"))
CONFIG = (
    f'<View><Labels name="label" toName="text">{LABELS}</Labels>'
    '<Text name="text" value="$text"/></View>'
)


def serving(bench):
    # No sentence is sent twice to a server, and each is from another article.
    chosen = filter(None, (next(fitting_sentences(x), None) for x in bench.articles()))
    commands = {
        "spaCy": (bench.spacy, HERE / "spacy_server.py", "en_core_web_sm"),
        "tawny, english": (TAWNY, "serve", "english", "--port", 0),
    }
    runs = {name: [] for name in commands}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(started(*x)) for name, x in commands.items()}
        for _ in range(1 + ROUNDS):
            requests = [request("/tag", {"text": text}) for text in islice(chosen, SENTENCES)]
            for name, server in servers.items():
                runs[name].append(asyncio.run(_throughput(server, requests)))
    medians = {name: list(map(median, zip(*own[1:], strict=True))) for name, own in runs.items()}

    print(f"\n| {CLIENTS} clients | Sentences a second | p50, ms | p99, ms | Times faster |")
    print("|---|---|---|---|---|")
    for name, (rate, p50, p99) in medians.items():
        ratio = rate / medians["spaCy"][0]
        print(f"| {name} | {rate:,.0f} | {p50 * 1e3:.1f} | {p99 * 1e3:.1f} | {ratio:.1f} |")


async def _throughput(server, requests):
    pending, latencies = iter(requests), []

    async def send_all():
        async with connected(server) as client:
            for data in pending:
                sent = time.perf_counter()
                status, answer = await client.send(data)
                latencies.append(time.perf_counter() - sent)
                assert status == 200, answer

    start = time.perf_counter()
    await asyncio.gather(*(send_all() for _ in range(CLIENTS)))
    percentiles = quantiles(latencies, n=100)
    return len(requests) / (time.perf_counter() - start), percentiles[49], percentiles[98]


def retraining(bench):
    events = annotation_events(bench.train, ANNOTATED + TIMED_ANNOTATIONS)
    folder = bench.folder / "label-studio"
    with started(TAWNY, "serve", "english", "--port", 0, "--label-studio", folder) as server:
        comparing, *later = asyncio.run(_seconds_to_retrain(server, events))
    print(f"\n| Annotation to new model, {ANNOTATED} sentences | Seconds |\n|---|---|")
    print(f"| The median of {len(later)} | {median(later):.1f} |")
    print(f"| The slowest of them | {max(later):.1f} |")
    print(f"| When the models are compared too | {comparing:.1f} |")


async def _seconds_to_retrain(server, events):
    """The wait after a burst that is large enough for a comparison, and after each later event."""
    bursts = [events[:300], events[300:ANNOTATED], *([x] for x in events[ANNOTATED:])]
    seconds, versions = [], []
    async with connected(server) as client:
        for *earlier, last in bursts:
            for event in earlier:
                await client.ask("/webhook", event)
            start = time.perf_counter()
            await client.ask("/webhook", last)
            versions.append((await trained(client))["model_version"])
            seconds.append(time.perf_counter() - start)
    assert len(set(versions)) == len(bursts), versions
    return seconds[1:]


async def trained(client):
    """The status of the server's one project, once its training has ended."""
    while (project := (await client.ask("/projects"))["projects"][0])["state"] == "training":
        await asyncio.sleep(0.05)
    if project["error"]:
        raise ConnectionError(f"training failed: {project['error']}")
    return project


def annotation_events(path, count):
    """Label Studio's events for random sentences of a file of CoNLL columns."""
    groups = groupby(map(str.split, path.read_text("utf-8").splitlines()), bool)
    sentences = [list(rows) for is_filled, rows in groups if is_filled]
    chosen = random.Random(0).sample([x for x in sentences if x[0][0] != "-DOCSTART-"], count)
    return [_event(number, rows) for number, rows in enumerate(chosen)]


def _event(number, rows):
    text, spans, previous = "", [], "O"
    for word, *_, tag in rows:
        if tag[0] == "B" or (tag != "O" and tag[2:] != previous[2:]):
            spans.append({"start": len(text), "labels": [tag[2:]]})
        if tag != "O":
            spans[-1]["end"] = len(text) + len(word)
        text, previous = f"{text}{word} ", tag
    result = [{"from_name": "label", "to_name": "text", "value": span} for span in spans]
    return {
        "action": "ANNOTATION_CREATED",
        "project": {"id": 1, "label_config": CONFIG},
        "task": {"id": number, "data": {"text": text}},
        "annotation": {"id": number, "result": result},
    }
