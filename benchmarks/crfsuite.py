"""The peer: python-crfsuite, with the attributes of tawny's local family and BILOU tags.

    crfsuite.py train COLUMNS MODEL ap|lbfgs ROUNDS
    crfsuite.py tag MODEL COLUMNS OUTPUT

Training prints the seconds of a round. The feature code is plain Python, as users write it,
but describes each word only once a sentence.
"""

import re
import statistics
import sys
from pathlib import Path

import pycrfsuite

EDGE = "", "", ""


def sentences(path):
    rows = []
    with Path(path).open(encoding="utf-8") as lines:
        for line in lines:
            if (cells := line.split()) and cells[0] != "-DOCSTART-":
                rows.append(cells)
            elif rows:
                yield rows
                rows = []
    if rows:
        yield rows


def full_shape(word):
    return "".join(
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )


def kind(word):
    tests = (str.isupper, str.istitle, str.islower, str.isdigit, str.isalpha, str.isalnum)
    return next((test.__name__ for test in tests if test(word)), "other")


def attributes(words, runs=re.compile(r"([Xxd])\1+"), digit=re.compile(r"\d")):
    shapes = list(map(full_shape, words))
    forms = [
        (word, digit.sub("0", word.lower()), runs.sub(lambda run: run[1], shape))
        for word, shape in zip(words, shapes, strict=True)
    ]
    forms, headline = [EDGE, EDGE, *forms, EDGE, EDGE], not any("x" in shape for shape in shapes)
    items = []
    for t, full in enumerate(shapes):
        (_, l0, s0), (w1, l1, s1), (word, lower, shape), (w3, l3, s3), (_, l4, s4) = forms[
            t : t + 5
        ]
        item = [f"w-1={w1}", f"w={word}", f"w+1={w3}", f"full={full}", f"kind={kind(word)}"]
        item += [f"l-2={l0}", f"l-1={l1}", f"l={lower}", f"l+1={l3}", f"l+2={l4}"]
        item += [f"s-2={s0}", f"s-1={s1}", f"s={shape}", f"s+1={s3}", f"s+2={s4}"]
        item += [f"l-1,l={l1} {lower}", f"l,l+1={lower} {l3}", f"l-1,s={l1} {shape}"]
        item += [f"s,l+1={shape} {l3}", f"sss={s1} {shape} {s3}", f"at={headline} {t == 0} {shape}"]
        for n in range(1, min(len(word), 4) + 1):
            item += [f"p{n}={word[:n]}", f"x{n}={lower[-n:]}"]
        items.append(item)
    return items


def bilou(tags):
    """From IOB1 or BIO."""
    joined = [
        b[0] == "I" and a[2:] == b[2:] for a, b in zip(["O", *tags], [*tags, "O"], strict=True)
    ]
    return [
        tag if tag == "O" else "UBLI"[2 * joined[t] + joined[t + 1]] + tag[1:]
        for t, tag in enumerate(tags)
    ]


def train(columns, model, algorithm, rounds):
    trainer = pycrfsuite.Trainer(algorithm, {"max_iterations": int(rounds)}, verbose=False)
    if algorithm == "lbfgs":
        trainer.set_params({"c2": 0.1, "epsilon": 0, "delta": 0})
    for rows in sentences(columns):
        trainer.append(attributes([row[0] for row in rows]), bilou([row[-1] for row in rows]))
    trainer.train(model)
    print(statistics.fmean(entry["time"] for entry in trainer.logparser.iterations))


def tag(model, columns, output):
    tagger, bio = pycrfsuite.Tagger(), {"U": "B", "L": "I"}
    tagger.open(model)
    with Path(output).open("w", encoding="utf-8") as file:
        for rows in sentences(columns):
            words = [row[0] for row in rows]
            tags = (bio.get(tag[0], tag[0]) + tag[1:] for tag in tagger.tag(attributes(words)))
            file.write("".join(map("{}\t{}\n".format, words, tags)) + "\n")


if __name__ == "__main__":
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
