"""The limits of docs/limits.md, as the whole program keeps them."""

import resource
import subprocess

import pytest
from conftest import COUNTER, ENDLESS

MEGABYTE = 1 << 20
LONG_RUN = ENDLESS + "property low: always forall p in nodes: p.x < top\nmeasure t: until false\n"


def cap_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MEGABYTE, 1024 * MEGABYTE))


def capped(stabcheck, words, status):
    run = stabcheck(*words.split(), "-j", "2", status=status, preexec_fn=cap_address_space)
    return run.stdout + run.stderr


def peak_memory(stabcheck, *words, stdin=""):
    """The exit status and the largest resident size. A process forked from pytest would inherit its size."""
    command = ["/usr/bin/time", "-f", "%M", stabcheck.path, *words]
    run = subprocess.run(
        command, cwd=stabcheck.folder, input=stdin, capture_output=True, text=True, timeout=120
    )
    return run, int(run.stderr.split()[-1]) * 1024


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("param a = " + "(" * 100_000, "nested more than 250 deep"),
        (" " * 3 * MEGABYTE, "at most 2 MB"),
        ("import a", "cycle"),
        ("def d60 = n " + "".join(f"def d{i} = d{i + 1} + d{i + 1} " for i in range(60)), "written out"),
        ("property q: always forall i in 0..3000000: forall j in 0..3000000: i >= j", "one evaluation"),
        ("var y : 0..4000000000 property q for each node: always sum(i in 0..y: i) >= 0", "1000000 values"),
    ],
    ids=["nesting", "size", "cycle", "defs", "quantifiers", "range"],
)
def test_a_protocol_past_a_limit_is_refused_within_a_gigabyte(stabcheck, text, message):
    uses_defs = "\nproperty q: always d0 > 0" if "d60" in text else ""
    stabcheck.write("a.stab", COUNTER + text + uses_defs)
    assert message in capped(stabcheck, "check a.stab", 2)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("check unison -g complete:100000", 2, "4000000 edges"),
        ("check unison -g connected:12", 2, "from 2 to 8"),
        ("check unison -g /dev/zero", 2, "64 MiB"),
        ("check unison -D K=1..100000000000", 2, "1000000 combinations"),
        ("gate /dev/zero", 2, "16 MB"),
        ("check unison -g ring:65", 3, "at most 64 processes"),
        ("check coloring -g ring:41", 3, "of memory"),
        ("measure herman -g ring:63", 3, "of memory"),
    ],
)
def test_an_instance_past_a_limit_is_refused_within_a_gigabyte(stabcheck, words, status, message):
    assert message in capped(stabcheck, words, status)


@pytest.mark.parametrize(
    "words",
    [
        "check lme_contest -g ring:4 -p closure --engine sparse",
        "check slex -p requirement_1",
        "check unison -g ring:6 -p convergence --engine reference",
        "check long.stab -p low",
        "measure long.stab",
    ],
)
def test_a_search_that_grows_stays_within_its_memory(stabcheck, words):
    stabcheck.write("long.stab", LONG_RUN)
    run, peak = peak_memory(stabcheck, *words.split(), "--memory", "64M", "-j", "2")
    assert run.returncode == 3 and "the limit is 64 MB" in run.stdout
    assert peak <= 64 * MEGABYTE


@pytest.mark.parametrize(
    ("words", "what"),
    [
        ("check coloring -g ring:1000000", "the graph"),
        ("simulate coloring -g complete:2500", "the graph"),
        ("check coloring -g ring:3..2500", "the graphs"),
        ("check coloring -g ring.txt", "the graph file"),
        ("check coloring -g -", "the graph file"),
        ("check wide.stab -g ring:1000", "the variables"),
        ("replay wide.json", "the variables"),
    ],
)
def test_a_graph_or_protocol_too_large_for_the_memory_is_not_built(stabcheck, words, what):
    stabcheck.write("wide.stab", COUNTER + "var spare : array[0 .. 1499] of bool")
    ring = "".join(f"{p} {(p + 1) % 300_000}\n" for p in range(300_000))
    stabcheck.write("ring.txt", ring)
    stabcheck("check", stabcheck.counter("property low: always false\n"), "--trace", "run.json", status=1)
    trace = (stabcheck.folder / "run.json").read_text()
    stabcheck.write("wide.json", trace.replace("var x :", "var spare : array[0 .. 699999] of bool var x :"))
    run, peak = peak_memory(stabcheck, *words.split(), "--memory", "64M", "-j", "2", stdin=ring)
    assert run.returncode == 3 and f"of memory for {what}" in run.stderr
    assert peak <= 64 * MEGABYTE


@pytest.mark.parametrize("words", ["check long.stab -p low", "measure long.stab"])
def test_a_run_too_large_to_tell_is_unknown(stabcheck, words):
    stabcheck.write("long.stab", LONG_RUN + "var spare : array[0 .. 199] of 0 .. 0")
    run, peak = peak_memory(stabcheck, *words.split(), "-D", "top=2000", "--memory", "64M", "-j", "2")
    assert run.returncode == 3 and "for the run that it found" in run.stdout
    assert peak <= 64 * MEGABYTE


def test_a_trace_too_large_for_the_memory_is_not_parsed(stabcheck):
    stabcheck.write("long.stab", LONG_RUN)
    stabcheck("check", "long.stab", "-p", "low", "-D", "top=5000", "--trace", "run.json", status=1)
    assert "memory for the trace" in stabcheck("replay", "run.json", "--memory", "2M", status=3).stderr
    assert "violated after 5000 steps" in stabcheck("replay", "run.json", "--memory", "64M").stdout


@pytest.mark.parametrize(
    "words",
    [
        "check slex -g complete:3 -p exclusion",
        "check coloring -g connected:8 -d all",
        "check coloring -g ring:19 -p convergence --no-reduce",
        "check long.stab -p low --search random --steps 1000000000",
        "measure coloring -g ring:12 --no-reduce",
        "measure dijkstra_k -g ring:8 --no-reduce --unit rounds",
        "simulate long.stab --steps 1000000000",
    ],
)
def test_a_timeout_ends_every_kind_of_work(stabcheck, words):
    stabcheck.write("long.stab", LONG_RUN)
    run = stabcheck(*words.split(), "--timeout", "0.3", status=3)
    assert "time limit" in run.stdout + run.stderr


def test_thousands_of_declarations_entries_and_instances(stabcheck):
    stabcheck.counter("".join(f"property p{i}: eventually legitimate\n" for i in range(1000)))
    assert stabcheck("check", "counter.stab").stdout.count("✓") == 1001
    stabcheck.counter("param spare = 0")
    stabcheck.write("a.toml", '[[check]]\nprotocol = "counter.stab"\nexpect = "holds"\n' * 2000)
    assert stabcheck("gate", "a.toml").stdout.endswith("2000 passed, 0 failed\n")
    assert "on all 3,000 instances" in stabcheck("check", "counter.stab", "-D", "spare=1..3000").stdout
