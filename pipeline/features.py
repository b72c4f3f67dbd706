from pipeline import stage
from pipeline.tables import feature_files, load_knowledge
from tawny.config.params import Params
from tawny.corpus.partition import note_windows
from tawny.corpus.tables import Corpus
from tawny.features.extractor import Extractor
from tawny.features.parquet import write_tables
from tawny.training.summary import note_gazetteers


def main(params: Params) -> None:
    corpus, extractor = Corpus.load(stage.CORPUS), Extractor.of(load_knowledge(), params.features)
    note_windows(corpus, params.features.window)
    note_gazetteers(corpus, extractor, params.features.window)
    tokens = corpus.as_tokens(params.features.window, extractor.input_columns)
    write_tables(extractor.batches(tokens), extractor.family_of, feature_files(), params.threads)


if __name__ == "__main__":
    stage.run(main, Params)
