from pipeline.stage import CORPUS, FEATURES, KNOWLEDGE, STAGE_ONE_MODEL, STAGE_ONE_PREDICTIONS, run
from tawny.base.files import read_table, write_table
from tawny.base.params import Params
from tawny.bundle import Bundle, save_bundle
from tawny.corpus.tables import Corpus
from tawny.features.families import FAMILIES, knowledge_in_use
from tawny.features.knowledge import Knowledge
from tawny.formats.folder import TRAIN
from tawny.models.training import train_stage


def main(params: Params) -> None:
    corpus = Corpus.load(CORPUS)
    tables = [read_table(FEATURES / f"{family}.parquet") for family in FAMILIES]
    model, predicted = train_stage(
        corpus, corpus.in_split(TRAIN), tables, params.crf, out_of_fold=True, threads=params.threads
    )
    knowledge = knowledge_in_use(Knowledge.load(KNOWLEDGE), params.features)
    save_bundle(STAGE_ONE_MODEL, Bundle(params.text, params.features, knowledge, (model,)))
    write_table(STAGE_ONE_PREDICTIONS, corpus.locate(predicted))


if __name__ == "__main__":
    run(main)
