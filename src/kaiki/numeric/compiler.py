"""Compiles kernels with Numba, and gives each primitive of `lanes` its machine form."""

import operator
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import (
    lower_builtin,
    models,
    overload,
    register_jitable,
    register_model,
    type_callable,
)

from kaiki.numeric import lanes
from kaiki.numeric.lanes import WIDTH

_DOUBLE, _INT32 = ir.DoubleType(), ir.IntType(32)
_VECTOR = ir.VectorType(_DOUBLE, WIDTH)
_registered: set[FunctionType] = set()


def compile_kernel(function: Any, allocates: bool) -> Any:
    helpers = _reachable(function, set())
    for helper in helpers - _registered - {function}:
        if helper.__module__ != lanes.__name__:
            register_jitable(forceinline=True, error_model="numpy")(helper)
            _registered.add(helper)
    # Numba's cache watches only the kernel's own file, so the name carries a digest of the rest.
    files = {helper.__code__.co_filename for helper in helpers} - {function.__code__.co_filename} | {__file__}
    digest = zlib.crc32(b"".join(Path(file).read_bytes() for file in sorted(files)))
    function.__qualname__ = f"{function.__name__}_{digest:08x}"
    options: Any = {"nogil": True, "error_model": "numpy", "_nrt": allocates}
    kernel = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        kernel._cache = _PromptCache(function)  # type: ignore[no-untyped-call]
    return kernel


class _PromptCache(FunctionCache):
    """Numba loads all of its compiler before it looks in a cache. A hit needs only the runtime, which is quick."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)  # type: ignore[no-untyped-call]


def _reachable(function: FunctionType, found: set[FunctionType]) -> set[FunctionType]:
    found.add(function)
    if function.__module__ != lanes.__name__:
        for name in function.__code__.co_names:
            callee = function.__globals__.get(name)
            if isinstance(callee, FunctionType) and callee.__module__.startswith("kaiki") and callee not in found:
                _reachable(callee, found)
    return found


class _Register(types.Type):
    def __init__(self, name: str, element: ir.Type) -> None:
        self.machine_type = ir.VectorType(element, WIDTH)
        super().__init__(name)


@register_model(_Register)
class _RegisterModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Register) -> None:
        super().__init__(manager, kind, kind.machine_type)  # type: ignore[no-untyped-call]


_LANES, _MASK = _Register("lanes", _DOUBLE), _Register("mask", ir.IntType(1))


def _broadcast(builder: Any, value: Any) -> Any:
    single = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(_INT32, WIDTH), [0] * WIDTH))


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    suffix = f"v{WIDTH}f64" if kind == _VECTOR else "f64"
    declared = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, f"llvm.{name}.{suffix}"), values)


def _elementwise(function: Any, emit: Callable[..., Any], result: Any = None, scalars: bool = False) -> None:
    """Makes `function` one instruction on registers and, with `scalars`, on plain floats too."""

    def typer(*kinds: Any) -> Any:
        if any(isinstance(kind, _Register) for kind in kinds):
            return result or _LANES
        return types.float64 if scalars else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def operand(value: Any, kind: Any) -> Any:
            if isinstance(kind, _Register | types.Boolean):
                return value
            number = context.cast(builder, value, kind, types.float64)
            return number if signature.return_type == types.float64 else _broadcast(builder, number)

        return emit(builder, *map(operand, values, signature.args))

    arity = emit.__code__.co_argcount - 1
    typers = (lambda a: typer(a), lambda a, b: typer(a, b), lambda a, b, c: typer(a, b, c))
    type_callable(function)(lambda _: typers[arity - 1])
    if scalars:
        lower_builtin(function, *[types.Any] * arity)(lower)
    elif arity == 1:
        lower_builtin(function, _Register)(lower)
    else:
        for pair in ((_Register, _Register), (_Register, types.Number), (types.Number, _Register)):
            lower_builtin(function, *pair)(lower)


def _instruction(name: str, *leading: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(*leading, a, b)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _elementwise(getattr(operator, _name), _instruction(_code))
    _elementwise(getattr(operator, "i" + _name), _instruction(_code))
for _name, _code in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _elementwise(getattr(operator, _name), _instruction("fcmp_ordered", _code), _MASK)
_elementwise(operator.ne, _instruction("fcmp_unordered", "!="), _MASK)
_elementwise(operator.and_, _instruction("and_"), _MASK)
_elementwise(operator.or_, _instruction("or_"), _MASK)
_elementwise(operator.neg, lambda builder, a: builder.fneg(a))
_elementwise(abs, lambda builder, a: _call(builder, "fabs", a))
_elementwise(lanes.sqrt, lambda builder, a: _call(builder, "sqrt", a), scalars=True)
_elementwise(lanes.fma, lambda builder, a, b, c: _call(builder, "fma", a, b, c), scalars=True)
_elementwise(lanes.where, lambda builder, condition, a, b: builder.select(condition, a, b), scalars=True)


def _reduction(function: Any, combine: Callable[..., Any]) -> None:
    """Folds the lanes in a fixed order, so that every processor gives the same bits."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,) = values
        for half in (4, 2, 1):
            order = ir.Constant(ir.VectorType(_INT32, WIDTH), [lane ^ half for lane in range(WIDTH)])
            value = combine(builder, value, builder.shuffle_vector(value, value, order))
        return builder.extract_element(value, _INT32(0))

    type_callable(function)(lambda _: lambda a: types.float64)
    lower_builtin(function, _Register)(lower)
    lower_builtin(function, types.Float)(lambda context, builder, signature, values: values[0])


_reduction(lanes.total, _instruction("fadd"))
_reduction(lanes.least, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_reduction(lanes.greatest, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _primitive(function: Any, typer: Callable[..., Any]) -> Callable[[Any], Any]:
    """Registers the machine form of `function`. `typer` maps the arguments' types to the result's."""
    type_callable(function)(lambda _: typer)
    return lower_builtin(function, types.VarArg(types.Any))


def _pointer(context: Any, builder: Any, signature: Any, values: Any, indices: int, wide: bool) -> Any:
    """The address of `array[index...]`, without wrapping negative indices, which would stop vectorisation."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    place = [context.cast(builder, values[k], signature.args[k], types.intp) for k in range(1, indices + 1)]
    place += [context.get_constant(types.intp, 0)] * (kind.ndim - indices)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, place, wraparound=False)
    return builder.bitcast(pointer, _VECTOR.as_pointer()) if wide else pointer


def _write(context: Any, builder: Any, signature: Any, values: Any, indices: int, wide: bool) -> Any:
    value, kind = values[-1], signature.args[-1]
    if kind != _LANES:
        value = context.cast(builder, value, kind, types.float64)
        value = _broadcast(builder, value) if wide else value
    builder.store(value, _pointer(context, builder, signature, values, indices, wide), align=8)
    return context.get_dummy_value()


@_primitive(lanes.load, lambda array, start, count: _LANES)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_pointer(context, builder, signature, values, 1, True), align=8)


@_primitive(lanes.load_apart, lambda array, start, count: _LANES)
def _load_apart(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Single loads, which beat a gather instruction on most processors."""
    register = ir.Constant(_VECTOR, ir.Undefined)
    for lane in range(WIDTH):
        place = values[0], builder.add(values[1], values[1].type(lane))
        value = builder.load(_pointer(context, builder, signature, place, 1, False))
        register = builder.insert_element(register, value, _INT32(lane))
    return register


@_primitive(lanes.store, lambda array, start, count, value: types.none)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _write(context, builder, signature, values, 1, True)


@_primitive(lanes.get, lambda matrix, row, column: _LANES if matrix.ndim == 3 else types.float64)
def _get(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_pointer(context, builder, signature, values, 2, signature.args[0].ndim == 3), align=8)


@_primitive(lanes.put, lambda matrix, row, column, value: types.none)
def _put(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _write(context, builder, signature, values, 2, signature.args[0].ndim == 3)


@_primitive(lanes.spread, lambda value: _LANES)
def _spread(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _broadcast(builder, context.cast(builder, values[0], signature.args[0], types.float64))


@_primitive(lanes.step, lambda length: types.intp)
def _step(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_constant(types.intp, WIDTH)


@_primitive(lanes.has_many_registers, lambda: types.boolean)
def _has_many_registers(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_constant(types.boolean, binding.get_host_cpu_features().get("avx512f", False))


@_primitive(lanes.prefetch, lambda address: types.none)
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    declared = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    hint = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
    builder.call(hint, [builder.inttoptr(values[0], cgutils.voidptr_t), _INT32(0), _INT32(2), _INT32(1)])
    return context.get_dummy_value()


@_primitive(lanes.view, lambda address, length, stride, kind: types.Array(kind.instance_type, 1, "A"))
def _view(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address, length, stride = (context.cast(builder, *pair, types.intp) for pair in zip(values[:3], signature.args))
    array, kind = context.make_array(signature.return_type)(context, builder), signature.return_type.dtype
    data = builder.inttoptr(address, context.get_data_type(kind).as_pointer())
    size = context.get_constant(types.intp, kind.bitwidth // 8)
    context.populate_array(array, data=data, shape=[length], strides=[stride], itemsize=size, meminfo=None)
    return array._getvalue()


@overload(lanes.each, jit_options={"forceinline": True})
def _each(length):  # type: ignore[no-untyped-def]
    return lambda length: range(length)


@overload(lanes.span, jit_options={"forceinline": True})
def _span(start, stop):  # type: ignore[no-untyped-def]
    return lambda start, stop: range(start, stop)
