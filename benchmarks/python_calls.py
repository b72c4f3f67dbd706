"""One of the Python calls, on all of a file: python_calls.py CALL MODEL TEXTS COLUMNS"""

import json
import sys
from collections import deque
from pathlib import Path

from rewriting import sentences_of

from tawny import Tagger


def by_tokens():
    sentences = [[token for token, _ in rows] for rows in sentences_of(Path(columns))]
    return (tagger.tag_tokens(sentences[n : n + 100]) for n in range(0, len(sentences), 100))


def in_spacy():
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("tawny", config={"model": model})
    return nlp.pipe(texts)


call, model, path, columns = sys.argv[1:]
texts = [json.loads(line)["text"] for line in Path(path).read_text().splitlines()]
tagger = Tagger.load(model) if call != "spacy" else None
CALLS = {
    "tag_many": lambda: tagger.tag_many(texts),
    "tag": lambda: map(tagger.tag, texts),
    "tag_tokens": by_tokens,
    "redact": lambda: map(tagger.redact, texts),
    "suggest": lambda: tagger.suggest(texts, 50),
    "score": lambda: tagger.score(columns),
    "spacy": in_spacy,
}
deque(CALLS[call](), maxlen=0)
