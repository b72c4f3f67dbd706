"""Every setting with its default and its limits. `params.yaml` says what each one does."""

import codecs
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tawny.base.choices import CLUSTERS, MIN_COUNT, Decoder, Format, ModelKind, Scheme

# Clustering holds 24 bytes for each pair of clusters: 2.4 GB at the limit.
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
    demo: Literal["sotu", "wikigold", "wnut17"] = "sotu"
    mirror: str | None = None
    dev_share: float = Field(default=0.1, gt=0, le=0.5)
    unlabeled_encoding: Encoding = "utf-8"


class ReadParams(Section):
    format: Format = "auto"
    encoding: Encoding | None = None
    token_column: int | str | None = None
    tag_column: int | str | None = None
    tag_names: list[str] = []
    labels: dict[str, str] = {}


class TextParams(Section):
    language: str = Field(default="en", pattern=r"^[a-z]{2,3}(-\w+)?$")
    abbreviations: str = (
        "Adm Ala Apr Ariz Aug Ave Blvd Brig Bros Calif Capt Co Col Colo Conn Corp Dec Dept Dr Feb "
        "Fla Ft Ga Gen Gov Hon Inc Jan Jr Ky Lt Ltd Maj Md Messrs Mich Minn Mr Mrs Ms Mt Nov Oct "
        "Okla Pa Prof Rep Rev Sen Sept Sgt Sr St Tenn Va Wis etc vs"
    )


class ClusterParams(Section):
    clusters: int = Field(default=CLUSTERS, ge=2, le=MAX_CLUSTERS)
    min_count: int = Field(default=MIN_COUNT, ge=1)
    cut: int | None = Field(default=None, ge=2)
    corpora: list[str] = []


class ClassParams(Section):
    sizes: list[Annotated[int, Field(ge=2, le=MAX_CLUSTERS)]] = Field(
        default=[100, 500, 2000], max_length=10
    )
    min_count: int = Field(default=2, ge=1)


class NameParams(Section):
    tokens: int = Field(default=20_000_000, ge=1)


class FeatureParams(Section):
    local: bool = True
    cluster: bool = True
    classes: bool = True
    vectors: bool = True
    gazetteer: bool = True
    names: bool = True
    context: bool = True
    layout: bool = True
    aggregation: bool = True
    parallels: bool = True
    history: bool = False
    columns: list[Annotated[int, Field(ge=1)]] = []
    template: str = ""
    prefix_bits: list[Annotated[int, Field(ge=1)]] = Field(default=[6, 20], min_length=1)
    window: int = Field(default=2000, ge=10)

    @property
    def reads_columns(self) -> bool:
        return bool(self.columns or self.template)


class ModelParams(Section):
    kind: ModelKind = "crf"
    scheme: Scheme = "bilou"
    order: int = Field(default=1, ge=0, le=2)
    pairs: Literal["auto", "all", "seen"] = "auto"


class TrainParams(Section):
    optimiser: Literal["auto", "adagrad", "lbfgs", "gis"] = "auto"
    runs: int = Field(default=2, ge=1, le=100)
    epochs: int | None = Field(default=None, ge=1)
    rate: float = Field(default=1.2, gt=0, le=100)
    dropout: float = Field(default=0.35, ge=0, lt=1)
    iterations: int = Field(default=200, ge=1)
    tolerance: float = Field(default=1e-5, ge=0)
    l1: float = Field(default=0.0, ge=0)
    l2: float = Field(default=0.1, ge=0)
    em_rounds: int = Field(default=0, ge=0)
    em_tokens: int = Field(default=200_000, ge=1)
    patience: int = Field(default=0, ge=0)
    calibrate: bool = True
    folds: int = Field(default=5, ge=2, le=100)
    seed: int = Field(default=0, ge=0)


class DecodeParams(Section):
    decoder: Decoder = "viterbi"
    beam: int = Field(default=10, ge=1)
    nbest: int = Field(default=1, ge=1, le=1000)
    gibbs: Literal["anneal", "sample", "argmax"] = "anneal"
    start: Literal["viterbi", "random"] = "viterbi"
    sweeps: int = Field(default=100, ge=1)
    prior: float = Field(default=0.25, ge=0)
    seed: int = Field(default=0, ge=0, lt=2**32)


class ScoreParams(Section):
    synonyms: dict[str, str] = {"PERSON": "PER", "ORGANIZATION": "ORG", "LOCATION": "LOC"}


class Params(Section):
    data: DataParams = DataParams()
    read: ReadParams = ReadParams()
    text: TextParams = TextParams()
    brown: ClusterParams = ClusterParams()
    classes: ClassParams = ClassParams()
    names: NameParams = NameParams()
    features: FeatureParams = FeatureParams()
    model: ModelParams = ModelParams()
    train: TrainParams = TrainParams()
    decode: DecodeParams = DecodeParams()
    score: ScoreParams = ScoreParams()
    threads: int = Field(default=0, ge=0)
    scheduler: str | None = Field(default=None, min_length=1)

    @property
    def two_stages(self) -> bool:
        # The HMM emits words alone, so it could not see what stage two adds.
        return self.features.aggregation and self.model.kind != "hmm"
