"""Print the average mutual information of a paths file on a tokenised text: ami.py TEXT PATHS"""

import sys
from pathlib import Path

import polars as pl

from tawny.base.params import Params
from tawny.clusters.counts import count_bigrams
from tawny.clusters.quality import quality
from tawny.clusters.stream import token_blocks

text, paths = map(Path, sys.argv[1:])
rows = [line.split("\t")[:2] for line in paths.read_text("utf-8").split("\n") if line]
counts = count_bigrams(token_blocks([text], Params(), pretokenized=True))
print(quality(counts, pl.DataFrame(rows, ["bits", "word"], orient="row"))["ami"])
