"""Splits a ciphertext program into its kernel and the functions that pack and unpack."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Sequence

from rewright.analyses import secret_values
from rewright.define import Terminator
from rewright.dialects import arith, func, tensor
from rewright.dialects.tensor_ext import Rotate
from rewright.ir import (
    Block,
    Op,
    Type,
    Value,
    after,
    at_end,
    attribute,
    before,
    from_numpy,
    function_type,
    index,
    number,
    symbol_ref,
    tensor_type,
    unit,
)
from rewright.passes._uses import captured, names_in, names_in_program, used_by
from rewright.passes.encrypted._heir import is_guard
from rewright.passes.encrypted.measuring import measure
from rewright.passes.encrypted.stages import Stages, erase_with_inputs, secret_blocks
from rewright.rewrite import Scope, define_pass, run_staged

_SUFFIXES = ("pack", "pack_plain", "kernel", "unpack")


@define_pass("outline-packing", measure=measure)
def outline_packing(scope: Scope, *, kernel_only: bool = False) -> None:
    """Moves the work on ciphertexts of each public function `@f` into `@f_kernel`, on packed 1-D tensors.

    `@f` keeps its signature, and calls `@f_pack` for its secret arguments, `@f_pack_plain` for the others, the kernel,
    and `@f_unpack`. With `kernel-only`, the kernel takes the place of all these, ready for HEIR.
    """
    functions, roots = scope.walk(func.Func), set(scope.roots)
    mentions = Counter(run_staged(names_in_program, functions[0]) if kernel_only and functions else ())
    for function in functions:
        if function.is_public and function not in roots:
            made = _outline(function)
            if kernel_only and made and not mentions[function.sym_name]:
                mentions.subtract(names_in(function))
                made.pop(f"{function.sym_name}_kernel").sym_visibility = None
                for op in (function, *made.values()):
                    op.erase()
        elif function.is_public:
            function.remark("not outlined: the pass adds functions, so it must run on the module")


def _outline(function: func.Func) -> dict[str, func.Func]:
    """The functions that it has made, by name."""
    secrets = secret_values(function)
    staged = {block: Stages(block, secrets) for block in secret_blocks(function)}
    busy = [block for block, stages in staged.items() if stages.kernel or stages.packing or stages.unpacking]
    names = [f"{function.sym_name}_{suffix}" for suffix in _SUFFIXES]
    if taken := [name for name in names if function.lookup(name) is not None]:
        function.remark(f"not outlined: there is a @{taken[0]} already")
    elif strays := [op for stages in staged.values() for op in stages.strays]:
        strays[0].remark(
            f"@{function.sym_name} is not outlined: '{strays[0].name}' on a secret is no operation on ciphertexts; "
            "minimize-rotations replaces it, or says why it cannot"
        )
    elif len(busy) > 1 or len(function.body.blocks) > 1 or (busy and not _ends_at_terminator(staged[busy[0]])):
        function.remark("not outlined: its work on secrets must lie in one block, or in one 'secret.generic'")
    elif busy:
        return _Outliner(function, busy[0], staged[busy[0]], secrets).split(names)
    return {}


def _ends_at_terminator(stages: Stages) -> bool:
    ops = {*stages.packing, *stages.kernel, *stages.unpacking}
    users = (user for op in ops for value in op.results for user in value.users)
    return all(user in ops or (isinstance(user, Terminator) and user.block == next(iter(ops)).block) for user in users)


def _packed(type: Type, length: int = 1) -> Type:
    return type if type.is_tensor else tensor_type([length], type)


class _Outliner:
    """Copies each stage into a function. A scalar travels as a tensor with it in every slot."""

    def __init__(self, function: func.Func, block: Block, stages: Stages, secrets: Container[Value]) -> None:
        self.function, self.block, self.stages, self.secrets = function, block, stages, secrets
        self.made: dict[str, func.Func] = {}
        self._last: Op = function

    def split(self, names: Sequence[str]) -> dict[str, func.Func]:
        stages, end = self.stages, self.block.terminator
        kernel = set(stages.kernel)
        # What is only packed and unpacked passes through the kernel too.
        results = [value for value in dict.fromkeys(end.operands) if value in self.secrets and value.op is not None]
        handed = [*(value for op in stages.unpacking for value in op.operands), *results]
        cut = {op.result for op in stages.unpacking}
        outputs = list(dict.fromkeys(value for value in handed if value in self.secrets and value not in cut))
        ports = [(value, _packed(value.type, _length(op))) for op in stages.kernel for value in op.operands]
        ports += [(value, _packed(value.type)) for value in outputs]
        ports = [port for port in dict.fromkeys(ports) if port[0].op not in kernel and not _is_copied(port[0])]
        hidden, plain = ([port for port in ports if (port[0] in self.secrets) == side] for side in (True, False))
        with before(end):
            packed = [*self._pack(names[0], hidden), *self._pack(names[1], plain)]
            marks = [attribute({"secret.secret": unit})] * len(hidden) + [attribute({})] * len(plain)
            computed = self._call(names[2], packed, lambda given: self._kernel([*hidden, *plain], given, outputs))
            self.made[names[2]].arg_attrs = marks
            unpacked = self._unpack(names[3], dict(zip(outputs, computed)), results)
        replacements = dict(zip(results, unpacked))
        for position, value in enumerate(end.operands):
            end.set_operand(position, replacements.get(value, value))
        old = {*stages.packing, *kernel, *stages.unpacking}
        erase_with_inputs(op for op in self.block.ops if op in old)
        return self.made

    def _call(self, name: str, operands: Sequence[Value], body: Callable[..., list[Value]]) -> Sequence[Value]:
        """Defines a function, whose body is built from its arguments, and calls it."""
        types = [value.type for value in operands]
        with after(self._last):
            self._last = self.made[name] = callee = func.Func(name, function_type(types, []), "private")
        entry = callee.body.add_block(types)
        with at_end(entry):
            results = body(entry.arguments)
            func.Return(results)
        callee.function_type = function_type(types, [value.type for value in results])
        return func.Call(symbol_ref(name), operands, type=callee.function_type.results).results

    def _slice(self, values: Sequence[Value], known: Container[Value] = ()) -> tuple[list[Op], list[Value]]:
        """The pure ops that compute some values, in order, and the values that those start from."""
        ops: set[Op] = set()
        sources: dict[Value, None] = {}
        stack = list(reversed(values))
        while stack:
            value = stack.pop()
            op = value.op
            if value in known or op is None or not op.is_pure or not (op.block == self.block or not used_by(op)):
                sources[value] = None
            elif op not in ops:
                ops.add(op)
                stack += reversed(captured(op))
        inside = [op for op in self.block.ops if op in ops]
        return [*(op for op in self.function.walk() if op in ops and op.block != self.block), *inside], list(sources)

    def _pack(self, name: str, ports: Sequence[tuple[Value, Type]]) -> Sequence[Value]:
        ops, sources = self._slice([value for value, _ in ports])
        sources.sort(key=lambda value: (value.op is not None, value.index))

        def body(arguments: Sequence[Value]) -> list[Value]:
            copies = _copied(ops, dict(zip(sources, arguments)))
            return [_spread(copies[value], type) for value, type in ports]

        return self._call(name, sources, body) if ports else ()

    def _kernel(
        self, ports: Sequence[tuple[Value, Type]], arguments: Sequence[Value], outputs: Sequence[Value]
    ) -> list[Value]:
        copies = dict(zip(ports, arguments))

        def copy(value: Value, type: Type) -> Value:
            if (value, type) not in copies:
                copies[value, type] = _constant(value, type)
            return copies[value, type]

        for op in self.stages.kernel:
            types = [_packed(value.type, _length(op)) for value in op.operands]
            if isinstance(op, Rotate):
                types[1] = op.shift.type
            new = op.rebuild(list(map(copy, op.operands, types)), [_packed(value.type) for value in op.results])
            copies.update(((old, value.type), value) for old, value in zip(op.results, new.results))
        return [copies[value, _packed(value.type)] for value in outputs]

    def _unpack(self, name: str, computed: dict[Value, Value], results: Sequence[Value]) -> Sequence[Value]:
        ops, sources = self._slice(results, computed)
        sources = [*computed, *(value for value in sources if value not in computed)]

        def body(arguments: Sequence[Value]) -> list[Value]:
            copies = dict(zip(sources, arguments))
            for value in computed:
                if not value.type.is_tensor:
                    copies[value] = tensor.Extract(copies[value], [arith.constant(0, index)]).result
            _copied(ops, copies)
            return [copies[value] for value in results]

        return self._call(name, [computed.get(value, value) for value in sources], body)


def _length(op: Op) -> int:
    return op.results[0].type.count or 1


def _copied(ops: Sequence[Op], copies: dict[Value, Value]) -> dict[Value, Value]:
    for op in ops:
        if is_guard(op):
            copies[op.result] = copies[op.operands[0]]
        else:
            op.clone(copies)
    return copies


def _spread(value: Value, type: Type) -> Value:
    return value if value.type == type else tensor.Splat(value, [], type=type).result


def _is_copied(value: Value) -> bool:
    """Whether it is a constant that the kernel holds itself."""
    return isinstance(value.op, arith.Constant) and (value.type.is_tensor or value.type.width <= 64)


def _constant(value: Value, type: Type) -> Value:
    """A copy of a constant, with its elements in its own text."""
    literal = value.literal
    assert literal is not None and value.op is not None
    if type != value.type:
        literal = number(literal.splat, type)
    elif literal.kind == "dense_resource" and literal.elements is not None:
        literal = from_numpy(literal.to_numpy(), type)
    else:
        return value.op.clone().result
    return arith.Constant(literal).result
