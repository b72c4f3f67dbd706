"""Settings from `params.yaml` or from flags, checked one by one and in combination."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tawny.base.errors import TawnyError
from tawny.base.params import Params


def load_params(path: Path) -> Params:
    return parse_params(parse_yaml(path.read_bytes(), path), path)


def parse_yaml(text: bytes | str, source: Path | str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        raise TawnyError(f"{source}: not valid YAML: {error}") from None


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Settings written as KEY=VALUE, with the value in YAML."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise TawnyError(f"expected KEY=VALUE, as in train.epochs=5, not {assignment!r}")
        changes[key.strip()] = parse_yaml(value, key) if value else ""
    return changes


def changed(params: Params, changes: Mapping[str, Any], source: str = "settings") -> Params:
    """The settings with some replaced, each named by its dotted key."""
    values = params.model_dump()
    for key, value in changes.items():
        *sections, name = key.split(".")
        place = values
        for section in sections:
            place = place.setdefault(section, {})
            if not isinstance(place, dict):
                raise TawnyError(f"{source}: {key}: no such setting")
        place[name] = value
    return parse_params(values, source)


def parse_params(values: Any, source: Path | str) -> Params:
    try:
        params = Params.model_validate(values)
    except ValidationError as error:
        raise TawnyError(f"{source}: {'; '.join(map(_describe, error.errors()))}") from None
    if conflicts := list(_conflicts(params)):
        raise TawnyError(f"{source}: {'; '.join(conflicts)}")
    return params


def _describe(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg']} (found {problem['input']!r})"
    if isinstance(problem["input"], dict):
        key = ".".join([key, *map(str, list(problem["input"])[:1])])
    sections = Params().model_dump(exclude={"threads", "scheduler"})
    known = [f"{section}.{name}" for section, settings in sections.items() for name in settings]
    guesses = [name for name in known if name.split(".")[1] == key.split(".")[-1]]
    guesses += get_close_matches(key, [*known, "threads", "scheduler"])
    return f"{key}: no such setting" + (f"; did you mean {guesses[0]}?" if guesses else "")


def _conflicts(params: Params) -> Iterator[str]:
    features, kind, train, decode = params.features, params.model.kind, params.train, params.decode
    families = (features.local, features.cluster, features.gazetteer, features.context)
    others = (features.classes, features.vectors, features.names, features.layout)
    if not (any(families + others) or features.columns or features.template):
        yield "features: switch on at least one family, such as local"
    if kind in ("hmm", "perceptron") and train.optimiser != "auto":
        yield (
            f"the {kind} has its own way of training, train.optimiser=auto; "
            f"{train.optimiser} works with crf and maxent"
        )
    if (params.brown.cut or 0) > params.brown.clusters:
        yield "brown.cut cannot be more than brown.clusters"
    if train.l1 and train.optimiser != "lbfgs":
        yield "train.l1 works with train.optimiser=lbfgs, for crf and maxent"
    if train.em_rounds and kind != "hmm":
        yield "train.em_rounds works with model.kind=hmm"
    if kind == "hmm" and (features.history or features.columns or not features.local):
        yield (
            "the hmm emits words alone, from features.local; history, columns and templates "
            "work with crf, maxent and perceptron"
        )
    if kind == "hmm" and params.model.order == 0:
        yield "the hmm works with model.order 1 or 2; 0 works with crf, maxent and perceptron"
    if decode.nbest > 1 and (decode.decoder != "beam" or decode.nbest > decode.beam):
        yield "decode.nbest works with decode.decoder=beam, and a decode.beam at least as large"
