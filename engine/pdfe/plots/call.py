"""How a chart was asked for, so that a script can ask again."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np


class Call(NamedTuple):
    """A call of a public figure, without the keywords that had their default."""

    function: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    def code(self, variables: Mapping[str, Any]) -> str:
        """The call as Python. An argument that is one of `variables` goes by its name."""
        names = {id(value): name for name, value in variables.items()}

        def text(value: Any) -> str:
            return names.get(id(value)) or repr(value.item() if isinstance(value, np.generic) else value)

        named = (f"{name}={text(value)}" for name, value in self.keywords.items())
        return f"{self.function}({', '.join([*map(text, self.arguments), *named])})"
