from pipeline.stage import CORPUS, KNOWLEDGE, NAMES, listed_files, run
from tawny.base.files import write_table
from tawny.base.params import Params
from tawny.corpus.tables import Corpus
from tawny.features.knowledge import Knowledge
from tawny.mining import mine_names


def main(params: Params) -> None:
    corpus, knowledge = Corpus.load(CORPUS), Knowledge.load(KNOWLEDGE)
    write_table(NAMES, mine_names(corpus, knowledge, listed_files("unlabeled", params), params))


if __name__ == "__main__":
    run(main)
