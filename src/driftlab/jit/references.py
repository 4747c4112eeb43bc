"""Named tuples that compiled code passes by address.

numba passes a tuple by value, which for twenty arrays is 150 words at each call. That is slow to
run, and slower to compile.
"""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Class = TypeVar("Class", bound=type)


class Reference(types.Type):
    def __init__(self, tuple_type: types.BaseNamedTuple) -> None:
        self.tuple_type = tuple_type
        super().__init__(f"&{tuple_type}")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "Reference", (self.tuple_type,)


def by_reference(tuple_class: Class) -> Class:
    """Mark a named tuple that Python hands to kernels. They can read its fields by name only."""
    as_tuple = typeof_impl.dispatch(tuple)
    typeof_impl.register(tuple_class)(lambda value, context: Reference(as_tuple(value, context)))
    return tuple_class


@intrinsic
def reference_to(_typing: Any, named_tuple: Any) -> Any:
    """A reference to a tuple made in compiled code.

    The reference is valid only until the last use of `named_tuple` itself.
    """

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(named_tuple)(named_tuple), build


@intrinsic
def as_record(_typing: Any, memory: Any, dtype: Any) -> Any:
    """`memory.view(dtype)[0]`, unchecked. numba takes half a second to compile each such view."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = context.make_array(memory)(context, builder, arguments[0]).data
        return builder.bitcast(address, context.get_value_type(dtype.dtype))

    return dtype.dtype(memory, dtype), build


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(
            manager, reference, manager[reference.tuple_type].get_value_type().as_pointer()
        )

    def from_argument(self, _builder: Any, value: Any) -> Any:
        """Nothing writes to the tuple, so its fields may stay in registers through a loop."""
        if isinstance(value, ir.Argument):
            value.add_attribute("noalias")
            struct = self._dmm[self.fe_type.tuple_type].get_value_type()
            value.attributes.dereferenceable = struct.get_abi_size(
                cpu_target.target_context.target_data
            )
            value.attributes.align = 8
        return value


@unbox(Reference)
def _unbox(reference: Reference, value: Any, unboxer: Any) -> NativeValue:
    native, builder = unboxer.unbox(reference.tuple_type, value), unboxer.builder
    address = cgutils.alloca_once_value(builder, native.value)

    def release() -> None:
        if native.cleanup:
            native.cleanup()
        unboxer.context.nrt.decref(builder, reference.tuple_type, builder.load(address))

    return NativeValue(address, native.is_error, release)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return dict(zip(reference.tuple_type.fields, reference.tuple_type, strict=True)).get(name)


@lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    position = reference.tuple_type.fields.index(name)
    value = builder.load(cgutils.gep_inbounds(builder, address, 0, position))
    return impl_ret_borrowed(context, builder, reference.tuple_type[position], value)
