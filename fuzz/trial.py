"""Puts one input through the reader, the verifier, the passes and the printer, and says what went wrong."""

import re
import signal
import traceback
from functools import cache
from itertools import zip_longest

import rewright
from rewright.ir import DefinitionError, before, function_type, to_text
from rewright.passes import CATALOG
from rewright.semantics import Budget
from rewright.semantics.checking.checker import Checker

CPU_SECONDS = 10
_BUDGET = Budget(steps=300, memory=1 << 20)
_NEEDS = {"tosa": "tosa.", "rotat": "tensor", "unroll": ".for", "inline": "call", "symbol": "private"}
_OPTIONS = {
    "arith-int-narrowing": "{int-bitwidths-supported=1,8,16,24,32}",
    "arith-int-range-narrowing": "{int-bitwidths-supported=1,8,16,24,32}",
    "full-loop-unroll": "{budget=2000}",
    "minimize-rotations": "{budget=2000}",
    "inline": "{max-ops=2000}",
}
_OUR_FAULT = re.compile(r"a pass left invalid IR|does not settle|changes what .* computes|leaves invalid IR")


class Finding(Exception):
    pass


class Hang(BaseException):
    """Not an `Exception`, so that nothing takes it for a fault in the input."""


@cache
def every_pass():
    return tuple(name + _OPTIONS.get(name, "") for name in sorted(CATALOG))


def with_passes(text, rng):
    """The text under a first line that names the passes to run: mostly such as have something to do."""
    apt = [step for step in every_pass() if all(mark in text for word, mark in _NEEDS.items() if word in step)]
    steps = [rng.choice(rng.choice([apt, apt, ["canonicalize"], every_pass()])) for _ in range(rng.randint(1, 3))]
    return f"// {'check' if rng.random() < 0.05 else 'run'}: {' '.join(steps)}\n{text}"


def finding(data, exercise=None):
    """What is wrong with how rewright treats these bytes, or None. Its first line names the kind of fault."""
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        (exercise or _both_ways)(data)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic is no `Exception` either.
        places = re.findall(r'File ".*/(\S+)", line \d+, in (\S+)', report := traceback.format_exc())
        headline = re.sub(r"^\S*:\d+:\d+: |-?\d+|<.*>|[%@]\w+", "", str(error).partition("\n")[0])[:100]
        return f"{type(error).__name__} in {':'.join(places[-1])}: {headline}\n{report}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def _give_up(*_):
    raise Hang


def _both_ways(data):
    """Whatever is printed must be the same with the caches off."""
    cached = list(_exercise(data))
    rewright._core.set_caches(False)
    try:
        plain = list(_exercise(data))
    finally:
        rewright._core.set_caches(True)
    for one, other in zip_longest(cached, plain):
        if one != other:
            raise Finding(f"the caches change the result\n{one}\n{other}")


def _exercise(data):
    """Yields each text and complaint."""
    try:
        module = rewright.parse(data, allow_unregistered=True)
    except rewright.Error as error:
        yield _judge(error)
        return
    yield _round_trip(module)
    yield _round_trip(module, generic=True, locations=True)
    if header := re.match(rb"// (run|check): ([ -~]*)\n", data):
        _return_unused_results(module)
        steps = [step for step in header[2].decode().split() if step in every_pass()]
        try:
            rewright.optimize(module, steps, instruments=[Checker(_BUDGET)] if header[1] == b"check" else [])
        except rewright.Error as error:
            yield _judge(error)
            return
        yield _round_trip(module)


def _judge(error):
    """Only a short complaint about the input is in order, located unless it is about the whole file."""
    text = str(error)
    is_located = re.match(r".*:\d+:\d+: error: |.*error: .*(UTF-|bytecode)", text)
    if isinstance(error, DefinitionError) or _OUR_FAULT.search(text) or not is_located or len(text) > 5000:
        raise error
    return text


def _round_trip(module, **options):
    text = to_text(module, **options)
    try:
        again = to_text(rewright.parse(text, allow_unregistered=True), **options)
    except rewright.Error as error:
        raise Finding(f"unreadable output: {str(error).partition('error: ')[2]}\n{text}") from None
    for old, new in zip_longest(text.split("\n"), again.split("\n"), fillvalue=""):
        # As in mlir-opt, reading numbers the operands of an affine expression anew, and sorts its sums by that.
        if old != new and not ("affine." in old and sorted(old) == sorted(new)):
            raise Finding(f"printed differently: {''.join(re.findall(r'[a-z_]+[.][a-z_]+', old)[:1])}\n{old}\n{new}")
    return text


def _return_unused_results(module):
    """Else most ops would be erased as dead before a rule saw them."""
    ops = module.walk()
    if any(op.symbol_references for op in ops):
        return
    for function in ops:
        if function.name == "func.func" and len(function.body.blocks) == 1 and not function.attribute("res_attrs"):
            *body, end = function.body.entry.ops
            if end.name == "func.return":
                values = [*end.operands, *(value for op in body for value in op.results if not value.is_used)]
                with before(end):
                    type(end)(values)
                end.erase()
                function.function_type = function_type(function.function_type.inputs, [v.type for v in values])
