"""Every setting with its default and its limits. `params.yaml` says what each one does."""

import codecs
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tawny.base.errors import TawnyError

Scheme = Literal["io", "iob1", "bio", "bioes", "bilou"]

# Clustering holds three matrices of this size squared: 1.6 GB at the limit.
MAX_CLUSTERS = 10_000


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError("no such text encoding") from None
    return codecs.lookup(name).name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class DataParams(Section):
    dir: str = Field(default="data/demo", min_length=1)
    dev_share: float = Field(default=0.1, gt=0, le=0.5)
    unlabeled_encoding: Encoding = "utf-8"


class TextParams(Section):
    language: str = "en"
    abbreviations: str = (
        "Adm Ala Apr Ariz Aug Ave Blvd Brig Bros Calif Capt Co Col Colo Conn Corp Dec Dept Dr Feb "
        "Fla Ft Ga Gen Gov Hon Inc Jan Jr Ky Lt Ltd Maj Md Messrs Mich Minn Mr Mrs Ms Mt Nov Oct "
        "Okla Pa Prof Rep Rev Sen Sept Sgt Sr St Tenn Va Wis etc vs"
    )


class ClusterParams(Section):
    clusters: int = Field(default=1000, ge=2, le=MAX_CLUSTERS)
    min_count: int = Field(default=3, ge=1)


class FeatureParams(Section):
    local: bool = True
    cluster: bool = True
    gazetteer: bool = True
    context: bool = True
    aggregation: bool = True
    prefix_bits: list[Annotated[int, Field(ge=1)]] = Field(default=[4, 6, 10, 20], min_length=1)
    window: int = Field(default=2000, ge=10)


class CrfParams(Section):
    scheme: Scheme = "bilou"
    epochs: int = Field(default=12, ge=1)
    rate: float = Field(default=1.2, gt=0, le=100)
    dropout: float = Field(default=0.45, ge=0, lt=1)
    folds: int = Field(default=5, ge=2, le=100)
    seed: int = Field(default=0, ge=0)


class ScoreParams(Section):
    synonyms: dict[str, str] = {"PERSON": "PER", "ORGANIZATION": "ORG", "LOCATION": "LOC"}


class Params(Section):
    data: DataParams = DataParams()
    text: TextParams = TextParams()
    brown: ClusterParams = ClusterParams()
    features: FeatureParams = FeatureParams()
    crf: CrfParams = CrfParams()
    score: ScoreParams = ScoreParams()
    threads: int = Field(default=0, ge=0)


def parse_params(values: Any, source: Path | str) -> Params:
    try:
        params = Params.model_validate(values)
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc']))}: "
            + (
                "no such setting"
                if problem["type"] == "extra_forbidden"
                else f"{problem['msg']} (found {problem['input']!r})"
            )
            for problem in error.errors()
        )
        raise TawnyError(f"{source}: {problems}") from None
    features = params.features
    if not (features.local or features.cluster or features.gazetteer or features.context):
        raise TawnyError(
            f"{source}: features: switch on at least one of local, cluster, gazetteer and context"
        )
    return params


def load_params(path: Path) -> Params:
    try:
        return parse_params(YAML(typ="safe", pure=True).load(path), path)
    except YAMLError as error:
        raise TawnyError(f"{path}: not valid YAML: {error}") from None
