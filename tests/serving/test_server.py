"""/tag, /redact and /health, on one server that has no token."""

import json
import socket

import pytest

from tawny import Tagger
from tests.samples import documents
from tests.serving.servers import JSON, serving

pytestmark = pytest.mark.slow

TEXT = "Yesterday Kalo Mira flew to Zuvenia. Kalo Mira saw the Bluebird."
LIMIT = 1_000_000
# The server lacks the packages that the tagging-only install does. Tagging "fault" raises an
# error that quotes the text, and tagging "compiled" gives a result for each loaded kernel.
PRELUDE = """
import sys
sys.modules.update(dict.fromkeys(["dvc", "matplotlib", "polars", "pyarrow"]))
from tawny import Tagger
from tests.kernels import loaded_kernels
tag_many = Tagger.tag_many
def spying(self, texts):
    if texts[:1] == ["fault"]:
        raise KeyError(texts)
    return [[]] * len(loaded_kernels()) if texts == ["compiled"] else tag_many(self, texts)
Tagger.tag_many = spying
"""


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.tsv"
    path.write_text("Bluebird\tSHIP\n")
    return path


@pytest.fixture(scope="module")
def server(model, rules):
    with serving(model, "--rules", rules, "--max-megabytes", 1, prelude=PRELUDE) as running:
        running.kernels_at_start = running.ask("/tag", {"texts": ["compiled"]})["results"]
        yield running


@pytest.fixture(scope="module")
def tagger(model, rules):
    return Tagger.load(model, rules)


def test_tag_answers_as_the_command_writes(server, tawny, model, rules):
    written = json.loads(tawny("tag", model, "--rules", rules, stdin=TEXT.encode()))["entities"]
    assert [x["label"] for x in written] == ["PER", "LOC", "PER", "SHIP"]
    assert server.ask("/tag", {"text": TEXT}) == {"entities": written}
    assert server.ask("/tag", {"texts": ["", TEXT]}) == {
        "results": [{"entities": []}, {"entities": written}]
    }
    assert server.ask("/tag", {"texts": []}) == {"results": []}


def test_redact(server, tagger):
    assert server.ask("/redact", {"text": TEXT}) == {"text": tagger.redact(TEXT)}
    (answer,) = server.ask("/redact", {"texts": [TEXT], "numbered": True, "key": True})["results"]
    assert answer["text"].count("[PER_1]") == 2
    assert answer["key"]["names"]["[PER_1]"] == "Kalo Mira"


@pytest.mark.parametrize("padding", [0, 10_000, 300_000])
@pytest.mark.parametrize("is_chunked", [False, True])
def test_every_lane_gives_the_same_answer(server, padding, is_chunked):
    request = {"texts": [x.text for x in documents(5, 0)]}
    body = b" " * padding + json.dumps(request).encode()
    body = iter([body[:100], body[100:]]) if is_chunked else body
    assert server.send("/tag", body) == (200, server.ask("/tag", request))


def test_an_answer_of_several_parts_is_whole(server):
    assert server.ask("/tag", {"texts": [""] * 20_000}) == {"results": [{"entities": []}] * 20_000}


def test_a_lone_surrogate_keeps_its_place(server):
    text = "\ud83d " + TEXT
    assert server.ask("/tag", {"text": text})["entities"][-1]["start"] == text.index("Bluebird")
    assert server.ask("/redact", {"text": text})["text"].startswith("\ud83d ")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b'{"text": "Secret', 400),
        (b'{"text": "Secret\xff"}', 400),
        (b'{"text": NaN}', 400),
        (b"9" * 5000, 400),
        (b"[" * 100_000, 400),
        (b'["Secret"]', 422),
        (b"{}", 422),
        (b'{"text": null}', 422),
        (b'{"text": ["Secret"]}', 422),
        (b'{"texts": "Secret"}', 422),
        (b'{"text": "Secret", "texts": []}', 422),
        (b'{"text": "Secret", "\\ud800": 1}', 422),
        (b'{"text": "Secret", "numberd": true}', 422),
        (b'{"text": "Secret", "key": true}', 422),
        (json.dumps({"texts": [""] * 100_001}).encode(), 422),
    ],
)
def test_a_bad_body_is_refused_without_quoting_it(server, body, status):
    code, answer = server.send("/redact", body)
    assert code == status
    assert "Secret" not in answer["detail"]


def test_a_body_over_the_limit_is_refused_before_it_is_sent(server):
    assert server.send("/tag", b"", Content_Length=str(LIMIT + 1))[0] == 413
    assert server.send("/tag", b'{"text": ""}'.ljust(LIMIT))[0] == 200


def test_a_chunked_body_is_refused_before_it_ends(server):
    with server.connect() as connection:
        connection.request("POST", "/tag", headers=JSON | {"Transfer-Encoding": "chunked"})
        connection.send(b"%x\r\n%s\r\n" % (LIMIT + 1, b" " * (LIMIT + 1)))
        assert connection.getresponse().status == 413


def test_large_requests_that_hold_every_place_stall_no_others(server):
    sockets = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(5)]
    head = b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    for stalled in sockets:
        stalled.sendall(head + b"Content-Length: 300000\r\n\r\n" + b" " * 260_000)
    assert server.ask("/health") == {"status": "UP"}
    assert server.ask("/tag", {"text": TEXT * 100})["entities"]
    for stalled in sockets:
        stalled.close()
    assert server.send("/tag", b'{"text": ""}'.ljust(300_000))[0] == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]", 200), ("rebound.example", 403), ("localhost.example", 403)],
)
def test_a_page_cannot_reach_the_server_under_its_own_name(server, host, status):
    assert server.send("/tag", {"text": ""}, Host=host)[0] == status


@pytest.mark.parametrize("kind", [None, "text/plain", "text/plain; application/json"])
def test_what_a_page_can_post_unasked_is_refused(server, kind):
    assert server.send("/tag", {"text": ""}, Content_Type=kind)[0] == 415


def test_the_description_has_every_path_and_schema(server):
    description = server.ask("/openapi.json")
    assert list(description["paths"]) == ["/tag", "/redact", "/health"]
    entity = server.ask("/tag", {"text": TEXT})["entities"][0]
    assert description["components"]["schemas"]["Entity"]["required"] == list(entity)
    assert [server.send(path)[0] for path in ("/docs", "/tag")] == [404, 405]


def test_no_request_has_needed_another_kernel(server):
    assert server.ask("/tag", {"texts": ["compiled"]})["results"] == server.kernels_at_start != []


def test_sigterm_lets_a_request_finish_and_the_log_has_no_text(server):
    """This ends the server, so it comes last."""
    assert server.send("/tag?Secret", {"text": ""})[0] == 422
    assert server.send("/tag", {"texts": ["fault", "Secret"]})[0] == 500
    body = json.dumps({"text": TEXT}).encode().ljust(300_000)
    with server.connect() as connection, server.connect() as idle:
        connection.request("POST", "/tag", body[:10], JSON | {"Content-Length": len(body)})
        idle.request("GET", "/health")
        idle.getresponse().read()
        server.process.terminate()
        assert idle.sock.recv(1) == b""  # The server has begun to stop.
        connection.send(body[10:])
        assert len(json.load(connection.getresponse())["entities"]) == 4
    assert server.wait() == 0
    assert "KeyError" in server.log
    assert "Secret" not in server.log
    assert "Kalo" not in server.log
