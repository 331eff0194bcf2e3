"""check, measure and replay on one instance, and the small commands."""

import json
import os
import pty
import resource
import signal
import time

import pytest

NAIVE = ("check", "l_exclusion_naive", "-p", "l_exclusion")
COIN = """
default graph "path:2"
default daemon "central"
var done : bool
action Toss: not done -> random { 1/3: done := true | 2/3: skip }
measure time: until forall p in nodes: p.done within %s steps
"""


def test_json_has_the_documented_fields(stabcheck):
    result = stabcheck.result("check", "unison", "-D", "K=4", status=1)
    assert (result["protocol"], result["graph"], result["daemon"]) == ("unison", "ring:4", "distributed")
    assert (result["params"], result["configurations"]) == ({"K": 4, "alpha": 2}, 1296)
    assert [p["verdict"] for p in result["properties"]] == ["holds", "holds", "violated"]
    assert result["properties"][2]["counterexample"]["length"] == 0


def test_configurations_stay_exact_past_64_bits(stabcheck):
    result = stabcheck.result(
        "check", "dijkstra_k", "-g", "ring:30", "--search", "random", "--runs", "1", status=3
    )
    assert result["configurations"] == 30**30


def test_a_counterexample_is_a_table_with_its_reason(stabcheck):
    lines = stabcheck(*NAIVE, status=1).stdout.splitlines()
    assert "✗ l_exclusion  violated at node 1 after 4 steps (shortest)" in lines
    last = next(line for line in lines if line.startswith("     4"))
    assert last.count("IN") == 3 and "*" in last
    assert "  at node 1:  1 + count(q in nbrs: q.s == IN) <= l   is false: 3 > 2" in lines


def test_loops_and_deadlocks_are_marked(stabcheck):
    loop = stabcheck("check", "lock", "-f", "weak", status=1).stdout
    assert "┌▶" in loop and "└─" in loop and "weakly fair (" in loop
    deadlock = stabcheck("check", "unison", "-D", "K=4", status=1).stdout
    assert "◀ deadlock" in deadlock and "┌▶" not in deadlock


def test_vacuous_properties_and_unused_actions_are_flagged(stabcheck):
    name = stabcheck.counter(
        "action Never: x > top -> skip\nproperty idle for each node: x > top leadsto false"
    )
    text = stabcheck("check", name).stdout
    assert "holds, but is vacuous" in text and "never enabled: the action Never" in text
    assert "9 configurations, 1 of them legitimate" in text


def test_long_runs_are_shortened_unless_full(stabcheck):
    words = ("measure", stabcheck.counter(), "-D", "top=50")
    assert "61 more configurations" in stabcheck(*words).stdout
    assert stabcheck(*words, "--full").stdout.count(":Up") == 100


def test_wide_configurations_keep_to_the_width(stabcheck):
    name = stabcheck.counter(
        "property low from forall p in nodes: p.x == 0: always forall p in nodes: p.x < top"
    )
    text = stabcheck("check", name, "-g", "ring:40", "-p", "low", "--search", "random", status=1).stdout
    assert "[39] x=0" in text and max(map(len, text.splitlines())) <= 120


def test_a_trace_replays_alone_and_an_altered_one_does_not(stabcheck):
    name = stabcheck.counter(
        "property low from forall p in nodes: p.x == 0: always forall p in nodes: p.x < top"
    )
    stabcheck("check", name, "--trace", "run.json", status=1)
    (stabcheck.folder / name).unlink()
    trace = stabcheck.valid("trace", stabcheck.read("run.json"))
    assert "✓ replayed" in stabcheck("replay", "run.json").stdout
    assert json.loads(stabcheck("replay", "-", "--json", stdin=json.dumps(trace)).stdout)["name"] == "low"
    del trace["witness"]["steps"][0]
    assert "is refused" in stabcheck.error("replay", "-", stdin=json.dumps(trace))


def test_a_measure_with_draws_has_bounds_and_a_strategy_that_replays(stabcheck):
    [time] = stabcheck.result("measure", "herman", "-g", "ring:5", "--trace", "run.json")["measures"]
    assert time["lower"] <= 3.2 <= time["upper"] <= time["lower"] * (1 + 1e-6)
    assert stabcheck.valid("trace", stabcheck.read("run.json"))["witness"]["strategy"]
    assert "the daemon's strategy" in stabcheck("replay", "run.json").stdout


def test_units_and_their_defaults(stabcheck):
    name = stabcheck.counter(
        "measure ups: until legitimate counting fires(Up)\n"
        "measure claimed: until legitimate within top rounds"
    )
    measures = stabcheck.result("measure", name, "-d", "synchronous")["measures"]
    assert [(m["unit"], m["value"]) for m in measures] == [("steps", 2), ("moves", 4), ("rounds", 2)]
    measures = stabcheck.result("measure", name, "-p", "time", "--unit", "all")["measures"]
    assert [m["value"] for m in measures] == [4, 4, 2]


def test_best_mean_histogram_and_probabilities(stabcheck):
    words = ("measure", stabcheck.counter(), "--best", "--mean", "--histogram", "--within", "4")
    [time] = stabcheck.result(*words)["measures"]
    assert (time["best"]["value"], time["mean"]["value"]) == (2, pytest.approx(2))
    assert (time["histogram"], time["within"]) == ([1, 2, 3, 2, 1], [0, 0, 0, 0, 1])
    assert "starts with that worst case" in stabcheck(*words).stdout


def test_finite_rounds_come_with_a_warning_where_they_prove_nothing(stabcheck):
    name = stabcheck.counter("action Spin: x == top -> skip")
    text = stabcheck("measure", name, "--unit", "rounds").stdout
    assert "a finite number of rounds does not prove convergence" in text


@pytest.mark.parametrize("command", ["check", "measure"])
@pytest.mark.parametrize(
    ("limit", "verdict", "tight"),
    [("2*n", "holds", True), ("9/2", "holds", False), ("2*n - 1", "violated", False)],
)
def test_a_claimed_bound_is_a_property(stabcheck, command, limit, verdict, tight):
    name = stabcheck.counter(f"measure fast: until legitimate within {limit} moves")
    words = (command, name, "-p", "fast", "--trace", "run.json")
    [bound] = stabcheck.result(*words, status=int(verdict == "violated"))["properties"]
    assert (bound["verdict"], bound["bound"]["tight"]) == (verdict, tight)
    if verdict == "violated":
        assert sum(len(step["firings"]) for step in bound["counterexample"]["steps"]) == 4
        stabcheck("replay", "run.json")


def test_a_limit_between_the_proven_bounds_takes_the_exact_value(stabcheck):
    def bound(limit, *words, status):
        return stabcheck.result("check", "-", *words, stdin=COIN % limit, status=status)["properties"][0]

    assert bound("6", status=0)["bound"]["tight"]
    assert bound("6 - 1/100000000", status=1)["verdict"] == "violated"
    assert bound("6", "--engine", "reference", status=3)["verdict"] == "unknown"


def test_the_selections_of_a_random_daemon_are_no_unknowns_of_an_exact_value(stabcheck):
    # Each of the 127 other configurations is as likely to come next. There are 16,000 selections in all.
    text = "var c : bool action Flip: true -> c := not c measure t: until forall p in nodes: p.c"
    words = ("measure", "-", "-g", "ring:7", "-d", "random-distributed", "--exact")
    assert "exactly 127)" in stabcheck(*words, stdin=text).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is missing"),
        ("chekc unison", "'chekc' is not a command"),
        ("check", "PROTOCOL is required"),
        ("check unison --frobnicate", "--frobnicate"),
        ("check unison -d fair", "unknown daemon 'fair'"),
        ("check unison -d random-central", "serves `measure` and `simulate` only"),
        ("check unison -p closur", "the choices are closure, convergence"),
        ("check unison -D K", "write name=value"),
        ("check unison -D K=4 -D K=5", "set twice"),
        ("check unison -D K=5..4", "nothing is selected"),
        ("check unison -D K=1..99999999999", "which is the limit"),
        ("check unison -j 0", "from 1 to"),
        ("check unison --memory lots", "not an amount of memory"),
        ("check unison --timeout soon", "not a length of time"),
        ("check unison --json --csv -", "two outputs go to standard output"),
        ("check herman -g ring:4", "n % 2 == 1"),
        ("check self_stabilizing -g ring:3", "is a specification"),
        ("measure lock", "declares no measure"),
        ("measure herman --precision 0", "--precision"),
        ("replay missing.json", "cannot read missing.json"),
        ("simulate unison -g ring:3..4", "takes one graph"),
    ],
)
def test_bad_input_names_its_cause(stabcheck, words, message):
    assert message in stabcheck.error(*words.split())


def test_memory_that_cannot_suffice_gives_unknown(stabcheck):
    result = stabcheck.result(
        "check", "unison", "-g", "ring:12", "--memory", "1M", "--timeout", "60", status=3
    )
    assert {p["verdict"] for p in result["properties"]} == {"unknown"}
    assert "memory" in result["properties"][0]["reason"]


def test_a_timeout_keeps_what_was_reached(stabcheck):
    words = (
        "check",
        stabcheck.endless(),
        "-D",
        "top=1000000000,2",
        "--engine",
        "reference",
        "--timeout",
        "0.3",
    )
    assert [r["properties"][0]["verdict"] for r in stabcheck.json(*words, status=3)["results"]] == [
        "unknown",
        "holds",
    ]
    stabcheck.write("endless.stab", stabcheck.read("endless.stab") + "property low: always top > 2")
    stabcheck(*words, status=1)


def read_until(terminal, wanted):
    seen = ""
    deadline = time.monotonic() + 60
    while wanted not in seen and time.monotonic() < deadline:
        seen += os.read(terminal, 4096).decode(errors="replace")
    return seen


def test_a_terminal_shows_progress_and_ctrl_c_keeps_what_was_reached(stabcheck):
    terminal, device = pty.openpty()
    words = ("check", stabcheck.endless(), "-D", "top=1000000000,2", "--engine", "reference", "--json")
    with stabcheck.start(*words, stderr=device, env=stabcheck.environment | {"TERM": "xterm"}) as process:
        assert "1 of 2 instances" in read_until(terminal, "1 of 2 instances")
        process.send_signal(signal.SIGINT)
        results = json.loads(process.communicate(timeout=60)[0])["results"]
    assert process.returncode == 3
    assert (results[0]["properties"][0]["reason"], results[1]["properties"][0]["verdict"]) == (
        "interrupted",
        "holds",
    )


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color(stabcheck, no_color, coloured):
    terminal, device = pty.openpty()
    stabcheck(
        "check",
        "dijkstra_k",
        stdout=device,
        env=stabcheck.environment | {"TERM": "xterm", "NO_COLOR": no_color},
    )
    assert ("\x1b[" in read_until(terminal, "configurations")) == coloured


def test_verbose_logs_to_standard_error(stabcheck):
    run = stabcheck("check", "dijkstra_k", "-v", "-j", "3", "--engine", "reference", "--json")
    assert "3 threads" in run.stderr and "reference engine" in run.stderr
    json.loads(run.stdout)


def test_an_unwritable_path_is_reported_before_the_search(stabcheck):
    words = ("check", stabcheck.endless(), "--engine", "reference")
    assert "cannot write nowhere/page.html" in stabcheck.error(*words, "--html", "nowhere/page.html")
    assert "Is a directory" in stabcheck.error(*words, "--trace", ".")
    assert "is an input" in stabcheck.error(*words, "--trace", "./endless.stab")


def test_a_write_that_fails_leaves_the_old_file_and_the_other_outputs(stabcheck):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    stabcheck.write("page.html", "old")
    run = stabcheck(*NAIVE, "--html", "page.html", "--csv", "table.csv", status=2, preexec_fn=small_files)
    assert "cannot write page.html: File too large" in run.stderr and "violated" in run.stdout
    assert (stabcheck.files(), stabcheck.read("page.html")) == (["page.html", "table.csv"], "old")


def test_a_full_disk_or_closed_pipe_on_standard_output_is_an_error(stabcheck):
    with open("/dev/full", "w") as full:
        assert "No space left" in stabcheck.error("list", stdout=full)
    reader, writer = os.pipe()
    os.close(reader)
    assert "cannot write standard output: Broken pipe" in stabcheck.error(
        "check", "dijkstra_k", stdout=writer
    )


def test_list_show_help_and_version(stabcheck):
    assert "Dijkstra's K-state token ring" in stabcheck("list").stdout
    text = stabcheck("show", "unison").stdout
    assert stabcheck.result("check", "-", "-g", "ring:3", stdin=text)["params"] == {"K": 4, "alpha": 1}
    assert "closed legitimate" in stabcheck("show", "unison", "--imports").stdout
    assert "Examples:" in stabcheck("--help").stdout
    assert "--within" in stabcheck("measure", "--help").stdout
    assert stabcheck("--version").stdout.startswith("stabcheck ")


def test_imports_are_found_in_folders(stabcheck):
    stabcheck.write("parts/bit.stab", "var b : bool\naction Set: not b -> b := true")
    name = stabcheck.write("main.stab", "import bit\nproperty set for each node: eventually b")
    stabcheck.error("check", name, "-g", "path:2")
    stabcheck("check", "-I", "parts", "-g", "path:2", name)


def test_init_writes_files_that_pass_and_overwrites_nothing(stabcheck):
    stabcheck("init", "mine")
    assert stabcheck.files() == ["mine.stab", "mine.toml"]
    stabcheck("check", "mine.stab")
    stabcheck("gate", "mine.toml")
    assert "exists already" in stabcheck.error("init", "mine")
