"""The report: one HTML file that needs no network and no other file."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tawny.base.params import Params


def render_report(
    metrics: Mapping[str, Any],
    data: Mapping[str, Any],
    clusters: Mapping[str, Any],
    left_out: Mapping[str, list[str]],
    about: str,
    params: Params,
) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        metrics=metrics,
        data=data,
        clusters=clusters,
        left_out=left_out,
        about=about,
        params=params,
    )
