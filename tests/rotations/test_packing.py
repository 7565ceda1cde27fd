"""The packing compiler: its reference kernels, options, remarks and outlining."""

import csv
import random
from pathlib import Path

import pytest

import rewright
from rewright.analyses import secret_values
from rewright.dialects import func
from rewright.passes.encrypted.measuring import measure
from rewright.semantics import compare
from support.networks import Network
from support.refining import function

KERNELS = Path(__file__).parents[1] / "data" / "packing"
TARGETS = {
    row["kernel"]: row for row in csv.DictReader((KERNELS / "targets.tsv").read_text().splitlines(), delimiter="\t")
}


def kernel(name):
    return (KERNELS / f"{name}.mlir").read_text()


def packed(text, options="", then=""):
    """The module, which computes the same, and the remarks on ops that were left."""
    module = rewright.parse(text)
    remarks = rewright.optimize(module, f"minimize-rotations{{reassociate-floats {options}}}{then}")
    compare(text, module, trials=1, reassociates=True)
    return module, [remark for remark in remarks if "remark: not " in remark or "is not outlined" in remark]


@pytest.mark.parametrize("name", TARGETS)
def test_reaches_target_and_settles(name):
    module, remarks = packed(kernel(name))
    figures, once = measure(module), str(module)
    assert not remarks
    assert figures["rotations"] <= int(TARGETS[name]["rotations"])
    assert figures["ciphertext products"] <= int(TARGETS[name]["products"])
    rewright.optimize(module, "minimize-rotations{reassociate-floats}")
    assert str(module) == once


def test_levels_count_masks_and_weights():
    figures = measure(packed(kernel("mlp_square_64_16_4"))[0])
    assert (figures["multiplicative depth"], figures["levels"]) == (1, 3)
    assert measure(packed(kernel("ring_12"))[0])["levels"] == 1


def test_a_dense_layer_absorbs_the_gaps_of_a_strided_convolution():
    made = Network(random.Random(0), "f32", [1, 1, 12, 12])
    window = "{dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}"
    operands = [(made.value, made.shape), (made.argument([3, 1, 2, 2]), [3, 1, 2, 2])]
    made.structured("conv_2d_nchw_fchw", operands, [1, 3, 6, 6], attributes=window)
    made.square()
    made.reshape([108])
    made.structured("matvec", [(made.argument([4, 108]), [4, 108]), (made.value, made.shape)], [4])
    figures = measure(packed(made.text())[0])
    assert figures["rotations"] <= 12 and figures["levels"] == 3


@pytest.mark.parametrize(
    ("name", "keys", "most"), [("matvec_8x64", 3, 11), ("matvec_8x64", 1, 70), ("transpose_8x8", 2, 17)]
)
def test_keys_are_traded_for_rotations(name, keys, most):
    figures = measure(packed(kernel(name), f"max-keys={keys}")[0])
    assert figures["distinct keys"] <= keys and figures["rotations"] <= most


def test_products_of_secrets_come_in_batches_that_fit():
    module, remarks = packed(kernel("matmul_ct_ct_8"), "slots=128")
    assert not remarks and measure(module)["ciphertext products"] == 4
    assert max(value.type.count for op in module.walk() for value in op.results) == 128


@pytest.mark.parametrize("name", ["conv_4to4_8x8", "diff_128"])
def test_what_does_not_fit_stays(name):
    module, remarks = packed(kernel(name), "slots=64")
    assert str(module) == str(rewright.parse(kernel(name)))
    assert len(remarks) == 1 and "the option 'slots' allows 64" in remarks[0]


@pytest.mark.parametrize("options", ["slots=100", "slots=0", "max-keys=-1"])
def test_bad_options_are_refused(options):
    with pytest.raises(rewright.Error, match=options.partition("=")[0]):
        packed(kernel("sum_11"), options)


def test_every_op_that_is_left_is_explained():
    text = function(
        "%x: tensor<3xi2> {secret.secret}, %table: tensor<4xi8>",
        "i8",
        "%c0 = arith.constant 0 : index",
        "%e = tensor.extract %x[%c0] : tensor<3xi2>",
        "%i = arith.index_castui %e : i2 to index",
        "%r = tensor.extract %table[%i] : tensor<4xi8>",
    )
    *others, culprit = packed(text)[1]
    assert "depends on a secret" in culprit
    assert others and all("only together with 'tensor.extract'" in remark for remark in others)


def test_plain_code_is_left_alone():
    text = kernel("matvec_loop_12x12").replace(" {secret.secret}", ", %other: i16 {secret.secret}")
    module, remarks = packed(text)
    assert str(module) == str(rewright.parse(text)) and not remarks


def test_secrets_steer_branches_and_enter_bodies():
    text = """func.func @f(%c: i1 {secret.secret}, %x: tensor<4xi8> {secret.secret}, %p: i8, %w: tensor<4xi8>)
        -> (i8, tensor<4xi8>, i8, tensor<4xi8>, i8) {
      %one = arith.constant 1 : i8
      %chosen = scf.if %c -> i8 { scf.yield %p : i8 } else { scf.yield %one : i8 }
      %read = tensor.generate { ^bb0(%i: index):
        %e = tensor.extract %x[%i] : tensor<4xi8>
        tensor.yield %e : i8 } : tensor<4xi8>
      %counted = scf.while (%n = %one) : (i8) -> i8 { scf.condition(%c) %n : i8 }
        do { ^bb0(%m: i8): scf.yield %m : i8 }
      %plain = tensor.generate { ^bb0(%i: index):
        %e = tensor.extract %w[%i] : tensor<4xi8>
        tensor.yield %e : i8 } : tensor<4xi8>
      %sums:2 = affine.for %i = 0 to 4 iter_args(%a = %chosen, %b = %p) -> (i8, i8) { affine.yield %a, %b : i8, i8 }
      return %chosen, %read, %counted, %plain, %sums#1 : i8, tensor<4xi8>, i8, tensor<4xi8>, i8
    }"""
    (f,) = rewright.parse(text).walk(func.Func)
    secrets = secret_values(f)
    assert [value in secrets for value in f.body.entry.terminator.operands] == [True, True, True, False, False]


def test_the_domain_of_an_activation_stays_on_its_ops():
    text = function(
        "%x: tensor<2x3xf32> {secret.secret}",
        "tensor<2x3xf32>",
        "%r = linalg.exp {domain_lower = -3.0, domain_upper = 3.0} ins(%x : tensor<2x3xf32>)",
        "  outs(%x : tensor<2x3xf32>) -> tensor<2x3xf32>",
    )
    (exp,) = (op for op in packed(text)[0].walk() if op.name == "math.exp")
    assert str(exp.type) == "tensor<8xf32>" and exp.attribute("domain_lower").value == -3


@pytest.mark.parametrize(("degree", "products", "depth"), [(3, 2, 2), (7, 4, 3), (12, 6, 4), (31, 11, 5)])
def test_polynomials_take_few_products(degree, products, depth):
    lines = ["%h0 = arith.constant 3 : i32"]
    for i in range(degree):
        lines += [f"%k{i} = arith.constant {i * i - 7} : i32", f"%m{i} = arith.muli %h{i}, %x : i32"]
        lines.append(f"%{'r' if i + 1 == degree else f'h{i + 1}'} = arith.addi %m{i}, %k{i} : i32")
    figures = measure(packed(function("%x: i32", "i32", *lines))[0])
    assert (figures["ciphertext products"], figures["multiplicative depth"]) == (products, depth)


@pytest.mark.parametrize(("factors", "products", "depth"), [("abcdefgh", 7, 3), ("aaaaaaaa", 3, 3), ("abababa", 5, 3)])
def test_products_are_balanced(factors, products, depth):
    names = [f"%{factors[0]}", *(f"%p{i}" for i in range(len(factors) - 2)), "%r"]
    lines = [f"{new} = arith.muli {old}, %{factor} : i16" for old, new, factor in zip(names, names[1:], factors[1:])]
    figures = measure(packed(function(", ".join(f"%{name}: i16" for name in sorted(set(factors))), "i16", *lines))[0])
    assert (figures["ciphertext products"], figures["multiplicative depth"]) == (products, depth)


def test_outlining_keeps_secrets_and_weights_apart():
    module, remarks = packed(kernel("matvec_loop_plain_arg_16"), then=",outline-packing")
    whole, pack, pack_plain, inner, unpack = module.walk(func.Func)
    assert (
        not remarks
        and whole.function_type == rewright.parse(kernel("matvec_loop_plain_arg_16")).walk()[0].function_type
    )
    assert [str(each.function_type.inputs[0]) for each in (pack, pack_plain)] == ["tensor<16xi16>", "tensor<16x16xi16>"]
    assert ["secret.secret" in marks.value for marks in inner.arg_attrs] == [True] + [False] * 16
    assert {op.name.partition(".")[0] for op in inner.walk()} == {"arith", "tensor_ext", "func"}
    assert unpack.sym_name.endswith("_unpack")
    once = str(module)
    rewright.optimize(module, "minimize-rotations,outline-packing")
    assert str(module) == once


def test_scalars_in_a_generic_are_outlined_as_tensors():
    text = """func.func @f(%x: !secret.secret<i16>, %p: i16) -> !secret.secret<i16> {
      %three = arith.constant 3 : i16
      %r = secret.generic(%x: !secret.secret<i16>) { ^body(%a: i16):
        %b = arith.muli %a, %three : i16
        %c = arith.addi %b, %p : i16
        secret.yield %c : i16
      } -> !secret.secret<i16>
      return %r : !secret.secret<i16>
    }"""
    module, _ = packed(text, then=",outline-packing")
    assert str(module.lookup("f_kernel").function_type) == "(tensor<1xi16>, tensor<1xi16>) -> tensor<1xi16>"


def test_what_is_not_packed_is_not_outlined():
    module = rewright.parse(kernel("sum_11"))
    (remark,) = rewright.optimize(module, "outline-packing")
    assert "'affine.for' on a secret" in remark and len(module.walk(func.Func)) == 1


@pytest.mark.parametrize(
    "body",
    [
        "%r:2 = scf.if %c -> (i1, i8) { scf.yield %c, %p : i1, i8 } else { scf.yield %c, %q : i1, i8 }",
        """%r:2 = scf.for %i = %p to %n step %q iter_args(%a = %n, %b = %p) -> (i8, i8) : i8 {
             %next = arith.addi %b, %q : i8
             scf.yield %a, %next : i8, i8 }""",
        """%r:2 = scf.while (%a = %p) : (i8) -> (i1, i8) {
             %more = arith.cmpi slt, %a, %n : i8
             scf.condition(%more) %more, %a : i1, i8
           } do { ^bb0(%m: i1, %b: i8):
             %next = arith.addi %b, %q : i8
             scf.yield %next : i8 }""",
    ],
    ids=["if", "for", "while"],
)
def test_a_secret_that_is_passed_on_still_decides_the_other_results(body):
    arguments = "%c: i1 {secret.secret}, %n: i8 {secret.secret}, %p: i8, %q: i8"
    (f,) = rewright.parse(f"func.func @f({arguments}) -> i8 {{ {body}\n return %r#1 : i8 }}").walk(func.Func)
    assert f.body.entry.terminator.operands[0] in secret_values(f)


def test_a_helper_that_is_named_like_an_outlined_kernel_does_not_stop_the_pass():
    module, remarks = packed("""func.func @sum(%x: tensor<8xi32> {secret.secret}) -> i32 {
      %zero = arith.constant 0 : i32
      %r = affine.for %i = 0 to 8 iter_args(%s = %zero) -> i32 {
        %e = tensor.extract %x[%i] : tensor<8xi32>
        %t = func.call @sum_kernel(%s, %e) : (i32, i32) -> i32
        affine.yield %t : i32
      }
      return %r : i32
    }
    func.func private @sum_kernel(%a: i32, %b: i32) -> i32 {
      %t = arith.addi %a, %b : i32
      return %t : i32
    }""")
    assert not remarks and measure(module)["rotations"] == 3


def test_each_generic_that_is_left_keeps_its_own_reason():
    def generic(name, index):
        return f"""{name} = secret.generic(%x: !secret.secret<tensor<8xi32>>, %s: !secret.secret<index>) {{
          ^body(%t: tensor<8xi32>, %hidden: index):
            %e = tensor.extract %t[{index}] : tensor<8xi32>
            %u = tensor.insert %e into %t[{index}] : tensor<8xi32>
            secret.yield %u : tensor<8xi32>
        }} -> !secret.secret<tensor<8xi32>>"""

    module = rewright.parse(f"""
    func.func @f(%x: !secret.secret<tensor<8xi32>>, %s: !secret.secret<index>, %plain: index)
        -> (!secret.secret<tensor<8xi32>>, !secret.secret<tensor<8xi32>>) {{
      {generic("%a", "%hidden")}
      {generic("%b", "%plain")}
      return %a, %b : !secret.secret<tensor<8xi32>>, !secret.secret<tensor<8xi32>>
    }}""")
    first, *_, last = rewright.optimize(module, "minimize-rotations")
    assert "depends on a secret" in first.message and "is not known at compile time" in last.message


def test_kernel_only_keeps_a_function_that_is_named_from_outside_its_module():
    module = rewright.parse("""module attributes {app.entry = @inner::@f} {
      module @inner {
        func.func @f(%x: tensor<8xi32>) -> tensor<8xi32> {
          %y = arith.addi %x, %x : tensor<8xi32>
          return %y : tensor<8xi32>
        }
      }
    }""")
    rewright.optimize(module, "outline-packing{kernel-only}")
    assert {"f", "f_kernel"} <= {each.sym_name for each in module.walk(func.Func)}


@pytest.mark.parametrize("most", [1, 2, 3])
def test_max_keys_holds_across_tensors_of_several_lengths(most):
    rotations = [(32, 7), (32, 30), (32, 28), (4, 2), (4, 3), (4, 1)]
    lines = [
        f"""%c{i} = arith.constant {shift} : index
        %r{i} = tensor_ext.rotate %t{length}, %c{i} : tensor<{length}xi8>, index"""
        for i, (length, shift) in enumerate(rotations)
    ]
    types = ", ".join(f"tensor<{length}xi8>" for length, _ in rotations)
    text = f"""func.func @f(%t32: tensor<32xi8>, %t4: tensor<4xi8>) -> ({types}) {{ {" ".join(lines)}
      return %r0, %r1, %r2, %r3, %r4, %r5 : {types} }}"""
    module, _ = packed(text, f"max-keys={most}")
    assert measure(module)["distinct keys"] <= most
