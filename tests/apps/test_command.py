"""`run`, `generate` and `verify`, as users call them."""

import gzip
import json
import os
import pty

import pytest

TRIANGLE = "ann bob\n\nbob cy\ncy ann\n"


def counts(summary):
    return [summary[key] for key in ("changes", "vertices", "edges", "inserted", "deleted", "absent")]


def test_the_main_job_passes_verify_and_a_wrong_result_does_not(freshet):
    freshet("generate", "--scale", 8, "--changes", 6000, "--delete-share", 0.3,
            "--graph", "g", "--stream", "s")
    freshet.write("s.gz", gzip.compress((freshet.folder / "s").read_bytes()))
    analyses = [f"-a{name}:mode=live,witness=true,every=50ms" for name in ("degree", "pagerank", "katz")]
    events = freshet.events("--graph", "g", "--stream", "s.gz", "--directed", "--rate", 20000, *analyses,
                            "--keep-rounds", "--out", "out", ranks=2)
    assert events == [json.loads(line) for line in (freshet.folder / "out/events.jsonl").open()]
    assert max(event.get("time", 0) for event in events) >= 0.29, "the stream is paced"
    results = sum(event["event"] == "result" for event in events)
    assert f"{results:,} of {results:,} results are right" in freshet("verify", "out").stdout

    final = freshet.folder / "out/degree.csv"
    final.write_text(final.read_text().rstrip() + "1\n")
    assert "WRONG: degree" in freshet("verify", "out", status=1).stdout


def test_a_generated_source_equals_its_files_on_any_number_of_ranks(freshet):
    freshet("generate", "--scale", 12, "--changes", 50000, "--seed", 5, "--graph", "g", "--stream", "s")
    rmat = ["--graph", "rmat:scale=12,seed=5", "--stream", "rmat:changes=50000"]
    seen = []
    for ranks, sources in ((1, rmat), (3, rmat), (4, ["--graph", "g", "--stream", "s"])):
        summary = freshet.events(*sources, "-a", "degree", "--out", "out", ranks=ranks)[-1]
        seen.append((counts(summary), freshet.rows("out/degree.csv")))
    assert seen[0] == seen[1] == seen[2]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_standard_input_with_other_line_ends(freshet, ranks, end):
    events = freshet.events("--stream", "-", "-a", "triangles", input=TRIANGLE.replace("\n", end),
                            ranks=ranks)
    assert counts(events[-1]) == [3, 3, 3, 3, 0, 0]
    assert [event["triangles"] for event in events if event.get("final")] == [1]


def test_batches_are_full_and_the_limit_ends_the_stream(freshet, ranks):
    events = freshet.events("--stream", "rmat:scale=10,changes=200000", "--batch", 30000, "--limit", 100001,
                            "--trace", ranks=ranks)
    ends = [event["position"] for event in events if event["event"] == "ingest"]
    assert ends == [30000, 60000, 90000, 100001]


def test_top_and_labels(freshet, ranks):
    freshet.write("g", "a b\na c\na d\nb c\nb e\nb f\n")
    freshet("run", "--graph", "g", "-a", "degree:top=2,as=two", "-a", "degree:top=0", "--out", "out",
            ranks=ranks)
    assert (freshet.folder / "out/two.csv").read_text() == "vertex,degree\nb,4\na,3\n"
    assert not (freshet.folder / "out/degree.csv").exists()


def test_names_come_out_as_they_went_in(freshet, ranks):
    freshet.write("g.csv", 'source,target\n"Doe, ""J""",Zoë\n007,7\n<b>,=1+1\n')
    printed = freshet("run", "--graph", "g.csv", "-a", "degree", "--out", "out", ranks=ranks).stdout
    names = sorted(['Doe, "J"', "Zoë", "007", "7", "<b>", "'=1+1"])
    assert [row[0] for row in freshet.rows("out/degree.csv")] == names
    assert "6 vertices" in printed


def test_a_terminal_shows_progress_and_then_the_summary(freshet):
    screen, terminal = pty.openpty()
    freshet("run", "--stream", "rmat:scale=6,changes=300", "--rate", 1000, "-a", "pagerank:every=50ms",
            stdout=terminal)
    shown = ""
    while "score" not in shown:
        shown += os.read(screen, 1 << 16).decode()
    assert "changes/s" in shown and "behind" in shown and "Stream   300 changes" in shown


def test_a_failed_analysis_leaves_the_others_running(freshet, ranks):
    freshet.write("g", TRIANGLE)
    message = freshet.error("run", "--graph", "g", "-a", "katz:alpha=0.9", "-a", "degree", "--out", "out",
                            ranks=ranks)
    assert message.startswith("katz failed: alpha=0.9 diverges")
    assert len(freshet.rows("out/degree.csv")) == 3


@pytest.mark.parametrize("arguments, cause", [
    (["-a", "pagernk"], "there is no analysis 'pagernk'"),
    (["-a", "pagerank:alfa=1"], "there is no key 'alfa'"),
    (["-a", "bfs"], "source= is required"),
    (["-a", "degree", "-a", "degree"], "as=LABEL"),
    (["-a", "degree:as=../x"], "is not a label"),
    (["-a", "betweenness:mode=live"], "would be invalid"),
    (["--batch", "-1"], "--batch"),
    (["--keep-rounds"], "needs --out"),
])
def test_wrong_usage(freshet, arguments, cause):
    assert cause in freshet.error("run", "--graph", "rmat:scale=2", *arguments, status=2)


def test_errors_are_printed_once_however_many_ranks(freshet):
    assert "--nonsense" in freshet.error("run", "--nonsense", status=2, ranks=3)
    assert "missing.txt" in freshet.error("run", "--stream", "missing.txt", ranks=3)


def test_version_names_the_stack(freshet):
    printed = freshet("--version").stdout
    assert "MPI" in printed and "Kokkos" in printed
