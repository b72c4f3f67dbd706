"""The `kernel` decorators, which compile a function with Numba on first use and cache it on disk.

Kernels release the GIL, so a thread pool runs them in parallel. They follow NumPy's error model, in
which division by zero raises no exception.
"""

import os
from collections.abc import Callable
from functools import cached_property, update_wrapper
from operator import attrgetter
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from tawny.runtime.compilers import CalleeCompiler, EntryCompiler
from tawny.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# A fork waits for any thread that is compiling, or the child would inherit a lock that stays held.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def kernel(function: Function) -> Function:
    """Make a function a kernel, which may allocate and return arrays."""
    return cast(Function, _Kernel(function, _nrt=True))


def leaf_kernel(function: Function) -> Function:
    """Make a kernel without reference counting, which may neither allocate nor return an array.

    Numba updates an atomic reference count each time that an array is taken out of a tuple. In a
    small function that costs more than the work. With the counting, `tawny tag english` takes 10%
    more CPU time on a million words.
    """
    return cast(Function, _Kernel(function, _nrt=False))


def inline_kernel(function: Function) -> Function:
    """Make a leaf kernel that is inlined into its callers, to spare the cost of passing tuples."""
    return cast(Function, _Kernel(function, _nrt=False, forceinline=True))


def fastmath_kernel(function: Function) -> Function:
    """Make a leaf kernel whose sums may be reordered, so that they can be vectorised.

    Its rounding differs between processors.
    """
    return cast(Function, _Kernel(function, _nrt=False, fastmath={"reassoc", "contract"}))


class _Kernel:
    """A function with two Numba dispatchers: one for calls from Python, and one for other kernels.

    Only the first has a Python wrapper, and neither has a C wrapper. Compiling all the wrappers
    would add 11% to the CPU time of the first `tawny tag`, on an empty cache.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function, self._options = function, options
        update_wrapper(self, function)

    # A method would add a Python frame to each call, which shows in the time to tag one sentence.
    __call__ = property(attrgetter("_for_python"))

    @cached_property
    def _for_python(self) -> Any:
        dispatcher = self._make_dispatcher(pipeline_class=EntryCompiler)
        if self._function.__module__.startswith("tawny."):  # The cache watches no other source.
            dispatcher._cache = KernelCache(self._function)
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        """Return the type by which Numba knows this object when another kernel calls it."""
        self._for_kernels = self._make_dispatcher(
            no_cpython_wrapper=True, pipeline_class=CalleeCompiler
        )
        # Numba would compile the callee again for each constant argument, which would add 10% to
        # the CPU time of the first `tawny tag`.
        get_template = self._for_kernels.get_call_template
        self._for_kernels.get_call_template = lambda arguments, keywords: get_template(
            tuple(map(numba.types.unliteral, arguments)), keywords
        )
        return numba.typeof(self._for_kernels)

    def _make_dispatcher(self, **options: Any) -> Any:
        options |= {"nogil": True, "no_cfunc_wrapper": True} | self._options
        return numba.njit(self._function, error_model="numpy", **options)
