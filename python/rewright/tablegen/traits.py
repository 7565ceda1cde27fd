"""An op's traits and effects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from rewright.tablegen.records import Record, plain_cpp

_BASES = {
    "IsTerminator": "Terminator",
    "NoTerminator": "NoTerminator",
    "IsIsolatedFromAbove": "Isolated",
    "SymbolTable": "SymbolTable",
    "SymbolOpInterface": "Symbol",
    "HasOnlyGraphRegion": "Graph",
    "RegionKindInterface": "Graph",
    "IsCommutative": "Commutative",
}
_NEED_NO_CHECK = {
    *("AlwaysSpeculatableImplTrait", "RecursivelySpeculatableImplTrait", "ConditionallySpeculatable"),
    *("MemoryEffectOpInterface", "HasRecursiveMemoryEffects", "InferTypeOpAdaptor", "OpAsmOpInterface"),
    *("AttrSizedOperandSegments", "AttrSizedResultSegments", "SameVariadicOperandSize", "SingleBlock"),
    *("SameOperandsAndResultType", "SameTypeOperands", "IsIdempotent", "IsInvolution", "MemRefsNormalizable"),
    *("Scalarizable", "Vectorizable", "Tensorizable", "ReturnLike", "ConstantLike", "AutomaticAllocationScope"),
}
"""They are read elsewhere, or only allow what rewright then does not do."""
_DERIVED = {"$_self": "", "$_self.getElementType()": ".element", "getElementTypeOrSelf($_self)": ".element"}


def _flattened(traits: Sequence[Record]) -> Iterator[Record]:
    for trait in traits:
        yield from _flattened(trait["traits"]) if trait.is_a("TraitList") else [trait]


def _cpp_name(trait: Record) -> str:
    return re.sub(r"::(Trait|Impl)$", "", trait.text("trait"))


class Traits:
    def __init__(self, op: Record, op_names: Mapping[str, str]) -> None:
        """`op_names` has the ops of the dialect by their C++ class."""
        self.records = list(_flattened(op["traits"]))
        self.names = {_cpp_name(trait) for trait in self.records}
        self.bases = list(dict.fromkeys(base for name, base in _BASES.items() if name in self.names))
        self.parents: list[str] = []
        self.terminator = ""
        self.same_types: list[list[str]] = []
        self.element_types: dict[str, str] = {}
        """For a field, the one whose element type it has."""
        self.unchecked: list[str] = []
        namespace = plain_cpp(op.text("cppNamespace"))

        def op_name(cpp: str) -> str:
            scope, _, name = plain_cpp(cpp).rpartition("::")
            return op_names.get(name, "") if namespace.endswith(scope) else ""

        for trait in self.records:
            name, _, arguments = _cpp_name(trait).removesuffix(">").partition("<")
            ops = [op_name(argument) for argument in arguments.split(",")]
            if name == "HasParent" and all(ops):
                self.parents = ops
            elif name == "SingleBlockImplicitTerminator" and all(ops):
                self.terminator = ops[0]
            elif trait.is_a("AllTypesMatch"):
                self.same_types.append(trait["values"])
            elif trait.is_a("TypesMatchWith") and (part := _derived(trait)) is not None:
                if part:
                    self.element_types[trait["rhs"]] = trait["lhs"]
                else:
                    self.same_types.append([trait["lhs"], trait["rhs"]])
            elif name in _BASES or name in _NEED_NO_CHECK or name in ("Elementwise", "InferTypeOpInterface"):
                continue
            elif not trait.is_a("OpInterfaceTrait") or trait.text("verify"):
                self.unchecked.append(_cpp_name(trait) or trait.text("summary") or trait.label)

    def effects(self, on_operands: Sequence[Record], on_results: Sequence[Record], results: int) -> list[str] | None:
        """The traits for its declared effects, or None if it declares none or computes them in C++."""
        stated = [trait for trait in self.records if _cpp_name(trait) == "MemoryEffectOpInterface"]
        if not all(trait.is_a("SideEffectsTraitBase") for trait in stated):
            return None
        is_recursive = "HasRecursiveMemoryEffects" in self.names
        if not (stated or on_operands or on_results or is_recursive):
            return None
        found = set()
        others = [*(effect for trait in stated for effect in trait["effects"]), *on_operands]
        for effect in [*others, *on_results]:
            kind = plain_cpp(effect.text("effect")).removeprefix("MemoryEffects::")
            if kind not in ("Read", "Write", "Free", "Allocate"):
                return None
            is_fresh = kind == "Allocate" and effect not in others and results == 1
            found.add("Reads" if kind == "Read" else "Allocates" if is_fresh else "Writes")
        if not found and not self.names & {"AlwaysSpeculatableImplTrait", "RecursivelySpeculatableImplTrait"}:
            found.add("Reads")  # It may trap, so it must not run where it did not before.
        bases = sorted(found | ({"RecursiveEffects"} if is_recursive else set())) or ["Pure"]
        return bases + ["Speculatable"] * (not found and "AlwaysSpeculatableImplTrait" in self.names)


def _derived(trait: Record) -> str | None:
    is_equality = "std::equal_to<>()(" in trait["predicate"].text("predExpr")
    is_known = is_equality and "ComplexType" not in trait["transformer"]
    return _DERIVED.get(plain_cpp(trait["transformer"])) if is_known else None
