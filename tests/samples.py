"""Invented corpora, made from templates."""

import random
import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from tawny.config.clustering import ClusterParams
from tawny.config.features import STAGE_TWO_FAMILIES
from tawny.config.params import Params
from tawny.config.reading import TextParams
from tawny.config.validation import with_overrides
from tawny.corpus.building import Document, Span, from_texts
from tawny.features.common import TEXT
from tawny.features.extractor import Extractor
from tawny.features.parquet import blocks_to_cells
from tawny.features.registry import FAMILIES
from tawny.features.templates import Template
from tawny.formats.conll.columns import write_columns
from tawny.formats.muc_writer import write_muc
from tawny.formats.reading import read_labelled
from tawny.formats.writing import format_batch
from tawny.knowledge.bigrams import NO_WORDS, BlockCounts, count_bigrams
from tawny.knowledge.clusterings import Clusterings
from tawny.knowledge.gathering import gather_knowledge
from tawny.knowledge.gazetteers import NO_PHRASES, phrase_table
from tawny.knowledge.lookup import Knowledge
from tawny.knowledge.recipe import learn_from_text
from tawny.runtime.coded import dictionary_encode
from tawny.tagging.predictions import entities_of

WORD_ALONE = [Template("word", [TEXT])]
SYLLABLES = ["ka", "lo", "mi", "ra", "zu", "ven", "tor", "sel", "bri", "dan"]
TEMPLATES = [
    "{PER} said that prices would rise.",
    "Yesterday {PER} flew to {LOC}.",
    "Shares of {ORG} fell in {LOC} trading.",
    "The board of {ORG} thanked Mr. {PER}.",
    "It rained in {LOC} all week.",
    "Nobody had expected that.",
]


NESTED_TEMPLATES = [
    "Shares of the [ORG Bank of [LOC *]] fell.",
    "It rained in [LOC *].",
    "Yesterday [PER Mr. *] thanked the [ORG [LOC *] Times].",
]


def nested_records(count, seed, templates=NESTED_TEMPLATES):
    """Records of a sentence each, with a span for each pair of brackets and a name for each *."""
    generator, records = random.Random(seed), []
    for template in generator.choices(templates, k=count):
        text, opened, entities = "", [], []
        for piece in re.split(r"(\[\w+ |\]|\*)", template):
            if piece.startswith("["):
                opened.append({"start": len(text), "label": piece[1:-1]})
            elif piece == "]":
                entities.append(opened.pop() | {"end": len(text)})
            elif piece == "*":
                text += "".join(generator.choices(SYLLABLES, k=3)).title() + "ia"
            else:
                text += piece
        records.append({"text": text, "entities": entities})
    return records


def documents(count, seed, names=None):
    generator = random.Random(seed)

    def word():
        return "".join(generator.choices(SYLLABLES, k=2)).title()

    result = []
    for number in range(count):
        cast = {"PER": f"{word()} {word()}", "LOC": word() + "ia", "ORG": word() + " Group"}
        text, spans = "", []
        for template in generator.choices(TEMPLATES, k=8):
            for piece in template.replace("}", "{").split("{"):
                if piece in cast:
                    label = (names or {}).get(piece, piece)
                    spans.append(Span(len(text), len(text) + len(cast[piece]), label))
                text += cast.get(piece, piece)
            text += " "
        result.append(Document(f"doc{number}", text, spans))
    return result


def settings(**changes):
    """Default settings but for some, with __ for the dot."""
    return with_overrides(
        Params(), {key.replace("__", "."): value for key, value in changes.items()}
    )


def corpus(count, seed=0, names=None):
    return from_texts(documents(count, seed, names), TextParams())


def knowledge():
    """Clusters of the samples' own words, and two gazetteers."""
    counts = count_bigrams([BlockCounts.of(dictionary_encode(corpus(50, 9).tokens["text"]))])
    params = settings(brown__clusters=12, brown__min_count=2, classes__sizes=[5, 20], threads=1)
    entries = pl.DataFrame({"phrase": ["group", "the board of", "board"], "list": list("abb")})
    phrases = phrase_table(entries)
    clusterings = learn_from_text({"news": counts}, {}, params)
    return gather_knowledge(clusterings, params.brown, phrases)._replace(names=phrases)


def knowledge_of(paths=None, classes=NO_WORDS, gazetteer=NO_PHRASES):
    """From the rows of a paths file, as the clustering `news`."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "paths")
        file.write_text("".join("\t".join(map(str, row)) + "\n" for row in paths or []), "utf-8")
        clusterings = Clusterings({}, {"news": file} if paths else {}, classes)
        return gather_knowledge(clusterings, ClusterParams(), gazetteer)


def feature_table(corpus, *families, tables=None, **changes):
    """Some families' cells. Stage two's take the corpus's own spans for stage one's."""
    known, options = (tables or knowledge_of()).indexed(), settings(**changes).features
    first, second = (
        {
            n: FAMILIES[n].define(known, options)
            for n in families
            if (n in STAGE_TWO_FAMILIES) == (stage == 2)
        }
        for stage in (1, 2)
    )
    extractor = Extractor(known, first, second)
    tokens = corpus.as_tokens(options.window, extractor.input_columns)
    batches = extractor.batches(tokens, entities_of(corpus.spans))
    table = pl.concat(pl.DataFrame(blocks_to_cells(batch)) for batch in batches).drop(
        "bias", strict=False
    )
    vectors = table.select(pl.col(pl.Binary))
    return table.with_columns(
        x.bin.reinterpret(dtype=pl.Array(pl.Int8, len(x[0]))) for x in vectors
    )


def attributes(corpus, templates=WORD_ALONE):
    """Batches to train on."""
    return Extractor(Knowledge({}), {"local": templates}).batches(corpus.as_tokens(2000))


def read(text, source="file", **changes):
    """Read text, or bytes, as the labelled file `source`."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path(source).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_labelled([Path(source)], settings(**changes))


def columns(*texts):
    """A corpus from one string a document: `word` or `word/TAG`, with | between sentences."""
    rows = []
    for text in texts:
        rows.append("-DOCSTART- O")
        for item in text.split():
            word, _, tag = item.partition("/")
            rows.append("" if item == "|" else f"{word} {tag or 'O'}")
    return read("\n".join(rows), "sample", read__format="conll")


def entities(corpus):
    """Each document's entities, as text and label."""
    found = [[] for _ in range(len(corpus.documents))]
    for span in corpus.add_character_offsets(corpus.spans).iter_rows(named=True):
        text = corpus.documents["text"][span["document"]][span["start"] : span["end"]]
        found[span["document"]].append([re.sub("[ \n]+", " ", text), span["label"]])
    return found


def write_folder(folder):
    muc_names = {"PER": "PERSON", "LOC": "LOCATION", "ORG": "COMPANY"}
    files = {
        "eng.train": write_columns(corpus(40, 1), "iob1"),
        "eng.testa": write_columns(corpus(8, 2)),
        "eng.testb": write_columns(corpus(8, 3), "bilou"),
        "test-muc7/a.sgml": write_muc(corpus(8, 4, muc_names)),
        "unlabeled/news/a.txt": (document.text + "\n" for document in documents(200, 5)),
        "unlabeled/web/a.txt": (document.text + "\n" for document in documents(30, 8)),
        "gazetteers/places.txt": (f"{a}{b}ia\n".title() for a in SYLLABLES for b in SYLLABLES[:5]),
        "ABOUT.txt": ["Invented <b>data</b>."],
    }
    for name, pieces in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(pieces), "utf-8")
    return folder


def formatted(corpus, form, scheme):
    return "".join(format_batch(corpus, form, scheme).pieces)
