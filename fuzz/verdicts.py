"""Mutates valid programs, and compares which of them rewright and mlir-opt-22 accept.

Every pass is then run on each mutant that rewright accepts. It fails below 97% agreement, or on a crash.
"""

import argparse
import random
import sys
from contextlib import suppress
from typing import NamedTuple

import mutations
import seeds
import trial

import rewright

sys.path.append(str(seeds.ROOT / "tests"))
from support.samples import mlir_accepts

REQUIRED = 0.97
_BATCH = 100


class Comparison(NamedTuple):
    both_accept: list[str]
    both_refuse: list[str]
    wrongly_accepted: list[str]
    wrongly_refused: list[str]
    crash_mlir: list[str]

    @property
    def agreement(self):
        agreed = len(self.both_accept) + len(self.both_refuse)
        return agreed / (agreed + len(self.wrongly_accepted) + len(self.wrongly_refused))


def reference_verdicts(texts):
    return [verdict for start in range(0, len(texts), _BATCH) for verdict in mlir_accepts(texts[start:][:_BATCH])]


def mutants(programs, count, seed):
    """Distinct mutants of those programs that mlir-opt accepts, half of them in the generic form."""
    rng, found = random.Random(seed), {}
    programs = rng.sample(programs, min(count, len(programs)))
    programs = [text for text, is_valid in zip(programs, reference_verdicts(programs)) if is_valid]
    while len(found) < count:
        original = rng.choice(programs)
        original = mutations.generic(original) if rng.random() < 0.5 else original
        text = rng.choice(mutations.MEANINGFUL)(original, rng)
        with suppress(BaseException):  # `compare` meets it again.
            text = mutations.repaired(text)[0]
        if text != original and text.strip():
            found[text.rstrip() + "\n"] = None
    return list(found)


def compare(texts):
    comparison = Comparison([], [], [], [], [])
    for text, theirs in zip(texts, reference_verdicts(texts), strict=True):
        if theirs is None:
            comparison.crash_mlir.append(text)
        elif seeds.is_valid(text):
            (comparison.both_accept if theirs else comparison.wrongly_accepted).append(text)
        else:
            (comparison.wrongly_refused if theirs else comparison.both_refuse).append(text)
    return comparison


def crashes(texts):
    """One report for each kind of fault that the texts meet in any pass. Each text has its own order of passes."""
    reports = {}
    for text in texts:
        steps = list(trial.every_pass())
        random.Random(text).shuffle(steps)
        text = f"// run: {' '.join(steps)}\n{text}"
        if report := trial.finding(text.encode()):
            reports.setdefault(report.partition("\n")[0], f"{text}{report}")
    return list(reports.values())


def _show(comparison):
    for text in comparison.wrongly_accepted:
        print(f"// ----- only rewright accepts\n{text}")
    for text in comparison.wrongly_refused:
        try:
            rewright.parse(text)
        except rewright.Error as error:
            print(f"// ----- only mlir-opt accepts\n{text}{error}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", action="append", help="take .mlir files from here, and not the project's own")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    texts = mutants(seeds.programs(options.folder or seeds.OWN_FOLDERS), options.count, options.seed)
    comparison = compare(texts)
    _show(comparison)
    reports = crashes(texts)
    for report in reports:
        print(f"// ----- a crash\n{report}")
    for name, found in comparison._asdict().items():
        print(f"{len(found):6} {name.replace('_', ' ')}")
    print(f"{comparison.agreement:.2%} agreement, {len(reports)} kinds of crash")
    return 1 if reports or comparison.agreement < REQUIRED else 0


if __name__ == "__main__":
    sys.exit(main())
