"""Writes the class of one op."""

from __future__ import annotations

from collections.abc import Mapping

from rewright.define.mistakes import HOOKS
from rewright.ir import Op
from rewright.tablegen.attributes import attribute_field
from rewright.tablegen.definitions import Definitions
from rewright.tablegen.fields import Field, assign_types
from rewright.tablegen.formats import Format, Unspellable
from rewright.tablegen.records import Record
from rewright.tablegen.source import assignment, camel_case, comment, docstring, quoted, snake_case, strings
from rewright.tablegen.traits import Traits


def op_name(record: Record) -> str:
    return f"{record['opDialect']['name']}.{record['opName']}"


class OpWriter:
    def __init__(self, record: Record, definitions: Definitions, op_names: Mapping[str, str]) -> None:
        self.record, self.definitions, self.source = record, definitions, definitions.source
        self.traits = Traits(record, op_names)
        self.taken = {*dir(Op), *HOOKS, "verify", "meaning"}
        self.unchecked = [f"the trait {name}" for name in self.traits.unchecked]
        self.gaps: list[str] = []
        self.has_nested_lists = False
        self.fields = [
            self._field(role, constraint, name or "")
            for role, part in (("operand", "arguments"), ("result", "results"), ("region", "regions"))
            for constraint, name in record[part]
        ] + [self._field("successor", constraint, name or "") for constraint, name in record["successors"]]

    def _field(self, role: str, constraint: Record, mlir_name: str) -> Field:
        effects = []
        if constraint.is_a("OpVariable"):
            effects = [decorator for decorator in constraint["decorators"] if decorator.is_a("SideEffect")]
            constraint = constraint["constraint"]
        is_variadic = constraint.is_a("Variadic", "VariadicRegion", "VariadicSuccessor")
        arity = "variadic" if is_variadic else "optional" if constraint.is_a("Optional") else ""
        if constraint.is_a("VariadicOfVariadic") or constraint["minSize"]:
            self.unchecked.append(f"the number of {mlir_name}")
        wanted = mlir_name or role
        if role == "result" == wanted and not arity and len(self.record["results"]) == 1:
            name = "result"
        else:
            name = self.source.member_name(wanted, self.taken)
        if constraint.is_a("Attr", "Property"):
            attribute = attribute_field(constraint, self.definitions)
            self.unchecked += [] if attribute.is_exact else [f"the value of {mlir_name}"]
            self.gaps += [f"the default of {mlir_name}"] if attribute.lacks_default else []
            return Field("attribute", mlir_name, name, constraint, effects=effects, attribute=attribute)
        if constraint.is_a("VariadicOfVariadic"):
            self.has_nested_lists = True
        inner = (constraint["baseType"] if arity else None) or constraint
        return Field(role, mlir_name, name, inner, arity, effects)

    def _of(self, role: str) -> list[Field]:
        return [field for field in self.fields if field.role == role]

    def write(self) -> None:
        record, traits = self.record, self.traits
        self.unchecked += assign_types(snake_case(record["opName"]), self.fields, traits, self.definitions)
        body = [f"{field.name} = {self._code(field)}" for field in self.fields]
        if traits.parents:
            body.append(f"parents = {strings(traits.parents)}")
        if "SameVariadicOperandSize" in traits.names:
            body.append("equal_segments = True")
        body += self._syntax()
        is_inferred = "InferTypeOpInterface" in traits.names
        if is_inferred and not all(field.is_fixed or len(field.sources) > 1 for field in self._of("result")):
            self.unchecked.append("the inferred result types")
        if "Elementwise" in traits.names and any(not field.is_fixed for field in self.fields if field.is_value):
            self.unchecked += [] if "SameOperandsAndResultType" in traits.names else ["the trait Elementwise"]
        if record["hasVerifier"] or record["hasRegionVerifier"]:
            self.gaps.append("its C++ verifier")
        if self.unchecked:
            self.gaps.append(f"checks of {', '.join(dict.fromkeys(self.unchecked))}")
        bases, remarks = self._bases()
        if record["hasFolder"] or record["hasCanonicalizer"] or record["hasCanonicalizeMethod"]:
            self.gaps.append("its C++ folds")
        name = self.source.global_name(camel_case(record["opName"]))
        head = [
            *docstring(record.text("summary")),
            *self.source.leave_out(record, op_name(record), self.gaps),
            *remarks,
        ]
        self.source.add(f"class {name}({', '.join(bases) or 'Op'}, name={quoted(op_name(record))}):", head + body)

    def _bases(self) -> tuple[list[str], list[str]]:
        """Its traits, and a comment on those that it does not get."""
        bases, results = self.traits.bases, self._of("result")
        operands = self._of("operand")
        if len(operands) < 2 or any(field.arity for field in operands):
            bases = [base for base in bases if base != "Commutative"]
        effects = self.traits.effects(
            [effect for field in self.fields if field.role != "result" for effect in field.effects],
            [effect for field in results for effect in field.effects],
            len(results),
        )
        if effects is None:
            self.gaps += ["its C++ effects"] if "MemoryEffectOpInterface" in self.traits.names else []
            return bases, []
        # Removing or merging an op that MLIR would refuse would hide the fault.
        if self.unchecked or self.record["hasVerifier"] or self.record["hasRegionVerifier"]:
            self.gaps.append("its effects")
            return bases, comment(f"Once `verify` checks the rest, add to the bases: {', '.join(effects)}.")
        return effects + bases, []

    def _code(self, field: Field) -> str:
        if attribute := field.attribute:
            attribute.arguments += [f"type={field.type}"] if field.type else []
            attribute.arguments += [f"name={quoted(field.mlir_name)}"] if field.name != field.mlir_name else []
            return attribute.code()
        code = self._region(field) if field.role == "region" else f"{field.role.title()}({field.type})"
        return f"{field.arity}({code})" if field.arity else code

    def _region(self, field: Field) -> str:
        constraint = field.constraint["region"] or field.constraint
        if constraint.is_a("SizedRegion") and constraint["blocks"] == 1:
            blocks = "one"
        else:
            blocks = "at most one" if "SingleBlock" in self.traits.names else "any"
            self.unchecked += [] if constraint.name == "AnyRegion" else [f"the blocks of {field.mlir_name}"]
        ending = f", {quoted(self.traits.terminator)}, implicit=True" if self.traits.terminator else ""
        return f"Body({quoted(blocks)}{ending})"

    def _syntax(self) -> list[str]:
        text = self.record["assemblyFormat"]
        try:
            if not text:
                if self.record["hasCustomAssemblyFormat"]:
                    raise Unspellable("it is C++")
                return []
            if self.has_nested_lists:
                raise Unspellable("it has lists of lists")
            if "AttrSizedOperandSegments" in self.traits.names and sum(bool(f.arity) for f in self._of("operand")) < 2:
                raise Unspellable("it keeps the size of a single list")
            format = Format(text, self.fields, self.definitions)
        except Unspellable as reason:
            self.gaps.append(f"its custom form ({reason})")
            return []
        self.gaps += format.gaps
        lines = assignment("syntax", format.syntax)
        if directives := list(dict.fromkeys(format.directives)):
            lines.append(f"directives = ({', '.join(directives)}{',' * (len(directives) == 1)})")
        if format.needed:
            test = " and ".join(f"self.{field.name} is not None" for field in format.needed)
            lines += ["", "def has_custom_form(self) -> bool:", f"    return {test}"]
        return lines
