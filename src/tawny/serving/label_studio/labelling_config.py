"""Reading a project's labelling config: which texts it shows, and which labels they can have."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from defusedxml import ElementTree

from tawny.io.errors import TawnyError

_VARIABLE = re.compile(r"\$([\w.-]+)")


class TextField(NamedTuple):
    """A `<Text>` tag that has labels.

    Attributes:
        name: The tag's name, which is a result's `to_name`.
        key: The key of its text in a task's data.
        controls: The name of each label's `<Labels>` tag, which is a result's `from_name`.
    """

    name: str
    key: str
    controls: Mapping[str, str]

    def text_in(self, data: Mapping[str, Any]) -> str:
        """Return a task's text, or an empty one if it has none. A dot leads into an object."""
        value: Any = data
        for part in [self.key] if self.key in data else self.key.split("."):
            value = value.get(part) if isinstance(value, Mapping) else None
        return value if isinstance(value, str) else ""


def read_config(config: str) -> list[TextField]:
    """Return the texts that can be labelled, or raise a TawnyError if there are none."""
    try:
        root = ElementTree.fromstring(config)
    except (ElementTree.ParseError, ValueError):
        raise TawnyError("the labelling config is not XML, or it declares entities") from None
    controls: dict[str, dict[str, str]] = {}
    for control in root.iterfind(".//Labels[@name][@toName]"):
        labels = controls.setdefault(control.attrib["toName"], {})
        for label in control.iterfind(".//Label[@value]"):
            if (value := label.get("alias") or label.attrib["value"]).strip():
                labels.setdefault(value, control.attrib["name"])
    fields = [
        TextField(name, variable[1], controls[name])
        for text in root.iterfind(".//Text[@name][@value]")
        if controls.get(name := text.attrib["name"])
        and (variable := _VARIABLE.fullmatch(text.attrib["value"].strip()))
        and text.get("valueType", text.get("valuetype")) != "url"
    ]
    if not fields:
        raise TawnyError(
            'the labelling config needs <Labels> for a <Text value="$key"> whose text is in the '
            'task itself; tawny fetches nothing, so valueType="url" does not work'
        )
    return fields


def all_labels(fields: list[TextField]) -> set[str]:
    """Return the labels that any of the texts can have."""
    return {label for field in fields for label in field.controls}
