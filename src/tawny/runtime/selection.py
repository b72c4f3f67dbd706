"""A view of some named arrays."""

from collections.abc import Iterator, Mapping

from tawny.runtime.arrays import Array


class Selection(Mapping[str, Array]):
    """Some of the arrays, under new names. It reads none until it is asked for."""

    def __init__(self, arrays: Mapping[str, Array], old_names: Mapping[str, str]) -> None:
        self._arrays, self._old_names = arrays, old_names

    @classmethod
    def under(cls, arrays: Mapping[str, Array], prefix: str) -> "Selection":
        return cls(arrays, {x.removeprefix(prefix): x for x in arrays if x.startswith(prefix)})

    def origin(self, name: str) -> tuple[Mapping[str, Array], str]:
        return self._arrays, self._old_names[name]

    def __contains__(self, name: object) -> bool:
        return name in self._old_names

    def __getitem__(self, name: str) -> Array:
        return self._arrays[self._old_names[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._old_names)

    def __len__(self) -> int:
        return len(self._old_names)
