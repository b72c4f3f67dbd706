"""The `tawny compile` command."""

from importlib.util import find_spec
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from tawny.cli.options import NO_STEERING, Steering
from tawny.cli.tag import tag
from tawny.cli.tagging_job import Tagging
from tawny.config.choices import OutputFormat
from tawny.english.shipped import ENGLISH
from tawny.io.console import log, warnings_only
from tawny.io.errors import TawnyError


def compile_kernels(
    model: Path = Path(ENGLISH), /, *, training: bool = False, steering: Steering = NO_STEERING
) -> None:
    """Fill the cache of compiled code, so that a model's first use does not wait for it.

    Args:
        model: A model file, or english. Give the rules and the code that it will be loaded with.
        training: Also compile what `tawny train` needs with its default settings.
    """
    from tawny.runtime import kernel_cache
    from tawny.warm_up import SAMPLE, warm_up

    tagger = steering.load(model)
    if training:
        log.info("Compiling for training")
        _train_on_a_sample()
    log.info("Compiling for tagging, redacting and explaining with %s", model)
    warm_up(tagger)
    tagger.explain(SAMPLE)
    tagger.explain_misses(SAMPLE)
    if find_spec("polars"):
        log.info("Compiling for `tawny tag`")
        _tag_to_every_format(model, SAMPLE, steering)
    if kernel_cache.save_failures:
        raise TawnyError(f"the cache was not filled: {kernel_cache.save_failures[0]}")
    log.info("The cache in %s is ready", kernel_cache.cache_folder())


def _train_on_a_sample() -> None:
    from tawny.trainer import train
    from tawny.warm_up import warm_up

    documents = [
        (f"{person} left {place} on day {day}.", [(0, 4, "PER"), (10, 15, "LOC")])
        for person, place, day in product(["Mira", "Omar", "Ines"], ["Lagos", "Quito"], range(5))
    ]
    with warnings_only():
        for base in (ENGLISH, "none"):
            warm_up(train(documents[5:], dev=documents[:5], base=base))


def _tag_to_every_format(model: Path, text: str, steering: Steering) -> None:
    with TemporaryDirectory() as folder, warnings_only():
        source, output = Path(folder, "sample.txt"), Path(folder, "tagged")
        source.write_text(text, "utf-8")
        for form in get_args(OutputFormat):
            tag(model, source, options=Tagging(to=form, output=output), steering=steering)
