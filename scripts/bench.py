"""Measure livepupil beside its floors and peers, and print a Markdown table. Needs the `bench` extra."""

import argparse
import pkgutil
from importlib import import_module

import benchmarks

from livepupil.lsl.local import confine_to_this_computer


def main() -> None:
    modules = {found.name: f"benchmarks.{found.name}" for found in pkgutil.iter_modules(benchmarks.__path__)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="modules of scripts/benchmarks; by default all")
    parser.add_argument("--quick", action="store_true", help="smaller inputs and noisier figures")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(modules):
        parser.error(f"no such part: {', '.join(unknown)}")
    confine_to_this_computer()
    print("| Work | livepupil | Baseline | Its cost | Ratio | Target |\n|---|---|---|---|---|---|")
    for part in arguments.parts or modules:
        measure = getattr(import_module(modules[part]), "measure", None)
        for row in measure(arguments.quick) if measure else ():
            ratio = row.ours / row.theirs
            target = "" if row.at_most is None else f"{row.at_most:g}{'' if ratio <= row.at_most else ', missed'}"
            costs = f"{row.ours:.3g} {row.unit} | {row.baseline} | {row.theirs:.3g} {row.unit}"
            print(f"| {row.work} | {costs} | {ratio:.3g} | {target} |", flush=True)


if __name__ == "__main__":
    main()
