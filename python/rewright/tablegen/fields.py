"""An op's operands, results and attributes, and the types that they share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rewright.tablegen.attributes import AttributeField
from rewright.tablegen.definitions import Definitions
from rewright.tablegen.records import Record
from rewright.tablegen.traits import Traits
from rewright.tablegen.types import all_of, condition, fixed_type


@dataclass(eq=False)
class Field:
    role: str
    mlir_name: str
    name: str
    constraint: Record
    arity: str = ""
    """`optional`, `variadic`, or empty for exactly one."""
    effects: Sequence[Record] = ()
    attribute: AttributeField | None = None
    type: str = ""
    """The code of its type's constraint."""
    is_fixed: bool = False
    sources: Sequence[Field] = ()
    """The fields from whose type its own follows."""

    @property
    def is_value(self) -> bool:
        return self.role in ("operand", "result")


def assign_types(op: str, fields: Sequence[Field], traits: Traits, definitions: Definitions) -> list[str]:
    """Gives each value its constraint, and returns what is left unchecked."""
    named = {field.mlir_name: field for field in fields}
    values = [field for field in fields if field.is_value]
    groups = {field: [field] for field in values}
    unchecked = []
    equal = [[named[name] for name in names if name in named] for names in traits.same_types]
    if "SameOperandsAndResultType" in traits.names:
        equal.append(values)
    if "SameTypeOperands" in traits.names:
        equal.append([field for field in values if field.role == "operand"])
    for members in equal:
        if not all(field.is_value or (field.attribute and field.attribute.kind == "Attr") for field in members):
            unchecked.append(f"the equal types of {', '.join(field.mlir_name for field in members)}")
            members = [field for field in members if field.is_value]
        joined = {other for field in members for other in groups.get(field, [field])}
        groups |= dict.fromkeys(joined, [field for field in fields if field in joined])  # noqa: RUF024

    elements = {}
    for name, whole in traits.element_types.items():
        is_known = named.get(name) in groups and named.get(whole) in groups
        if is_known and len(groups[named[name]]) == 1 and whole not in traits.element_types:
            elements[named[name]] = named[whole]
        else:
            unchecked.append(f"the type of {name}")

    source = definitions.source
    for field in fields:
        if (group := groups.get(field, [None]))[0] is not field or field in elements:
            continue
        typed = [member for member in groups[field] if member.is_value]
        fixed = next(filter(None, (fixed_type(member.constraint, definitions) for member in typed)), None)
        code = fixed or ""
        if not fixed:
            conditions = [condition(member.constraint["predicate"], definitions) for member in typed]
            unchecked += [f"the type of {m.mlir_name or m.name}" for m, c in zip(typed, conditions) if not c.is_exact]
            if (test := all_of(conditions).code) != "True":
                code = source.predicate(typed[0].constraint.text("summary") or "allowed type", "type: Type", test)
        if any(whole in group for whole in elements.values()) or (len(group) > 1 and not fixed):
            allowed = source.predicate(f"is {fixed}", "type: Type", f"type == {fixed}") if fixed else code
            code, fixed = source.global_name(f"{op}_{field.name}".upper()), None
            source.add(f"{code} = TypeVariable({allowed})")
        for member in groups[field]:
            member.type, member.is_fixed, member.sources = code, bool(fixed), groups[field]
    for field, of in elements.items():
        field.type, field.sources = f"{of.type}.element", groups[of]
        if condition(field.constraint["predicate"], definitions) != ("True", True):
            unchecked.append(f"the type of {field.mlir_name}")
    return unchecked
