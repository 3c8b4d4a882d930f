"""The model's experiments. See docs/experiments.md."""
import argparse

import batch
import delay
import diameter
import iterations
from study import add_shared_options, conduct

# Each has add_options(parser) and measure(args).
EXPERIMENTS = {module.__name__: module for module in (batch, delay, iterations, diameter)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/experiment", description=__doc__)
    choices = parser.add_subparsers(dest="study", required=True)
    for name, module in EXPERIMENTS.items():
        choice = choices.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_options(choice)
        add_shared_options(choice)
    args = parser.parse_args()
    conduct(parser.prog, args, EXPERIMENTS[args.study].measure)


if __name__ == "__main__":
    main()
