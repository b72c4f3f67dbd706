from pipeline.stage import CORPUS, MANIFESTS, TRAINING_TEXT, listed_files, run
from tawny.base.console import log
from tawny.base.files import read_json, write_table
from tawny.base.params import Params
from tawny.corpus.tables import TRAIN
from tawny.corpus.tokenizer import plain
from tawny.formats.splits import read_splits


def main(params: Params) -> None:
    corpus = read_splits(listed_files("labelled", params), params, cut_dev=True)
    corpus.save(CORPUS)
    for split, counts in corpus.counts_by_split().items():
        log.info("%s: %s", split, ", ".join(f"{n:,} {name}" for name, n in counts.items() if n))

    # Empty when there is other text, so that new labels do not cause that to be counted again.
    wanted = corpus.in_split(TRAIN) & read_json(MANIFESTS / "self-clustered.json")
    write_table(TRAINING_TEXT, plain(corpus.tokens["text"].filter(wanted)).to_frame())


if __name__ == "__main__":
    run(main)
