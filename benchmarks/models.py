"""Training, tagging and the pipeline beside python-crfsuite."""

import json

from processes import DVC, PYTHON, TAWNY, f1, heading, measure, row, typical
from workbench import CRFSUITE, LBFGS_ROUNDS

PERCEPTRON_ROUNDS = 20
FEW_ROUNDS = 5


def training(bench):
    def dev_f1(model):
        tagged = bench.folder / "dev.conll"
        if model.suffix == ".tawny":
            measure(TAWNY, "tag", model, bench.dev, "-o", tagged)
        else:
            measure(PYTHON, CRFSUITE, "tag", model, bench.dev, tagged)
        return f"dev F1 {f1(bench.dev, tagged):.2f}"

    heading("From the file to a saved local model", "Times faster than L-BFGS")
    model, peer = bench.peer_lbfgs
    row(f"CRFsuite, L-BFGS, {LBFGS_ROUNDS} rounds", peer, dev_f1(model), 1)
    model = bench.folder / "perceptron.crfsuite"
    quick = measure(PYTHON, CRFSUITE, "train", bench.train, model, "ap", PERCEPTRON_ROUNDS)
    name = f"CRFsuite, perceptron, {PERCEPTRON_ROUNDS} rounds"
    row(name, quick, dev_f1(model), peer.seconds / quick.seconds)

    model = bench.folder / "timed.tawny"
    train = [TAWNY, "train", bench.train, "--preset", "local", "-o", model]
    own, few = typical(train, [TAWNY, "train", bench.few, "-o", bench.folder / "few.tawny"])
    row("tawny", own, dev_f1(model), peer.seconds / own.seconds)
    row("tawny, defaults, a few sentences", few, f"{few.seconds / own.seconds:.1f} times as long")
    train += ["--set", "train.optimiser=lbfgs", "--set", "train.tolerance=0", "--set"]
    measure(*train, "train.iterations=1")
    few, many = (measure(*train, f"train.iterations={n}") for n in (FEW_ROUNDS, LBFGS_ROUNDS))
    row(f"tawny, L-BFGS, {LBFGS_ROUNDS} rounds", many, dev_f1(model), peer.seconds / many.seconds)

    own_round = (many.seconds - few.seconds) / (LBFGS_ROUNDS - FEW_ROUNDS)
    peer_round = float(peer.output)
    print(
        f"\ntawny is {quick.seconds / own.seconds:.1f} times faster than the perceptron. "
        f"A round of L-BFGS takes it {own_round:.2f} s and CRFsuite {peer_round:.2f} s: "
        f"{peer_round / own_round:.1f} times faster."
    )


def tagging(bench):
    (columns, tokens), output = bench.columns(3_000_000), bench.folder / "tagged.conll"
    texts = bench.folder / "texts.jsonl"
    measure(TAWNY, "convert", columns, "--to", "jsonl", "-o", texts)
    models = {"local": bench.local_model, "full": bench.full_model}

    heading(f"Tagging {tokens:,} tokens", "Times faster than the peer")
    peer = measure(PYTHON, CRFSUITE, "tag", bench.peer_lbfgs[0], columns, output)
    row("CRFsuite, local, columns to columns", peer, f"{tokens / peer.seconds:,.0f} tokens/s", 1)
    jobs = {
        "columns to columns": [columns, "--to", "conll"],
        "raw text to JSONL with confidences": [texts],
    }
    for size, model in models.items():
        measure(TAWNY, "tag", model, bench.dev)
        for job, arguments in jobs.items():
            cost = measure(TAWNY, "tag", model, *arguments, "-o", bench.folder / "tagged")
            speed = f"{tokens / cost.seconds:,.0f} tokens/s"
            row(f"tawny, {size}, {job}", cost, speed, peer.seconds / cost.seconds)


def pipeline(bench):
    def dev_f1():
        metrics = json.loads((project / "reports/metrics.json").read_bytes())
        return f"dev F1 {metrics['dev']['f1']:.2f}"

    peer, (project, first) = bench.peer_lbfgs[1], bench.first_run
    heading("The pipeline", "Times the peer's time")
    row(f"CRFsuite, local, L-BFGS, {LBFGS_ROUNDS} rounds", peer, ratio=1)
    row("From nothing, with compiling", first, dev_f1(), first.seconds / peer.seconds)
    params = project / "params.yaml"
    params.write_text(params.read_text().replace("  rate: ", "  rate: 1.1 # ", 1))
    again = measure(DVC, "repro", folder=project, NUMBA_CACHE_DIR=bench.folder / "kernels")
    row("Again, with another `train.rate`", again, dev_f1(), again.seconds / peer.seconds)
    measure(TAWNY, "init", demo := bench.folder / "demo")
    cold = measure(DVC, "repro", folder=demo, NUMBA_CACHE_DIR=bench.folder / "demo-kernels")
    row("The demo, with compiling", cold, ratio=cold.seconds / peer.seconds)
