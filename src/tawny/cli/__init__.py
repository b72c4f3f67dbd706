"""The `tawny` command. Each command imports the library only once it runs, to keep --help quick."""

from cyclopts import App

from tawny.base.console import talking_to_user
from tawny.cli.cluster import cluster
from tawny.cli.tag import tag

app = App(name="tawny", help="Named-entity recognition with Brown clusters and a two-stage CRF.")
app.command(cluster)
app.command(tag)


def main(arguments: list[str] | None = None) -> None:
    with talking_to_user():
        app(arguments, result_action="return_none")
