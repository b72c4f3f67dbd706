from pipeline import stage
from tawny.base.files import read_table, write_table
from tawny.base.params import Params
from tawny.bundle import load_bundle, save_bundle
from tawny.corpus.tables import Corpus
from tawny.features.families import FAMILIES
from tawny.formats.folder import TRAIN
from tawny.models.training import train_stage


def main(params: Params) -> None:
    bundle, predicted = load_bundle(stage.STAGE_ONE_MODEL), read_table(stage.STAGE_ONE_PREDICTIONS)
    if params.features.aggregation:
        corpus = Corpus.load(stage.CORPUS)
        tables = [read_table(stage.FEATURES / f"{family}.parquet") for family in FAMILIES]
        tables.append(read_table(stage.AGGREGATION))
        model, predicted = train_stage(
            corpus, corpus.in_split(TRAIN), tables, params.crf, out_of_fold=False
        )
        bundle, predicted = (
            bundle._replace(stages=(*bundle.stages, model)),
            corpus.locate(predicted),
        )
    save_bundle(stage.MODEL, bundle)
    write_table(stage.FINAL_PREDICTIONS, predicted)


if __name__ == "__main__":
    stage.run(main)
