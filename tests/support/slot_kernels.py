"""Random kernels on the slots of tensors, each with the number of rotations that an expert would need."""

import math
from typing import NamedTuple

OPERATORS = ("addi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui")


class Kernel(NamedTuple):
    text: str
    target: int | None


def steps(count):
    return (count - 1).bit_length()


class Writer:
    """Writes a function of two tensors, %x and %y, and a scalar, %s."""

    def __init__(self, rng, length, element="i16"):
        self.rng, self.length, self.element = rng, length, element
        self.tensor, self.lines = f"tensor<{length}x{element}>", []

    def let(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, value, type="index"):
        return self.let(f"arith.constant {f'dense<{value}>' if type == self.tensor else value} : {type}")

    def op(self, name, a, b, type):
        if name == "shrui":
            b = self.op("andi", b, self.constant(7, type), type)
        return self.let(f"arith.{name} {a}, {b} : {type}")

    def rotate(self, value, shift):
        if shift == 0:
            return value
        return self.let(f"tensor_ext.rotate {value}, {self.constant(shift)} : {self.tensor}, index")

    def extract(self, value, slot):
        slot = self.constant(slot % self.length) if isinstance(slot, int) else slot
        return self.let(f"tensor.extract {value}[{slot}] : {self.tensor}")

    def insert(self, scalar, dest, slot):
        return self.let(f"tensor.insert {scalar} into {dest}[{slot}] : {self.tensor}")

    def slot(self, counter, stride, offset):
        """(counter * stride + offset) mod length, in one of its spellings."""
        if self.rng.random() < 0.3:
            return self.let(f"affine.apply affine_map<(i) -> ((i * {stride} + {offset}) mod {self.length})>({counter})")
        scaled = self.op("muli", counter, self.constant(stride % self.length), "index")
        moved = self.op("addi", scaled, self.constant(offset % self.length), "index")
        return self.op(self.rng.choice(["remui", "remsi"]), moved, self.constant(self.length), "index")

    def loop(self, first, limit, step, initial, type, body):
        dialect = self.rng.choice(["affine", "scf"])
        if dialect == "scf":
            first, limit, step = map(self.constant, (first, limit, step))
        counter, carried = f"%i{len(self.lines)}", f"%a{len(self.lines)}"
        head = f"{counter} = {first} to {limit} step {step} iter_args({carried} = {initial}) -> ({type})"
        result = self.let(f"{dialect}.for {head} {{")
        self.lines.append(f"{dialect}.yield {body(counter, carried)} : {type} }}")
        return result

    def tree(self, name, values, type):
        """All the values, combined in any order."""
        values = list(values)
        while len(values) > 1:
            at = self.rng.randrange(len(values) - 1)
            values[at : at + 2] = [self.op(name, *self.rng.sample(values[at : at + 2], 2), type)]
        return values[0]

    def finish(self, target, *results):
        names, types = (", ".join(column) for column in zip(*results))
        head = f"func.func @main(%x: {self.tensor}, %y: {self.tensor}, %s: {self.element}) -> ({types}) {{"
        return Kernel("\n".join([head, *self.lines, f"return {names} : {types}", "}"]), target)


def _window(w):
    stride = w.rng.choice([1, 1, 2, 3, w.rng.randrange(1, w.length)]) % w.length or 1
    period = w.length // math.gcd(stride, w.length)
    return w.rng.choice([0, w.rng.randrange(w.length)]), stride, w.rng.choice([period, w.rng.randint(2, period)])


def reduction(w):
    """A window of slots, or of a slotwise function, folded into a scalar."""
    (first, stride, count), name, e = _window(w), w.rng.choice(OPERATORS), w.element
    inner = w.rng.choice([None, None, "muli", "subi", "xori"])
    initial = w.rng.choice(["%s", w.constant(w.rng.randint(-9, 9), e)])

    def term(slot):
        return w.op(inner, w.extract("%x", slot), w.extract("%y", slot), e) if inner else w.extract("%x", slot)

    form = w.rng.choice(["straight", "wrapping", "plain"])
    if form == "straight":
        result = w.tree(name, [initial, *(term(first + step * stride) for step in range(count))], e)
    elif form == "plain" and first + (count - 1) * stride < w.length:
        result = w.loop(first, first + count * stride, stride, initial, e, lambda i, a: w.op(name, a, term(i), e))
    else:
        result = w.loop(0, count, 1, initial, e, lambda i, a: w.op(name, term(w.slot(i, stride, first)), a, e))
    return w.finish(steps(count), (result, e))


def sliding(w):
    """Every slot gets a window that starts at it, or is centred on it."""
    (_, stride, count), name, t, e = _window(w), w.rng.choice(OPERATORS), w.tensor, w.element
    first = w.rng.choice([0, -(count // 2) * stride])

    def window(i, dest):
        def add(j, total):
            at = w.op("remui", w.op("addi", i, w.slot(j, stride, first), "index"), w.constant(w.length), "index")
            return w.op(name, total, w.extract("%x", at), e)

        return w.insert(w.loop(0, count, 1, "%s", e, add), dest, i)

    if w.rng.random() < 0.3 and count * w.length < 300:
        return w.finish(steps(count), (w.loop(0, w.length, 1, "%y", t, window), t))
    return w.finish(steps(count), (w.tree(name, [w.rotate("%x", first + k * stride) for k in range(count)], t), t))


def stencil(w):
    """A box, separable or general stencil on a flat cyclic image."""
    rng, t = w.rng, w.tensor
    width = rng.randint(1, max(1, math.isqrt(w.length)))
    rows, columns = rng.randint(1, min(5, width)), rng.randint(1, min(5, width))
    kind = rng.choice(["box", "separable", "general"])
    across, down = ([1 if kind == "box" else rng.choice([-3, -1, 1, 2, 5]) for _ in range(5)] for _ in range(2))
    taps = {
        (r - rows // 2) * width + c - columns // 2: rng.randint(1, 60) if kind == "general" else down[r] * across[c]
        for r in range(rows)
        for c in range(columns)
    }

    def weighted(read, type):
        return w.tree("addi", [w.op("muli", read(k), w.constant(f, type), type) for k, f in taps.items()], type)

    def pixel(i, dest):
        return w.insert(weighted(lambda k: w.extract("%x", w.slot(i, 1, k)), w.element), dest, i)

    is_loop = rng.random() < 0.4 and len(taps) * w.length < 400
    result = w.loop(0, w.length, 1, "%y", t, pixel) if is_loop else weighted(lambda k: w.rotate("%x", k), t)
    return w.finish(steps(rows) + steps(columns) if kind == "box" else rows + columns - 2, (result, t))


def diagonals(w):
    """A banded constant matrix times a vector."""
    count, t = w.rng.randint(2, min(w.length, 40)), w.tensor
    weights = [w.constant([w.rng.randint(0, 9) for _ in range(w.length)], t) for _ in range(count)]
    result = w.tree("addi", [w.op("muli", w.rotate("%x", k), weight, t) for k, weight in enumerate(weights)], t)
    return w.finish(min(baby + -(-count // baby) - 2 for baby in range(1, count + 1)), (result, t))


def weighted_slots(w):
    """Any slots with any weights."""
    slots, e = w.rng.sample(range(w.length), w.rng.randint(2, w.length)), w.element
    terms = [w.op("muli", w.extract("%x", slot), w.constant(w.rng.randint(-3, 3), e), e) for slot in slots]
    # To read a few slots one by one costs no more than a window over them.
    target = steps(w.length) if len(slots) > steps(w.length) + 1 else None
    return w.finish(target, (w.tree("addi", terms, e), e))


def tangle(w):
    """Any ops on any earlier values, with several results."""
    rng, t, e = w.rng, w.tensor, w.element
    pools = {t: ["%x", "%y", w.constant([rng.randint(0, 3) for _ in range(w.length)], t)], e: ["%s"]}
    names = ["addi", "addi", "subi", rng.choice(OPERATORS), rng.choice([*OPERATORS, "shrui"])]

    def some(type):
        return rng.choice(pools[type][-rng.choice([2, 4, 100]) :])

    def trip(type, i, carried):
        slot = w.slot(i, rng.choice([0, 1, 1, 1, 2, -1]), rng.randint(-2, 2))
        if type == t and rng.random() < 0.3:
            moved = w.let(f"tensor_ext.rotate {rng.choice([carried, some(t)])}, {slot} : {t}, index")
            return w.op(rng.choice(names), carried, moved, t)
        value = w.extract(carried if type == t and rng.random() < 0.3 else some(t), slot)
        value = w.op(rng.choice(names), value, rng.choice([some(e), w.extract(some(t), w.slot(i, 1, 0))]), e)
        return w.insert(value, carried, w.slot(i, 1, 1)) if type == t else w.op(rng.choice(names), carried, value, e)

    for _ in range(rng.randint(3, 25)):
        type, choice = rng.choice([t, t, e]), rng.random()
        if choice < 0.3:
            shift = rng.randint(-4, 4)
            value = w.rotate(some(t), shift) if type == t else w.extract(some(t), shift)
        elif choice < 0.36:
            type, value = t, w.insert(some(e), some(t), w.constant(rng.randrange(w.length)))
        elif choice < 0.44:
            trips = rng.choice([w.length, rng.randint(0, 9)])
            value = w.loop(0, trips, 1, some(type), type, lambda i, a, type=type: trip(type, i, a))
        else:
            other = w.constant(rng.randint(-2, 3), type) if choice < 0.55 else some(type)
            value = w.op(rng.choice([*names, "muli"]), some(type), other, type)
        pools[type].append(value)
    return w.finish(None, (pools[t][-1], t), (pools[e][-1], e), (some(t), t))
