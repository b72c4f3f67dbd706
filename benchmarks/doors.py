"""Other ways in, each beside a peer or beside our own fastest way to do the same work."""

import json
import re
from itertools import islice

from processes import HERE, TAWNY, heading, measure, row, typical
from rewriting import sentences_of, write_brat, write_token_records, write_token_table

WORDS, GIBBS_WORDS, FILES = 3_000_000, 1_000_000, 5000


def raw_text(bench):
    texts, output = bench.texts(WORDS), bench.folder / "tagged.jsonl"
    heading(f"{WORDS:,} words of raw text to JSONL", "Times faster than the peer")
    peer = measure(bench.spacy, HERE / "spacy_pipe.py", texts, output)
    row("spaCy, one process", peer, ratio=1)
    for name, model in {"full": bench.full_model, "english": "english"}.items():
        (cost,) = typical([TAWNY, "tag", model, texts, "-o", output])
        row(f"tawny, {name}", cost, ratio=peer.seconds / cost.seconds)


def cores(bench):
    """Start-up is the time on one article, and is taken off."""
    output, sizes = bench.folder / "tagged.jsonl", (bench.texts(1), bench.texts(WORDS))
    print("\n| Less start-up | One core, s | Two cores, s | Times faster |\n|---|---|---|---|")
    for name, (model, *flags) in {
        "Full": [bench.full_model],
        "`english`": ["english"],
        "`english`, redacted": ["english", "--to", "redacted"],
    }.items():
        tag = [TAWNY, "tag", model, *flags, "-o", output]
        costs = typical(*([*tag, texts, "--threads", n] for n in (1, 2) for texts in sizes))
        one, two = (costs[n + 1].seconds - costs[n].seconds for n in (0, 2))
        print(f"| {name} | {one:.2f} | {two:.2f} | {one / two:.2f} |", flush=True)


def gibbs(bench):
    tag = [TAWNY, "tag", bench.full_model, bench.texts(GIBBS_WORDS), "-o", bench.folder / "tagged"]
    heading(f"Decoding {GIBBS_WORDS:,} words of articles", "Times Viterbi's time")
    viterbi, sampled = typical(tag, [*tag, "--decoder", "gibbs"])
    row("Viterbi", viterbi, ratio=1)
    row("Gibbs", sampled, ratio=sampled.seconds / viterbi.seconds)


def small_files(bench):
    lines = (x for article in bench.articles() for x in article.splitlines()[2:4] if len(x) > 100)
    texts = list(islice(lines, FILES))
    suffixes = "json", "jsonl", "conll", "sgml"
    raw, records, columns, markup = (bench.folder / f"all.{x}" for x in suffixes)
    raw.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    for output in (records, columns, markup):
        measure(TAWNY, "tag", bench.full_model, raw, "-o", output)
    tokens = write_token_records(columns, bench.folder / "tokens.jsonl", FILES)
    sentences = list(islice(sentences_of(columns), FILES))
    tables = [
        write_token_table([x], bench.folder / "one.csv").read_text("utf-8") for x in sentences
    ]
    kinds = {
        "txt": (raw, texts),
        "jsonl": (records, records.read_text("utf-8").split("\n")[:-1]),
        "tokens.json": (tokens, tokens.read_text().splitlines()),
        "conll": (columns, columns.read_text("utf-8").split("-DOCSTART-\tO\n\n")[1:]),
        "csv": (write_token_table(sentences, bench.folder / "all.csv"), tables),
        "sgml": (markup, re.findall(r"(?s)<DOC>.*?</DOC>\n", markup.read_text("utf-8"))),
    }
    heading(f"{FILES:,} small files", "Times the time of one file")
    for suffix, (whole, parts) in kinds.items():
        (folder := bench.folder / suffix).mkdir()
        for number, part in enumerate(parts):
            (folder / f"{number}.{suffix}").write_text(part, "utf-8")
        for name, *model in [["tag", bench.full_model], ["check"]][: 1 if suffix == "txt" else 2]:
            one, many = typical(*([TAWNY, name, *model, path] for path in (whole, folder)))
            row(f"`{name}`, .{suffix}", many, ratio=many.seconds / one.seconds)
    brat = write_brat(records, bench.folder / "brat")
    for name, *model in [["tag", bench.full_model], ["check"]]:
        one, many = typical(*([TAWNY, name, *model, path] for path in (records, brat)))
        row(f"`{name}`, brat beside one JSONL file", many, ratio=many.seconds / one.seconds)
