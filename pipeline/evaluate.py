from typing import Any

from pipeline import stage
from tawny.base.console import log
from tawny.base.files import entries_of, read_json, read_table, write_json, write_text
from tawny.base.params import Params
from tawny.corpus.tables import TRAIN, Corpus
from tawny.reporting.page import render_report
from tawny.scoring.measures import measures
from tawny.scoring.splits import split_keys


def main(params: Params) -> None:
    corpus = Corpus.load(stage.CORPUS)
    keys = split_keys(corpus, params.score.synonyms)
    final, first = read_table(stage.FINAL_PREDICTIONS), read_table(stage.STAGE_ONE_PREDICTIONS)
    figures: dict[str, Any] = {
        "metrics": {
            split: measures(key.compare(final)) | {"stage_one": measures(key.compare(first))}
            for split, key in keys.items()
        },
        "data": corpus.counts_by_split(),
        "clusters": {x.name: read_json(x / "quality.json") for x in entries_of(stage.CLUSTERS)},
    }
    for name, values in figures.items():
        write_json(stage.REPORTS / f"{name}.json", values)
    page = render_report(
        **figures,
        left_out={split: key.left_out for split, key in keys.items()},
        about=read_json(stage.MANIFESTS / "about.json"),
        params=params,
    )
    write_text(stage.REPORTS / "report.html", page)
    for split, scores in figures["metrics"].items():
        if split != TRAIN:
            log.info("%s: F1 %.2f (stage one %.2f)", split, scores["f1"], scores["stage_one"]["f1"])


if __name__ == "__main__":
    stage.run(main)
