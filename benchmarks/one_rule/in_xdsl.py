"""Times the same rule in xDSL, whose driver also removes the dead ops: `python in_xdsl.py FILE RUNS`."""

import sys
from pathlib import Path

from timing import report
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser
from xdsl.pattern_rewriter import (
    GreedyRewritePatternApplier,
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
    op_type_rewrite_pattern,
)


class SubtractFromSum(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.SubiOp, rewriter: PatternRewriter) -> None:
        b, inner = op.rhs.owner, op.lhs.owner
        if not isinstance(b, arith.ConstantOp) or not isinstance(inner, arith.AddiOp):
            return
        if isinstance(a := inner.rhs.owner, arith.ConstantOp):
            difference = arith.ConstantOp(builtin.IntegerAttr(a.value.value.data - b.value.value.data, op.result.type))
            rewriter.replace(op, [difference, arith.AddiOp(inner.lhs, difference)])


file, runs = sys.argv[1:]
context = Context()
for dialect in (builtin.Builtin, func.Func, arith.Arith):
    context.load_dialect(dialect)

report(
    read=lambda: Parser(context, Path(file).read_text()).parse_module(),
    rewrite=PatternRewriteWalker(GreedyRewritePatternApplier([SubtractFromSum()], dce_enabled=True)).rewrite_module,
    count_subtractions=lambda module: sum(isinstance(op, arith.SubiOp) for op in module.walk()),
    runs=int(runs),
)
