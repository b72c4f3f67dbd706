"""One sentence a call, beside spaCy and python-crfsuite."""

import re
from itertools import islice
from statistics import median

import sentencex
from processes import HERE, PYTHON, measure

SENTENCES, ROUNDS, RULES = 2000, 7, 100_000


def sentences(bench):
    # Each is from another article, so that names are new, as they would be in an application.
    chosen = (next(fitting_sentences(article), None) for article in bench.articles())
    path = bench.folder / "sentences.txt"
    path.write_text("\n".join(islice(filter(None, chosen), SENTENCES)), "utf-8")
    path.with_name("rules.tsv").write_text("".join(f"{x}\tNAME\n" for x in _names(bench)), "utf-8")
    programs = {
        "spaCy": (bench.spacy, "spacy", "en_core_web_sm"),
        "tawny, full": (PYTHON, "tawny", bench.full_model),
        "tawny, english": (PYTHON, "tawny", "english"),
        f"tawny, english, {RULES:,} rules": (PYTHON, "rules", "english"),
        "CRFsuite, local": (PYTHON, "crfsuite", bench.peer_lbfgs[0]),
        "tawny, local": (PYTHON, "tawny", bench.local_model),
    }
    costs = {name: [] for name in programs}
    for _ in range(1 + ROUNDS):
        for name, (python, *arguments) in programs.items():
            cost = measure(python, HERE / "sentence_calls.py", *arguments, path)
            costs[name].append([*map(float, cost.output.split()), cost.megabytes])
    medians = {name: list(map(median, zip(*runs[1:], strict=True))) for name, runs in costs.items()}

    print("\n| Program | Import to first result, s | MB | Each later call, ms | Times faster |")
    print("|---|---|---|---|---|")
    for name, (start, call, megabytes) in medians.items():
        ratio = medians["spaCy"][1] / call
        print(f"| {name} | {start:.2f} | {megabytes:.0f} | {call * 1e3:.2f} | {ratio:.1f} |")
    print(f"\nThe full model's file has {bench.full_model.stat().st_size / 1e6:.0f} MB.")


def _names(bench):
    """Capitalised phrases of the same articles, so that many sentences have a match."""
    names = {}
    for article in bench.articles():
        names |= dict.fromkeys(re.findall(r"(?<=[a-z] )[A-Z]\w+(?: [A-Z]\w+){0,4}", article))
        if len(names) >= RULES:
            break
    return islice(names, RULES)


def fitting_sentences(article):
    """Sentences of 12 to 30 tokens, from the third paragraph on."""
    for paragraph in article.splitlines()[2:]:
        for sentence in sentencex.segment("en", paragraph):
            if 12 <= len(re.findall(r"\w+|\S", sentence)) <= 30:
                yield sentence.strip()
