"""A real Dask scheduler and two workers, each a process of its own, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from itertools import islice
from types import ModuleType

import pytest
from distributed import Client

from tawny import Tagger, TawnyError, train
from tawny.cli import main
from tawny.config.validation import with_overrides
from tawny.formats import inputs
from tawny.formats.writing import join_batches
from tawny.knowledge import unlabeled
from tawny.knowledge.bigrams import count_bigrams
from tawny.runtime import workers
from tawny.tagging.bulk import TaggingJob, run_batches
from tests import checksums, samples

pytestmark = pytest.mark.slow

DOCUMENTS = samples.documents(400, seed=11)


@pytest.fixture
def cluster(tmp_path):
    """Yield the scheduler's address, and a function that kills a worker or the scheduler."""
    with ExitStack() as stack:

        def start(role, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments]
            command += ["--host", "127.0.0.1", "--scheduler-file", "scheduler.json"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        alive = {
            "scheduler": [start("scheduler", "--port", "0")],
            "worker": [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)],
        }
        with Client(scheduler_file=tmp_path / "scheduler.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address

        def kill(role="worker"):
            alive[role][-1].kill()
            alive[role].pop().wait()

        yield address, kill


def killing_midway(results, kill):
    yield from islice(results, 10)
    kill()
    yield from results


def test_counting_survives_one_workers_death_and_reports_the_last_ones(
    cluster, tmp_path, monkeypatch, caplog
):
    address, kill = cluster
    monkeypatch.setattr(unlabeled, "BLOCK_BYTES", 3000)
    (path := tmp_path / "text").write_text("\n".join(document.text for document in DOCUMENTS))
    assert path.stat().st_size > 30 * unlabeled.BLOCK_BYTES
    local = count_bigrams(unlabeled.token_blocks([path], samples.settings()))
    blocks = unlabeled.token_blocks([path], samples.settings(scheduler=address))
    remote = count_bigrams(killing_midway(blocks, kill))
    assert remote.words.equals(local.words)
    assert remote.bigrams.equals(local.bigrams)

    monkeypatch.setattr(workers, "SECONDS_BETWEEN_CHECKS", 0.1)
    monkeypatch.setattr(workers, "SECONDS_TO_WAIT_FOR_WORKERS", 1)
    blocks = unlabeled.token_blocks([path], samples.settings(scheduler=address))
    with pytest.raises(TawnyError, match="has no workers, and none came in 1 seconds"):
        count_bigrams(killing_midway(blocks, kill))
    assert "has no workers. Waiting 1 seconds" in caplog.text


def test_tagging_equals_the_local_one_when_a_worker_is_killed(
    cluster, model, tmp_path, monkeypatch
):
    address, kill = cluster
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 3000)
    path = tmp_path / "texts.jsonl"
    path.write_text("".join(json.dumps({"text": document.text}) + "\n" for document in DOCUMENTS))
    for name, flags in {"local": [], "remote": ["--scheduler", address]}.items():
        main(["tag", str(model), str(path), "-o", str(tmp_path / name), *flags])
    expected = (tmp_path / "local").read_text()
    assert expected.count('"label"') > 1000
    assert (tmp_path / "remote").read_text() == expected

    tagger = Tagger.load(model)
    params = with_overrides(tagger.model.params, {"scheduler": address})
    batches = inputs.InputReader(params, tagger.labels).batches([path])
    pieces = run_batches(TaggingJob(tagger, params, "jsonl", "bio", ""), batches, may_stall=False)
    assert "".join(join_batches(killing_midway(pieces, kill), "jsonl")) == expected

    numbers = iter(range(9))
    for answer in workers.map_on_workers(abs, numbers, 0, address, read_ahead=False):
        assert next(numbers, None) in (answer + 1, None)

    path.write_text(path.read_text() + "{broken\n")
    with pytest.raises(SystemExit, match="line 401: not valid JSON"):
        main(["tag", str(model), str(path), "--scheduler", address])


def test_workers_run_a_users_feature_without_its_file(cluster, tmp_path):
    (code := tmp_path / "luhn.py").write_text(checksums.CODE)
    path = checksums.write_records(tmp_path / "cards.jsonl", 80, 0)
    tagger = train(path, code=code, preset="local", settings={"read.empty_texts": "keep"})
    code.unlink()
    (path := tmp_path / "text.txt").write_text(checksums.TEXT)
    params = with_overrides(tagger.model.params, {"scheduler": cluster[0]})
    batches = inputs.InputReader(params, tagger.labels).batches([path])
    (batch,) = run_batches(TaggingJob(tagger, params, "jsonl", "bio", ""), batches, may_stall=False)
    (line,) = batch.pieces
    assert [entity["text"] for entity in json.loads(line)["entities"]] == ["4111111111111111"]


def test_a_scheduler_that_dies_is_named(cluster, monkeypatch):
    address, kill = cluster
    monkeypatch.setattr(workers, "SECONDS_TO_CONNECT", 2)
    answers = workers.map_on_workers(abs, range(1000), 0, address)
    with pytest.raises(TawnyError, match=f"the Dask cluster at {address} gave up"):
        list(killing_midway(answers, lambda: kill("scheduler")))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_TO_CONNECT", 1)
    with socket.socket() as unresponsive:
        unresponsive.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unresponsive.getsockname()[1]}"
        with pytest.raises(TawnyError, match=f"cannot reach a Dask scheduler at {address}"):
            list(workers.map_on_workers(abs, [1], 0, address))


def test_a_scheduler_that_lacks_our_code_is_told_to_get_it(cluster, monkeypatch):
    missing = ModuleType("only_on_the_client")
    exec("def same(value): return value", vars(missing))
    monkeypatch.setitem(sys.modules, missing.__name__, missing)
    with pytest.raises(TawnyError, match=r"scheduler at .* needs the same tawny"):
        list(workers.map_on_workers(missing.same, [1], 0, cluster[0]))
