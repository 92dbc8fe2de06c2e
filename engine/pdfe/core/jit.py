"""The ways in which the engine compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough to vectorise sums, without assuming that nothing is NaN.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code where a folder is writable.

    Machine code checks no index, so keep a kernel private to the module that shapes its arguments.
    """
    try:
        return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no folder for its cache
        return cast(Function, njit(nogil=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """A part of a kernel, compiled with it. Called from Python, it is the plain function as written."""
    return cast(Function, register_jitable(**_OPTIONS)(function))
