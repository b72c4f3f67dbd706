from pipeline.stage import COUNTS, TRAINING_TEXT, listed_files, run
from tawny.base.console import log
from tawny.base.files import read_table
from tawny.base.params import Params
from tawny.base.strings import distinct
from tawny.clusters.counts import count_bigrams
from tawny.clusters.stream import token_blocks


def main(params: Params) -> None:
    COUNTS.mkdir(parents=True, exist_ok=True)
    for name, paths in listed_files("unlabeled", params).items():
        log.info("unlabeled/%s", name)
        count_bigrams(token_blocks(paths, params)).save(COUNTS / name)
    if len(training_text := read_table(TRAINING_TEXT)):
        log.warning("There is no unlabeled text, so the training text is clustered.")
        count_bigrams([distinct(training_text["text"])]).save(COUNTS / "train")


if __name__ == "__main__":
    run(main)
