"""The two kinds of gap in a table of numbers.

A value that was not observed says nothing. One that was looked for and not detected is evidence. Both are
NaN, and the second carries a tag in its spare bits, as R's NA does. So the state survives selecting, sorting
and stacking rows, and code that knows nothing of it sees an ordinary NaN.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_TAGGED = np.uint64(0x7FFA_0000_0000_0000)  # the tag is in bits that single precision keeps
_WITHOUT_SIGN = np.uint64(0x7FFF_FFFF_FFFF_FFFF)

NOT_DETECTED: float = float(_TAGGED.view(np.float64))


def is_undetected(values: ArrayLike) -> NDArray[np.bool_]:
    """Which of `values` are `NOT_DETECTED`.

    >>> is_undetected([19.5, np.nan, NOT_DETECTED]).tolist()
    [False, False, True]
    """
    return np.asarray(values, np.float64).view(np.uint64) & _WITHOUT_SIGN == _TAGGED
