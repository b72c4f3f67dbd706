"""Run tawny and its peers on the same input, one process at a time, and print Markdown tables."""

import argparse
import compileall
import tempfile
from pathlib import Path

from clustering import all_text, clustering
from doors import cores, gibbs, raw_text, small_files
from growth import growth
from large_document import large_document
from models import pipeline, tagging, training
from processes import HERE
from scale import scale
from sentences import sentences
from serving import retraining, serving
from survey import calls, commands, decoders, learners, readers, writers
from unspaced import japanese
from user_features import user_features
from waiting import waiting
from workbench import Workbench

# A child's peak memory starts from this process's, which grows. So the smallest programs go first.
PARTS = {
    part.__name__: part
    for part in (
        sentences,
        serving,
        retraining,
        waiting,
        clustering,
        training,
        pipeline,
        tagging,
        raw_text,
        cores,
        large_document,
        japanese,
        user_features,
        small_files,
        gibbs,
        readers,
        writers,
        decoders,
        commands,
        calls,
        learners,
        growth,
        scale,
        all_text,
    )
}


def existing(name):
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name).resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=existing, help="a data folder with CoNLL-2003's eng.* files")
    parser.add_argument("--few", type=existing, help="about a hundred labelled sentences")
    parser.add_argument("--text", type=existing, help="tokenised text to cluster")
    parser.add_argument("--wcluster", type=existing, help="the wcluster program")
    parser.add_argument(
        "--peer-clusters", type=int, default=100, help="wcluster takes most of an hour for 1000"
    )
    parser.add_argument(
        "--spacy", type=Path, help="a Python with spaCy and en_core_web_sm, and tawny for serving"
    )
    parser.add_argument(
        "--japanese", type=existing, help="a folder of Japanese train, dev and test.jsonl"
    )
    parser.add_argument("--teacher", help="an encoder, to time teaching too")
    parser.add_argument("--model", type=existing, help="the pipeline's model of DATA, to reuse")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = vars(parser.parse_args())
    parts = sorted(arguments.pop("only"), key=list(PARTS).index)
    if "clustering" in parts and not (arguments["text"] and arguments["wcluster"]):
        parser.error("clustering needs --text and --wcluster; --only leaves it out")
    if "training" in parts and not arguments["few"]:
        parser.error("training needs --few; --only leaves it out")
    if "japanese" in parts and not arguments["japanese"]:
        parser.error("japanese needs --japanese; --only leaves it out")
    if {"sentences", "serving", "raw_text"} & set(parts) and not arguments["spacy"]:
        parser.error("sentences, serving and raw_text need --spacy; --only leaves them out")
    compileall.compile_dir(HERE.parent / "src", quiet=1)  # As installing a wheel does.
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder), **arguments)
        for part in parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
