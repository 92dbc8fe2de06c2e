"""The ways in which the engine compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {
        "reassoc",
        "contract",
        "nsz",
    },  # enough to vectorise sums, without assuming that nothing is NaN
    "no_cfunc_wrapper": True,
}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_LEAN: dict[str, Any] = _INNER | {"_nrt": False}

# A bare 0 has a type of its own, for which numba would compile the callee a second time.
int64 = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code where a folder is writable."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no folder for its cache
        return cast(Function, njit(**_OPTIONS)(function))


def inner(function: Function) -> Function:
    """A part of a kernel. It has no entry point for Python, which makes it quicker to compile."""
    return cast(Function, njit(**_INNER)(function))


def lean(function: Function) -> Function:
    """An `inner` function that makes and returns no arrays, and so needn't count references to them."""
    return cast(Function, njit(**_LEAN)(function))


def in_python(function: Function) -> Function:
    """An `inner` or `lean` function as it was written, since Python cannot call the compiled one."""
    return getattr(function, "py_func", function)
