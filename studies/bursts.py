"""How well `bursts` finds the attacks in a labelled log of flows."""
import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import planted
from launch import Local
from study import ROOT, markdown


def darpa(path: Path) -> pd.DataFrame:
    """MIDAS's darpa_original.csv, which has a 32nd of July."""
    log = pd.read_csv(path, names=["src", "dst", "time", "attack"], dtype="category")
    dates = pd.to_datetime(log.time.cat.categories.str.replace("07/32", "08/01"), format="%m/%d/%Y-%H:%M")
    seconds = (dates - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
    return log.assign(time=seconds[log.time.cat.codes], attack=log.attack.astype(str).replace("-", ""))


def ratings(path: Path) -> pd.DataFrame:
    """SNAP's signed Bitcoin ratings. They have no labels, so the negative ones stand in for attacks."""
    log = pd.read_csv(path, names=["src", "dst", "rating", "time"])
    return log.assign(attack=np.where(log.pop("rating") < 0, "negative rating", ""))


def area_under_curve(scores: pd.Series, is_attack: pd.Series) -> float:
    attacks = int(is_attack.sum())
    return float((scores.rank()[is_attack].mean() - (attacks + 1) / 2) / (len(scores) - attacks))


def measure(here: Local, log: pd.DataFrame, window: str) -> list[dict[str, str]]:
    """An incident covers the lines of its vertex, on its side, from its first alert until its second."""
    log = log.sort_values("time", kind="stable", ignore_index=True)
    with tempfile.TemporaryDirectory() as folder:
        log[["src", "dst", "time"]].to_csv(f"{folder}/log.csv", index=False)
        run = here.run("--stream", f"{folder}/log.csv", "--directed", "--window", window, "--brief", "-a",
                       "bursts", "-a", "features:length=2", "--out", f"{folder}/out")
        rows = pd.read_csv(f"{folder}/out/features.csv", usecols=["source", "target", "burst"],
                           dtype={"source": "category", "target": "category"})
    spans: dict[tuple[str, str, float], slice] = {}
    for alert in run.named("alert"):
        key, line = (alert["vertex"], alert["side"], alert["since"]), alert["position"] - 1
        spans[key] = slice(line, len(log)) if alert["bursting"] else slice(spans[key].start, line)
    is_attack, is_covered, hits = log.attack != "", np.zeros(len(log), dtype=bool), 0
    for (vertex, side, _), span in spans.items():
        own = (rows["source" if side == "out" else "target"].iloc[span] == vertex).to_numpy()
        is_covered[span] |= own
        hits += bool(is_attack.iloc[span][own].any())
    days = (log.time.iloc[-1] - log.time.iloc[0]) / planted.DAY
    figures = {"Lines": f"{len(log):,}", "AUC of the score": f"{area_under_curve(rows.burst, is_attack):.4f}",
               "Incidents": f"{len(spans)}, or {len(spans) / days:.2g} a day",
               "With an attack": f"{hits / max(len(spans), 1):.0%}",
               "Attacks' lines covered": f"{is_covered[is_attack].mean():.1%}",
               "Other lines covered": f"{is_covered[~is_attack].mean():.1%}"}
    found = pd.Series(is_covered)[is_attack].groupby(log.attack[is_attack]).any()
    for kind, each in found.groupby(found.index.str.partition(" #").get_level_values(0)):
        if len(each) > 1:
            figures[f"Found: {kind}"] = f"{each.sum()} of {len(each)}"
    return [{"Figure": name, "Value": value} for name, value in figures.items()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/bursts", description=__doc__)
    parser.add_argument("log", choices=("planted", "darpa", "ratings"))
    parser.add_argument("file", nargs="?", type=Path, help="of darpa or ratings")
    parser.add_argument("--window", default="1h")
    parser.add_argument("--freshet", type=Path, default=ROOT / "build" / "freshet")
    options = parser.parse_args()
    if (options.log == "planted") != (options.file is None):
        parser.error("darpa and ratings take a file, and planted does not")
    log = planted.traffic() if options.file is None else {"darpa": darpa, "ratings": ratings}[options.log](
        options.file)
    print(markdown(measure(Local(options.freshet, launcher=""), log, options.window)))


if __name__ == "__main__":
    main()
