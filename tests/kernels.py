"""Seeing which kernels some work calls, and with which types."""

import sys

from tawny.runtime.jit import _Kernel


def _called_kernels():
    modules = [module for name, module in sys.modules.items() if name.startswith("tawny.")]
    values = (value for module in modules for value in vars(module).values())
    return {x for x in values if isinstance(x, _Kernel) and "_for_python" in vars(x)}


def forget_kernels(monkeypatch):
    """Put aside, until the test ends, the kernels that earlier tests have loaded."""
    for kernel in _called_kernels():
        monkeypatch.delitem(vars(kernel), "_for_python")


def loaded_kernels():
    return {
        (kernel.__name__, signature)
        for kernel in _called_kernels()
        for signature in kernel._for_python.signatures
    }
