"""The flags of `--to redacted`, and running it."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tawny.cli.options import NEW_FILE
from tawny.cli.output import check_output, emit
from tawny.io.errors import TawnyError
from tawny.io.files import STANDARD_STREAM, atomic_output, uncompressed_suffix

if TYPE_CHECKING:
    from tawny.formats.inputs import Batch, InputReader
    from tawny.tagging.bulk import TaggingJob

_STDOUT = Path("/dev/stdout")


@Parameter(name="*", group="With --to redacted")
@dataclass(frozen=True)
class Redacting:
    """The flags that shape redacted output."""

    numbered: bool = False
    "Give each name one placeholder throughout its document, such as PER_1."
    key: Annotated[Path | None, NEW_FILE] = None
    "With --numbered, write what the placeholders stand for to this file, for its owner alone."
    keep_shape: bool = False
    """Write a table or JSONL as it came, with its other columns, in place of the texts alone. An
    output named .csv, .tsv, .jsonl or .parquet implies this."""

    def check(self, is_redacted: bool, output: Path | None, inputs: Iterable[Path | None]) -> None:
        """Refuse flags that would have no effect, and a key that would replace another file."""
        if self != NO_REDACTING and not is_redacted:
            raise TawnyError("--numbered, --key and --keep-shape work with --to redacted")
        if not self.key:
            return
        if not self.numbered:
            raise TawnyError("--key works with --numbered")
        if self.key == STANDARD_STREAM or self.key.resolve() == (output or _STDOUT).resolve():
            raise TawnyError("--key holds the names, so it needs a file apart from the output")
        check_output(self.key, inputs)


NO_REDACTING = Redacting()


def emit_redacted(
    job: "TaggingJob",
    inputs: "InputReader",
    batches: Iterable["Batch"],
    may_stall: bool,
    output: Path | None,
    flags: Redacting,
) -> None:
    """Write the redacted documents, and any key. After an error, neither file is replaced."""
    from tawny.formats.redacted_output import RedactedWriter
    from tawny.tagging.bulk import run_batches
    from tawny.tagging.bulk_redaction import RedactionJob

    redact = RedactionJob(job.tagger, job.params, flags.numbered)
    with atomic_output(flags.key, private=True) if flags.key else nullcontext() as key:
        suffix = uncompressed_suffix(output) if output else ""
        writer = RedactedWriter(inputs.first_layout, suffix, flags.keep_shape, job.between, key)
        emit(writer.write(run_batches(redact, batches, may_stall)), output)
