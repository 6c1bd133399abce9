"""Keeping finished fits on disk, under a key that holds all that they depend on.

The key is this package's source, the libraries' versions and the arguments. That says nothing of
code from elsewhere, such as a class in a notebook, so a call that holds any is never cached.
"""

import io
import pickle
import platform
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from types import BuiltinFunctionType, FunctionType
from typing import Any, TypeVar

import joblib

from replicate import source
from replicate.experiments.samples import Samples

LIBRARIES = ["face-subspaces", "numpy", "scipy", "scikit-learn", "pandas", "numba", "cvxpy"]
LIBRARIES += ["matplotlib"]
#: The packages whose code the key stands for; the last four come with Python.
KNOWN = {"replicate", "numpy", "scipy", "sklearn", "pandas"}
KNOWN |= {"builtins", "collections", "copyreg", "functools"}
Result = TypeVar("Result")


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that compute and draw results."""
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


class _KnownCodeOnly(pickle.Pickler):
    """Pickle visits every class and function that an object holds. This stops at a foreign one."""

    def reducer_override(self, obj: Any) -> Any:
        is_code = isinstance(obj, type | FunctionType | BuiltinFunctionType)
        if is_code and str(obj.__module__).partition(".")[0] not in KNOWN:
            raise pickle.PicklingError(f"{obj!r} is code from elsewhere.")
        return NotImplemented


def cache_key(*arguments: Any) -> str | None:
    """The key of a call, or None if its arguments hold code from elsewhere."""
    try:
        _KnownCodeOnly(io.BytesIO()).dump(arguments)
    except (pickle.PicklingError, AttributeError, TypeError):  # a lambda or an open file, too
        return None
    return str(joblib.hash((arguments, versions())))


def everything_in(faces: Samples) -> tuple[Any, ...]:
    """What stands for some faces in a key."""
    return faces.digest, faces.labels, faces.name, faces.meta


def cached(memory: joblib.Memory | None, key: Any, compute: Callable[[], Result]) -> Result:
    """``compute()``, or what it gave under this key before.

    Once the source has been edited, this process cannot tell which version it runs, so it neither
    reads nor writes the cache.
    """
    if memory is None or key is None or source.edited():
        return compute()
    digest = joblib.hash(key)  # joblib prints its arguments to a file, which is slow for arrays
    result: Result = memory.cache(_call, ignore=["compute"])(source.AT_IMPORT, digest, compute)
    return result


def _call(source_hash: str, key: Any, compute: Callable[[], Any]) -> Any:
    return compute()
