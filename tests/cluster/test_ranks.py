"""Many more ranks than cores, on one machine."""

from pathlib import Path

from workload import INPUT, PROGRAM, call, events, every_analysis, generate, rows, verify


def mpirun(ranks, *arguments):
    return call("mpirun", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1", "--mca", "btl",
                "self,vader", "-n", ranks, PROGRAM, "run", *arguments)


def test_every_analysis_is_right_on_32_ranks():
    mpirun(32, *INPUT, "--batch", 100, "--rate", 200, *every_analysis(generate(7, 600)), "--out", "out")
    assert events("out", "start")[0]["ranks"] == 32
    verify("out")


def test_the_top_rows_and_the_skipped_lines_of_13_ranks():
    """The file has more stripes than there are ranks, and bad lines in each."""
    lines = [f"{100_000 + line % 997} {100_000 + line * line % 4999}" for line in range(400_000)]
    lines[::5000] = ["lone"] * 80
    Path("stream.txt").write_text("\n".join(lines) + "\n")
    errors = mpirun(13, "--stream", "stream.txt", "--on-bad-line", "skip", "-a", "degree:every=1h", "-a",
                    "degree:every=1h,top=300,as=top", "--out", "out").stderr
    assert events("out", "summary")[0]["bad_lines"] == 80
    assert [line.split(":")[1] for line in errors.splitlines() if "skipped" in line] == [
        f" skipped stream.txt, line {line}" for line in range(1, 25_000, 5000)]
    assert errors.count("further bad lines") == 1

    def degrees(label):
        return sorted(int(degree) for _, degree in rows(f"out/{label}.csv"))

    assert degrees("top") == degrees("degree")[-300:]
    assert dict(rows("out/top.csv")).items() <= dict(rows("out/degree.csv")).items()
