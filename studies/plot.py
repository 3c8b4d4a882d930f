"""Draws the figure of a study from its JSON file."""
import argparse
import json
import sys
from pathlib import Path

import matplotlib  # type: ignore[import]

from figures import FIGURES

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"]  # Okabe and Ito's
STYLE = {
    "font.size": 9, "axes.titlesize": 10, "axes.titlelocation": "left", "axes.titleweight": "bold",
    "axes.spines.top": False, "axes.spines.right": False, "axes.grid": True, "axes.axisbelow": True,
    "grid.color": "#e8e8e8", "legend.frameon": False, "lines.markersize": 4, "savefig.dpi": 110,
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),
    "figure.constrained_layout.use": True,
    "svg.fonttype": "none", "svg.hashsalt": "freshet",  # small files, and the same for the same figures
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/plot", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="from scale or experiment")
    parser.add_argument("--format", choices=("png", "svg", "pdf"), default="png", help="[%(default)s]")
    parser.add_argument("--into", type=Path, metavar="DIR", help="where to write [beside FILE]")
    args = parser.parse_args()

    matplotlib.rcParams.update(STYLE)
    for path in args.files:
        target = (args.into or path.parent) / f"{path.stem}.{args.format}"
        try:
            study = json.loads(path.read_text())
            figure = FIGURES[study["study"]](study["data"], study["settings"])
            target.parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(target, metadata={"Date": None} if args.format == "svg" else None)
        except OSError as error:
            sys.exit(f"{parser.prog}: {error}")
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
            sys.exit(f"{parser.prog}: {path} is not the file of a study ({type(error).__name__}: {error})")
        print(f"Wrote {target}")


if __name__ == "__main__":
    main()
