from pathlib import Path

from pipeline.stage import COUNTS, MANIFESTS, TRAINING_TEXT, run
from tawny.base.console import log
from tawny.base.files import read_json
from tawny.base.params import Params
from tawny.clusters.counts import count_bigrams
from tawny.clusters.stream import token_blocks


def main(params: Params) -> None:
    corpora = read_json(MANIFESTS / "unlabeled.json")
    for name, files in corpora.items():
        log.info("unlabeled/%s", name)
        paths = [Path(params.data.dir) / file for file in files]
        blocks = token_blocks(paths, params.text, params.data.unlabeled_encoding)
        count_bigrams(blocks).save(COUNTS / name)
    if not corpora:
        log.warning("There is no unlabeled text, so the training text is clustered.")
        count_bigrams(token_blocks([TRAINING_TEXT], None)).save(COUNTS / "train")


if __name__ == "__main__":
    run(main)
