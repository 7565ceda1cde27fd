"""What `--stats` shows of a module's integers."""

from __future__ import annotations

from rewright.dialects import arith, linalg, memref, tensor, vector
from rewright.ir import Op, Type
from rewright.passes.narrowing._trips import runs_inside
from rewright.passes.narrowing._widths import IntegerCast, is_integer_like, lanes
from rewright.rewrite import run_staged

_VectorStore = vector.TransferWrite | vector.Store | vector.MaskedStore | vector.CompressStore | vector.Scatter
NewStorage = memref.Alloc | memref.Alloca | tensor.Pad | tensor.Concat | tensor.Generate | tensor.Splat


def working_type(op: Op) -> Type | None:
    """The type at which an op of `arith`, `math` or `vector` works on integers. Casts and constants do not."""
    if isinstance(op, _VectorStore):
        type = op.value_to_store.type
    elif not op.results or isinstance(op, IntegerCast | arith.Constant):
        return None
    else:
        type = op.operands[0].type if isinstance(op, arith.CmpI | vector.Reduction) else op.results[0].type
    return type if is_integer_like(type) and op.name.startswith(("arith.", "math.", "vector.")) else None


def _stored_copies(op: Op) -> int:
    """How many tensors or buffers of its type an op stands for. Each use of a blank tensor is written on its own."""
    if isinstance(op, tensor.Empty | linalg.Fill) and op.results:
        return max(len(op.result.users) - int(isinstance(op, linalg.Fill)), 0)
    return int(isinstance(op, NewStorage) or (isinstance(op, arith.Constant) and op.result.splat is None))


def _count(module: Op) -> tuple[int, int, int]:
    bits = casts = memory = 0
    ops = module.walk()
    runs = runs_inside(ops)
    for op in ops:
        if isinstance(op, IntegerCast):
            casts += runs.get(op.parent, 1)
        elif (type := working_type(op)) is not None:
            bits += runs.get(op.parent, 1) * lanes(type) * type.width
        elif (copies := _stored_copies(op)) and op.type.element.is_signless:
            memory += copies * lanes(op.type) * op.type.width
    return bits, casts, memory


def bit_work(module: Op) -> dict[str, int]:
    """What the integers of a module cost. An op counts once for each time that it runs."""
    bits, casts, memory = run_staged(_count, module)
    return {"lanes x bits": bits, "casts": casts, "memory bits": memory}
