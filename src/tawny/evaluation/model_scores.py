"""Scoring a saved model on labelled data."""

from dataclasses import replace

from tawny.config.params import Params
from tawny.corpus.retokenising import retokenise
from tawny.corpus.tables import span_table
from tawny.evaluation.file_scores import read_gold
from tawny.formats.in_memory import Source
from tawny.formats.layout import ReadOptions
from tawny.formats.reading import apply_label_map
from tawny.model.model import Model
from tawny.scoring.answer_keys import corpus_key
from tawny.scoring.comparison import Comparison
from tawny.tagging.predict import predict
from tawny.training.label_checks import without_documents


def compare_model(model: Model, source: Source, params: Params) -> Comparison:
    """Tag the data, tokenised as raw text would be, and pair the predictions with its labels.

    The label map applies to both, as it does when the predictions come from a file. If some types
    were chosen, the others are not scored.
    """
    gold, is_unfinished = read_gold(source, params, model.types)
    corpus = retokenise(without_documents(gold, is_unfinished), params.text)
    label_map = params.read.labels
    types = {label_map.get(name, name) for name in model.types}
    spans = span_table(predict(model, corpus, params, confidence=False).spans)
    tagged = apply_label_map(replace(corpus, spans=spans), ReadOptions.from_params(params))
    key = corpus_key(corpus, params.score.synonyms, types)
    if chosen := {label_map.get(name, name) for name in model.chosen_types}:
        key = key._replace(left_out=sorted(set(key.gold["label"]) - chosen))
    return key.compare(tagged.spans)
