import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal

from tawny.base.params import parse_params
from tawny.cli.options import Output, Threads, check_output, emit, use_threads


def tag(
    model: Path,
    file: Path | None = None,
    /,
    *,
    to: Literal["jsonl", "conll", "muc"] = "jsonl",
    format: Literal["text", "conll", "muc"] | None = None,
    encoding: str | None = None,
    threads: Threads = 0,
    output: Output = None,
) -> None:
    """Find the entities in raw text, or in the tokens of a labelled file.

    Args:
        model: A model file, such as data/models/tagger.tawny.
        file: The input; standard input by default. Raw text is one document.
        to: The format to write.
        format: The input's format, if its content should not decide.
        encoding: The input's encoding. By default a file's is detected, and a pipe is UTF-8.
    """
    use_threads(threads)
    from tawny.base.files import decode, read_text
    from tawny.corpus.tables import span_table
    from tawny.formats.reading import detect_format, parse
    from tawny.formats.writing import WRITERS
    from tawny.tagger import Tagger

    parse_params({"data": {"unlabeled_encoding": encoding or "utf-8"}}, "options")
    file = None if str(file) == "-" else file
    check_output(output, [model, file])
    tagger = Tagger.load(model)
    source = file or "standard input"
    text = (
        read_text(file, encoding)
        if file
        else decode(sys.stdin.buffer.read(), encoding or "utf-8", source)
    )
    corpus = parse(text, format or detect_format(text), source, tagger.bundle.text)
    predicted = tagger.predict(corpus)
    spans = span_table(predicted).with_columns(predicted["confidence"])
    emit(WRITERS[to](replace(corpus, spans=spans)), output)
