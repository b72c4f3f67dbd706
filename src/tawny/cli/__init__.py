"""The `tawny` command. A command imports the library only once it runs, to keep --help quick."""

from collections.abc import Callable

from cyclopts import App, Parameter

from tawny import __version__
from tawny.cli.check import check
from tawny.cli.cluster import cluster
from tawny.cli.compare import compare
from tawny.cli.compile import compile_kernels
from tawny.cli.convert import convert
from tawny.cli.explain import explain
from tawny.cli.info import info
from tawny.cli.init import init
from tawny.cli.knowledge import knowledge
from tawny.cli.rank import rank
from tawny.cli.score import score
from tawny.cli.serve import serve
from tawny.cli.study import study
from tawny.cli.suggest import suggest
from tawny.cli.tag import tag
from tawny.cli.train import train
from tawny.io.console import console_session
from tawny.io.packages import naming_missing_package

app = App(
    name="tawny",
    version=__version__,
    help="Named-entity recognition with Brown clusters and a two-stage CRF.",
    default_parameter=Parameter(negative=()),
)
_COMMANDS: list[Callable[..., None]] = [
    init,
    check,
    convert,
    cluster,
    knowledge,
    train,
    info,
    tag,
    score,
    explain,
    suggest,
    serve,
    compare,
    rank,
    study,
]
for position, command in enumerate(_COMMANDS):
    app.command(command, sort_key=position)
app.command(compile_kernels, name="compile", sort_key=len(_COMMANDS))


def main(arguments: list[str] | None = None) -> None:
    """Run the command that the arguments, or else `sys.argv`, name."""
    with console_session(), naming_missing_package():
        app(arguments, result_action="return_none")
