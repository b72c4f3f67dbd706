"""The ML backend. The JSON file has what Label Studio 1.23 sent, and the answers that it took."""

import json
import select
import socket
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from tawny import Tagger, train
from tawny.io.errors import TawnyError
from tawny.serving.failures import WorkerError
from tawny.serving.label_studio.labelling_config import TextField, read_config
from tawny.serving.label_studio.messages import Annotation, Task
from tawny.serving.label_studio.project import Project
from tawny.serving.label_studio.served import Served
from tawny.serving.label_studio.task_store import TaskStore
from tests.samples import documents
from tests.serving.servers import PATIENCE, serving

SEEN = json.loads(Path(__file__).with_name("label-studio-1.23.json").read_text("utf-8"))
CONFIG, NAME = (SEEN["setup"]["request"][key] for key in ("schema", "project"))
IN_THIS_PROCESS = SimpleNamespace(run=lambda job: job())
SHIPS = {"PER": "Person", "LOC": "Location", "ORG": "Ship name"}
UNSEEN = documents(1, 77, SHIPS)[0]


def annotated(count, names=SHIPS):
    """Pairs of a task and its annotation."""
    return [
        (
            {"id": number, "data": {"body": document.text}},
            {"id": number, "result": [result(*span[:3]) for span in document.spans]},
        )
        for number, document in enumerate(documents(count, 5, names), 100)
    ]


def result(start, end, label):
    value = {"start": start, "end": end, "labels": [label]}
    return {"from_name": "kinds", "to_name": "note", "type": "labels", "value": value}


def spans(prediction):
    values = (x["value"] for x in prediction["result"])
    return [(x["start"], x["end"], *x["labels"]) for x in values]


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return shape(value[0]) if isinstance(value, list) else type(value)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("label-studio")


@pytest.fixture(scope="module")
def server(model, kept):
    with serving(model, "--label-studio", kept, token="sesame") as running:
        yield running


def predict(server, text, project=NAME):
    request = {"project": project, "label_config": CONFIG, "tasks": [{"data": {"body": text}}]}
    return server.ask("/predict", request)["results"][0]


def trained(server):
    for _ in range(PATIENCE * 20):
        projects = {x["project"]: x for x in server.ask("/projects")["projects"]}
        if all(x["state"] != "training" for x in projects.values()):
            return projects
        time.sleep(0.05)
    raise TimeoutError


@pytest.mark.slow
class TestServer:
    def test_the_token_is_a_bearer_token_or_a_password(self, server):
        def status(authorization, path="/projects"):
            return server.send(path, Authorization=authorization, Host="any.example")[0]

        def basic(credentials):
            return f"Basic {b64encode(credentials).decode()}"

        assert status("bearer sesame") == status(basic(b"anyone:sesame")) == 200
        for wrong in (None, "Bearer", "Bearer sesam", "Bearer é", "Basic é", basic(b"sesame:")):
            assert status(wrong) == 401
        assert server.send("/tag", {"text": ""}, Authorization=None)[0] == 401
        assert status(None, "/health") == 200

    def test_the_served_model_predicts_the_projects_labels_alone(self, server, kept):
        version = server.ask("/setup", SEEN["setup"]["request"])["model_version"]
        prediction = predict(server, UNSEEN.text)
        assert shape({"results": [prediction]}) == shape(SEEN["predict"]["response"])
        assert prediction["model_version"] == version
        assert spans(prediction) == [x[:3] for x in UNSEEN.spans if x.label != "Ship name"]
        assert {(x["from_name"], x["to_name"]) for x in prediction["result"]} == {("kinds", "note")}
        assert len(server.ask("/predict", SEEN["predict"]["request"])["results"]) == 1
        assert not (kept / NAME).exists()

    def test_an_address_in_a_task_is_not_fetched(self, server):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            server.ask("/setup", SEEN["setup"]["request"] | {"hostname": address})
            predict(server, address)
            by_address = CONFIG.replace("<Text ", '<Text valueType="url" ')
            status, answer = server.send("/setup", {"project": NAME, "schema": by_address})
            assert (status, "fetches nothing" in answer["detail"]) == (422, True)
            assert not select.select([listener], [], [], 0)[0]

    @pytest.mark.parametrize("name", ["..", "../1", "1/2", "1\n", ""])
    def test_a_projects_name_is_no_path(self, server, name):
        assert server.send("/setup", {"project": name, "schema": CONFIG})[0] == 422

    def test_annotations_teach_one_project_while_requests_go_on(self, server, kept):
        before = predict(server, UNSEEN.text)
        tasks, annotations = zip(*annotated(6), strict=True)
        event = SEEN["ANNOTATIONS_CREATED"]["request"] | {"task": tasks, "annotation": annotations}
        server.ask("/webhook", event)
        with ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(trained, server)
            while not waiting.done():
                assert predict(server, UNSEEN.text)["result"]
        status, after = waiting.result()[NAME], predict(server, UNSEEN.text)
        assert (status["state"], status["error"], status["tasks"]) == ("ready", None, 6)
        assert after["model_version"] == status["model_version"] != before["model_version"]
        assert spans(after) == [span[:3] for span in UNSEEN.spans]
        assert predict(server, UNSEEN.text, "1.5") == before
        assert "Ship name" in train(kept / NAME / "tasks.json", preset="local").labels

        deleted = SEEN["TASKS_DELETED"]["request"] | {"tasks": tasks}
        server.ask("/webhook", deleted)
        assert trained(server)[NAME]["learnt"] == []
        assert predict(server, UNSEEN.text) == before
        assert not (kept / NAME / "model.tawny").exists()

    def test_every_event_that_was_seen_is_applied(self, server, kept):
        def stored_after(action, **changes):
            answer = server.ask("/webhook", SEEN[action]["request"] | changes)
            assert answer == SEEN[action]["response"]
            tasks = json.loads((kept / NAME / "tasks.json").read_text())
            return {task["id"]: [len(x["result"]) for x in task["annotations"]] for task in tasks}

        assert stored_after("ANNOTATION_CREATED") == {1: [3]}
        assert stored_after("ANNOTATION_UPDATED") == {1: [1]}
        assert stored_after("ANNOTATION_CREATED") == {1: [1]}  # It has come late.
        assert stored_after("ANNOTATIONS_CREATED") == {1: [1], 7: [3]}
        for action in ("TASKS_CREATED", "TASKS_DELETED", "PROJECT_UPDATED", "START_TRAINING"):
            assert stored_after(action) == {1: [1], 7: [3]}
        assert stored_after("ANNOTATIONS_DELETED", annotations=[{"id": 1}, {"id": 99}]) == {7: [3]}

    def test_a_second_server_cannot_have_the_folder(self, server, kept, model, tawny):
        with pytest.raises(SystemExit, match="another server"):
            tawny("serve", model, "--port", "0", "--label-studio", kept)

    def test_the_worker_ends_with_a_server_that_is_killed(self, server):
        """This ends the server, so it comes last."""
        server.process.kill()
        assert server.wait() != 0
        assert "6 tasks are annotated" in server.log
        assert not any(UNSEEN.text[x.start : x.end] in server.log for x in UNSEEN.spans)


@pytest.fixture(scope="module")
def served(model):
    return Served.of(Tagger.load(model), model, ())


def project_with(folder, served, pairs):
    project = Project(folder, served, Tagger.load)
    project.set_config(CONFIG)
    project.tasks.annotate((Task(**task), Annotation(**annotation)) for task, annotation in pairs)
    project.update_model(IN_THIS_PROCESS)
    return project


def predicted(project):
    answer = project.predictor.predict(read_config(CONFIG), [{"body": UNSEEN.text}])
    return spans(json.loads(answer)["results"][0])


def test_a_few_annotations_replace_the_served_model_for_new_labels_alone(tmp_path, served):
    ((task, annotation),) = annotated(1)
    ships = [x for x in annotation["result"] if x["value"]["labels"] == ["Ship name"]]
    project = project_with(tmp_path, served, [(task, annotation | {"result": ships})])
    assert project.predictor.learnt == ["Ship name"]
    assert {x[:3] for x in UNSEEN.spans if x.label != "Ship name"} <= set(predicted(project))


def test_a_shared_label_is_learnt_if_that_does_better_on_held_out_tasks(tmp_path, served):
    names = {"PER": "Location", "LOC": "Person", "ORG": "unlisted"}
    project = project_with(tmp_path, served, annotated(20, names))
    assert project.predictor.learnt == ["Location", "Person"]
    expected = documents(1, 77, names)[0].spans
    assert predicted(project) == [x[:3] for x in expected if x.label != "unlisted"]


def test_a_shared_label_is_not_learnt_if_that_does_worse(tmp_path, folder):
    # This kind of model cannot be a base, so the project's must start from nothing.
    train(folder / "eng.train", preset="local", settings={"model.kind": "maxent"}).save(
        path := tmp_path / "maxent.tawny"
    )
    pairs = annotated(20)
    for _, annotation in pairs:  # Most people are missed.
        people = [x for x in annotation["result"] if x["value"]["labels"] == ["Person"]]
        annotation["result"] = [x for x in annotation["result"] if x not in people[1:]]
    project = project_with(tmp_path / "1", Served.of(Tagger.load(path), path, ()), pairs)
    assert "Ship name" in project.predictor.learnt
    assert "Person" not in project.predictor.learnt


def test_cancelled_and_unusable_annotations_do_not_stop_training(tmp_path, served):
    misquoted = result(0, 1, "Person")
    misquoted["value"]["text"] = "b"
    odd = [result(0, 99, "Person"), result(3, 1, "Person"), result(1, 3, "Person"), misquoted]
    odd += [result(0, 1, ["Person"]), {"value": 1}]  # These are no spans of the config.
    pairs = [
        ({"id": number, "data": {"body": "a  b \ud800"}}, {"id": number, "result": [span]})
        for number, span in enumerate(odd)
    ] + [({"id": 9, "data": {"body": None}}, {"id": 9, "result": None})]
    cancelled = [(task, x | {"was_cancelled": True}) for task, x in annotated(2)]
    assert project_with(tmp_path, served, cancelled).predictor.version == served.version
    status = project_with(tmp_path, served, pairs + annotated(2)).status(is_training=False)
    assert ("Ship name" in status["learnt"], status["left_out"]) == (True, [0, 1, 2, 3])


def test_a_restart_or_a_crash_loses_nothing(tmp_path, served):
    def crash(job):
        raise WorkerError

    first = project_with(tmp_path, served, annotated(2))
    second = Project(tmp_path, served, Tagger.load)
    second.update_model(SimpleNamespace(run=crash))  # It is up to date, so nothing runs.
    second.tasks.delete_tasks({100})
    with pytest.raises(WorkerError):
        second.update_model(SimpleNamespace(run=crash))

    third = Project(tmp_path, served, Tagger.load)
    assert third.predictor.version == second.predictor.version == first.predictor.version
    assert (list(third.tasks.lines), predicted(third)) == ([101], predicted(first))
    (tmp_path / "model.tawny").write_bytes(b"damaged")
    fourth = Project(tmp_path, served, Tagger.load)
    fourth.update_model(IN_THIS_PROCESS)
    assert fourth.predictor.version not in (first.predictor.version, served.version)


def test_an_export_can_be_the_file_of_tasks(tmp_path):
    (path := tmp_path / "tasks.json").write_text(json.dumps(SEEN["export"]))
    assert TaskStore(path).annotation_count == 1
    path.write_text('[{"id": 1, "text": "This is JSON-MIN."}]')
    with pytest.raises(TawnyError, match=r"0\.data: Field required"):
        TaskStore(path)


def test_a_config_with_several_texts_and_controls():
    title, body = read_config(
        """<View><Text name="t" value="$title"/><Text name="b" value="$post.body"/>
        <Text name="unlabelled" value="$title"/>
        <Labels name="one" toName="t"><Label value="Person" alias="P"/></Labels>
        <Labels name="two" toName="b"><View><Label value="A"/></View></Labels>
        <Labels name="three" toName="b"><Label value="B"/></Labels></View>"""
    )
    assert title == TextField("t", "title", {"P": "one"})
    assert body == TextField("b", "post.body", {"A": "two", "B": "three"})
    assert [body.text_in({"post": x}) for x in ({"body": "Hello"}, "Hello")] == ["Hello", ""]


@pytest.mark.parametrize(
    "config",
    ["<View>", '<!DOCTYPE a [<!ENTITY b "c">]>' + CONFIG, CONFIG.replace("<Text", "<HyperText")],
)
def test_a_config_that_cannot_work_is_refused(config):
    with pytest.raises(TawnyError, match="labelling config"):
        read_config(config)
