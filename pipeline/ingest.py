from pathlib import Path

from pipeline.stage import CORPUS, MANIFESTS, TRAINING_TEXT, run
from tawny.base.console import log
from tawny.base.files import read_json, write_text
from tawny.base.params import Params
from tawny.corpus.tokenizer import plain
from tawny.formats.folder import TRAIN
from tawny.formats.splits import read_splits


def main(params: Params) -> None:
    manifest, root = read_json(MANIFESTS / "labelled.json"), Path(params.data.dir)
    files = {split: [root / name for name in names] for split, names in manifest["splits"].items()}
    corpus = read_splits(files, params.text, params.data.dev_share)
    corpus.save(CORPUS)

    for split, counts in corpus.counts_by_split().items():
        log.info("%s: %s", split, ", ".join(f"{n:,} {name}" for name, n in counts.items() if n))

    # Empty when there is unlabeled text, so that new labels do not cause that to be counted again.
    training_words = plain(corpus.tokens["text"].filter(corpus.in_split(TRAIN)))
    write_text(TRAINING_TEXT, " ".join(training_words) if manifest["alone"] else "")


if __name__ == "__main__":
    run(main)
