from pipeline.stage import CORPUS, FEATURES, KNOWLEDGE, run
from tawny.base.files import write_table
from tawny.base.params import Params
from tawny.corpus.tables import Corpus
from tawny.features.families import feature_tables
from tawny.features.knowledge import Knowledge
from tawny.features.words import note_windows, word_table


def main(params: Params) -> None:
    tokens, window = Corpus.load(CORPUS).tokens, params.features.window
    note_windows(tokens, window)
    tables = feature_tables(word_table(tokens, window), Knowledge.load(KNOWLEDGE), params.features)
    for family, table in tables.items():
        write_table(FEATURES / f"{family}.parquet", table)


if __name__ == "__main__":
    run(main)
