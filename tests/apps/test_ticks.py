"""--tick: a silent feed's edges expire, and their alerts come."""

from feeds import notices
from served import Served

RUN = ("--stream", "-", "--columns", "src,dst,time", "--window", 0.25, "-a", "reach:to=db")


def test_silence_expires_edges(freshet, ranks):
    served = Served(freshet, *RUN, "--tick", "100ms", "--sync", "--batch", 1, "--max-time-jump", 0.5,
                    ranks=ranks)
    served.job.wait_for("result", round=0)
    served.job.send("web db 1000\n")
    assert served.job.wait_for("alert", vertex="web", reaches=True)["position"] == 1
    assert served.job.wait_for("alert", vertex="web", reaches=False)["position"] == 4
    status = served.status_when(lambda status: status["ticks"] >= 8)
    assert (status["position"], status["expired"], status["vertices"]) == (1 + status["ticks"], 1, 0)

    # The guard against jumps has followed the ticks.
    served.job.send("mail db 1001.25\n")
    served.job.process.stdin.close()
    summary = served.job.wait_for("summary")
    assert (summary["inserted"], summary["changes"]) == (2, 2 + summary["ticks"])


def test_ticks_are_in_the_journal(freshet, ranks):
    run = (*RUN, "--checkpoint", "saved", "--resume", "--journal")
    job = freshet.start(*run, "--tick", "20ms", ranks=2)
    job.send("web db 1000\n")
    lost = job.wait_for("alert", vertex="web", reaches=False)
    job.kill()
    events = freshet.events(*run, input="late db 1000\n", ranks=ranks)
    assert events[0]["position"] >= lost["position"]
    assert [events[-1][key] for key in ("ticks", "expired", "edges")] == [events[0]["position"] - 1, 2, 0]


def test_a_file_gets_none(freshet):
    freshet.write("stream", "web db 1\nmail db 1\n")
    events = freshet.events("--stream", "stream", *RUN[2:], "--tick", "1ms", "--rate", 10)
    assert events[-1]["changes"] == 2 and "--tick" in notices(events)[0]
    assert "--tick" in freshet.error("run", *RUN, "--tick", 0, status=2)
