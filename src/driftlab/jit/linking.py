"""Turning helpers into machine code once, as part of the kernel that calls them.

numba optimises every function together with all that it calls, and makes machine code of that.
A helper that is five calls deep would go through this five times, and only the last is ever run.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage

from driftlab.jit.guards import private

_Library = private("numba.core.codegen:JITCodeLibrary")
_Compiler = private("numba.core.compiler:Compiler")
for _hook in ("_optimize_final_module", "_finalize_final_module", "_get_module_for_linking"):
    private(f"numba.core.codegen:JITCodeLibrary.{_hook}")


class _HelperLibrary(_Library):  # type: ignore[misc, valid-type]
    """Holds one helper's own code, and a list of what that calls."""

    being_linked = False  # by a kernel, which links all that it calls too

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to point to it

    def get_pointer_to_function(self, _name: str) -> int:
        return 0

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if not self.being_linked:  # its own calls would lead nowhere, and crash
            raise TypeError(f"{self.name} is a helper, which a plain numba.njit cannot call")
        self.being_linked = False
        return self._final_module


class _KernelLibrary(_Library):  # type: ignore[misc, valid-type]
    def finalize(self) -> None:
        called = self._linking_libraries
        helpers = []
        for library in called:  # it grows on the way
            if isinstance(library, _HelperLibrary) and library not in helpers:
                helpers.append(library)
                library.being_linked = True
                called += library._linking_libraries
        self._helpers = helpers
        # numba's own functions come last, as the linker drops those that nothing calls yet.
        called.sort(key=lambda library: library not in helpers)
        super().finalize()

    def _optimize_final_module(self) -> None:
        """A helper that nothing outside can call is inlined more readily, and then dropped."""
        for helper in self._helpers:
            for function in helper._final_module.functions:
                if not function.is_declaration and function.linkage == Linkage.external:
                    self.get_function(function.name).linkage = Linkage.internal
        super()._optimize_final_module()


def _compiler(library: type) -> type:
    class Compiler(_Compiler):  # type: ignore[misc, valid-type]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Compiler


HelperCompiler, KernelCompiler = _compiler(_HelperLibrary), _compiler(_KernelLibrary)
