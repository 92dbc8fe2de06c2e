"""More points than can be drawn one by one, as an image in which a lone point still shows."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.core.overview import Span
from pdfe.core.validation import Floats

Counts: TypeAlias = NDArray[np.float32]  # (rows, columns, groups), the first row at the bottom
View: TypeAlias = tuple[Span, Span]
Pixels: TypeAlias = tuple[int, int]

GROUPS = 12  # always as many, since Datashader compiles anew for each number
_KINDS = pd.CategoricalDtype(range(GROUPS))
_FAINTEST = 0.5  # the opacity of a lone point


def count(x: Floats, y: Floats, groups: NDArray[np.int8], view: View, pixels: Pixels) -> Counts:
    """How many points of each group cover each pixel. A point covers two by two. Both spans ascend."""
    import datashader  # it takes a second, which a small catalogue never has to wait

    points = pd.DataFrame(
        {"x": x, "y": y, "group": pd.Categorical.from_codes(groups, dtype=_KINDS)}, copy=False
    )
    # The cells' centres lie on the pixels' corners, so that the four around a pixel are centred on it.
    halves = ((high - low) / size / 2 for (low, high), size in zip(view, pixels, strict=True))
    spans = [(low - half, high + half) for (low, high), half in zip(view, halves, strict=True)]
    cells = datashader.Canvas(pixels[0] + 1, pixels[1] + 1, *spans).points(
        points, "x", "y", datashader.by("group")
    )
    used = cells.to_numpy()[..., : groups.max(initial=0) + 1].astype(np.float32)
    pairs = used[1:] + used[:-1]
    return pairs[:, 1:] + pairs[:, :-1]


def warm_up() -> None:
    """Have Datashader load and compile now, and not at the first image."""
    count(np.zeros(1), np.zeros(1), np.zeros(1, np.int8), ((0, 1), (0, 1)), (2, 2))


def blend(counts: Counts, colours: Sequence[str]) -> NDArray[np.uint8]:
    """Pixels in the colours of their groups, the more opaque the fuller. A rare group weighs more."""
    pixels, totals = np.zeros((*counts.shape[:2], 4), np.uint8), counts @ np.ones(counts.shape[2], np.float32)
    if (filled := totals > 0).any():
        present = counts[filled]
        weights = present**2 / np.maximum(present.sum(axis=0), 1)
        channels = np.array(
            [[*bytes.fromhex(colour[1:7])] for colour in colours[: counts.shape[2]]], np.float32
        )
        pixels[filled, :3] = np.round(weights @ channels / weights.sum(axis=1, keepdims=True))
        fullness = np.log(totals[filled]) / np.log(max(totals.max(), 2))
        pixels[filled, 3] = 255 * (_FAINTEST + (1 - _FAINTEST) * np.minimum(1.5 * fullness, 1))
    return pixels
