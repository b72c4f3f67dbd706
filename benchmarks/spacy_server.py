"""spaCy's NER alone, behind tawny's own server: spacy_server.py MODEL"""

import sys
from types import SimpleNamespace

import spacy

from tawny.io.console import console_session
from tawny.serving.server import Address, run_server
from tawny.serving.tagging import tagging_endpoints
from tawny.tagging.entities import Entity


def tag_many(texts):
    for text in texts:
        yield [Entity(x.text, x.label_, x.start_char, x.end_char, 1.0) for x in nlp(text).ents]


others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
nlp = spacy.load(sys.argv[1], exclude=others)
with console_session():
    endpoints = tagging_endpoints(SimpleNamespace(tag_many=tag_many))
    run_server(endpoints, Address.of("127.0.0.1", 0, None), max_bytes=1_000_000)
