"""stabcheck-mpi on this machine's ranks, against the plain program."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STABCHECK", ROOT / "build/stabcheck")).resolve().parent
SCALE = float(os.environ.get("STABCHECK_SCALE", "1"))
ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def mpirun(ranks, program="stabcheck-mpi"):
    return ["mpirun", "--oversubscribe", "--mca", "btl", "self,vader", "-n", str(ranks), BUILD / program]


def run(command, status):
    done = subprocess.run(
        command, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True, timeout=180 * SCALE, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_divided_spaces_give_the_results_of_one_process(ranks):
    stride = max(1, round((11 + 2 * ranks) / SCALE))
    done = run([*mpirun(ranks, "tests/mpi_partition_check"), str(stride), str(round(30 * SCALE))], 0)
    print(done.stdout)
    assert f"{ranks} ranks" in done.stdout
    assert ", 0 faults" in done.stdout


@pytest.mark.parametrize(
    ("ranks", "words", "status"),
    [
        (1, "check l_exclusion_naive -p l_exclusion", 1),
        (3, "check coloring -g connected:2..4 -d all -D colors=2..3", 1),
        (2, "measure dijkstra_k -g ring:3..5 -d all --unit steps,rounds", 0),
        (4, "gate specs/token_rings.toml", 0),
    ],
)
def test_many_instances_give_one_report(ranks, words, status):
    assert run([*mpirun(ranks), *words.split()], status).stdout == (
        run([BUILD / "stabcheck", *words.split()], status).stdout
    )


def test_a_counterexample_from_a_divided_space_replays(tmp_path):
    trace = tmp_path / "run.json"
    words = ["check", "dijkstra_k", "-g", "ring:9", "-D", "K=7", "-p", "convergence", "-d", "central"]
    assert "partition: used: 3 ranks" in run([*mpirun(3), *words, "-v", "--trace", trace], 1).stderr
    run([BUILD / "stabcheck", "replay", trace], 0)


# Large enough that borrowed blocks go out of date and lose their room.
@pytest.mark.parametrize(
    ("ranks", "threads", "words", "status"),
    [
        (2, 2, "check dijkstra_3 -g ring:16 -d central", 0),
        (3, 1, "check dijkstra_k -g ring:9 -D K=8 -d central -p convergence", 0),
        (2, 2, "check unison -g ring:7 -D alpha=2 -p convergence", 1),
        (3, 2, "measure dijkstra_k -g ring:8 -d central --histogram", 0),
        (2, 1, "check tests/mpi/climbing.stab", 1),
    ],
)
def test_a_large_divided_space_gives_the_output_of_one_process(ranks, threads, words, status):
    together = run([*mpirun(ranks), *words.split(), "-j", str(threads), "-v"], status)
    assert f"partition: used: {ranks} ranks" in together.stderr
    assert together.stdout == run([BUILD / "stabcheck", *words.split()], status).stdout


def test_ranks_finish_what_one_process_has_no_memory_for():
    words = [
        "check",
        "unison",
        "-g",
        "ring:7",
        "-D",
        "K=12",
        "-p",
        "convergence",
        "--json",
        "--memory",
        "48M",
    ]
    for command, status, verdict in ([BUILD / "stabcheck"], 3, "unknown"), (mpirun(4), 0, "holds"):
        [result] = json.loads(run([*command, *words], status).stdout)["results"]
        assert result["properties"][0]["verdict"] == verdict


def test_a_stopped_job_goes_on_from_every_rank_s_checkpoint(tmp_path):
    words = ["check", "dijkstra_3", "-g", "ring:19", "-d", "central", "-p", "convergence", "-j", "1"]
    command = [*mpirun(2), *words, "--resume", tmp_path]
    # A fixpoint is saved once it has run for a second, and a slow machine takes a while to begin it.
    for seconds in "2", "4", "8", "16":
        assert "holds" not in run([*command, "--timeout", seconds], 3).stdout
        if list(tmp_path.glob("*.0-0.checkpoint")) and list(tmp_path.glob("*.1-0.checkpoint")):
            break
    else:
        pytest.fail("a rank saved no checkpoint")
    assert "resumed from checkpoints" in run([*command, "-v"], 0).stderr
    assert not list(tmp_path.glob("*.checkpoint"))


def test_bad_input_is_reported_once():
    assert run([*mpirun(3), "check", "unison", "-g", "ring:1"], 2).stderr.count("stabcheck: error") == 1


def test_a_lost_rank_fails_the_job():
    command = [*mpirun(3), "check", "dijkstra_3", "-g", "ring:20", "-d", "central", "--no-reduce"]
    with subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as job:
        try:
            os.kill(rank_at_work(job), signal.SIGKILL)
            out, _ = job.communicate(timeout=120)
        finally:
            job.terminate()
    assert job.returncode not in (0, 1)
    assert "holds" not in out


def rank_at_work(job):
    """The last of the job's ranks, once it has filled its slice."""
    while job.poll() is None:
        listing = subprocess.run(
            ["ps", "--ppid", str(job.pid), "-o", "pid=,rss="], capture_output=True, check=False
        )
        ranks = sorted(tuple(map(int, line.split())) for line in listing.stdout.splitlines())
        if len(ranks) == 3 and ranks[-1][1] > 100_000:
            return ranks[-1][0]
        time.sleep(0.05)
    pytest.fail("the job ended before a rank could be killed")
