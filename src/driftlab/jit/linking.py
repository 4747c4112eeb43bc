"""Compiles helpers to machine code only once, as part of the kernel that calls them.

numba optimises each function together with everything it calls, and emits machine code for it. A
helper five calls deep would be compiled five times, although only the last copy ever runs.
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
    """Holds one helper's unoptimised code, and a list of the functions that it calls."""

    being_linked = False  # set by a kernel, which also links the helper's callees

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # a helper has no machine code to register

    def get_pointer_to_function(self, _name: str) -> int:
        return 0

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if not self.being_linked:  # its callees would be missing, and the call would crash
            raise TypeError(f"{self.name} is a helper, which a plain numba.njit cannot call")
        self.being_linked = False
        return self._final_module


class _KernelLibrary(_Library):  # type: ignore[misc, valid-type]
    def finalize(self) -> None:
        called = self._linking_libraries
        helpers = []
        for library in called:  # the list grows during the loop
            if isinstance(library, _HelperLibrary) and library not in helpers:
                helpers.append(library)
                library.being_linked = True
                called += library._linking_libraries
        self._helpers = helpers
        # numba's own functions come last, as the linker drops those that nothing calls yet.
        called.sort(key=lambda library: library not in helpers)
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Give the helpers internal linkage, so that LLVM inlines and then drops more of them."""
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
