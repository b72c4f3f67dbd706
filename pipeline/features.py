from pipeline.stage import CORPUS, FEATURES, KNOWLEDGE, run
from tawny.base.console import log
from tawny.base.files import write_table
from tawny.base.params import Params
from tawny.corpus.tables import Corpus
from tawny.features.families import feature_tables
from tawny.features.knowledge import Knowledge
from tawny.features.words import word_table


def main(params: Params) -> None:
    tokens, window = Corpus.load(CORPUS).tokens, params.features.window
    if long_documents := (tokens["document"].unique_counts() > window).sum():
        log.info(
            "Documents, or files without document marks, of more than %d tokens: %d. "
            "Non-local features see them in windows of about that size (features.window).",
            *(window, long_documents),
        )
    tables = feature_tables(word_table(tokens, window), Knowledge.load(KNOWLEDGE), params.features)
    for family, table in tables.items():
        write_table(FEATURES / f"{family}.parquet", table)


if __name__ == "__main__":
    run(main)
