from collections import Counter

from support.three_ways import disagreements


def test_random_programs_agree_with_their_optimized_form_and_with_llvm():
    tally = Counter()
    assert list(disagreements(range(100), tally=tally)) == []
    assert tally["programs compared after optimizing"] > 85 and tally["runs against LLVM"] > 300
