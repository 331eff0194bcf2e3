"""Plants bugs in a scratch copy of the engines, one at a time, and requires CI's short run to catch each.

All are compiled in at once, each behind a test of the environment variable BUG. An argument is a
regular expression that selects some of them.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What the bug is, the file under checker/, an expression in it, and what the bug puts in its place. A
# condition that is guarded twice takes two entries with one name.
BUGS = [
    (
        "serialize towards a goal that is not closed",
        "reduce/serialization.cpp",
        "is_closed(terms.negation(waiting))",
        "true",
    ),
    ("serialize under strong fairness", "sieve/sieve.cpp", "cycles.serial != cycles.daemon", "false"),
    ("serialize moves towards any goal", "measure/measure.cpp", "is_terminal(clock.until)", "true"),
    ("take a symmetry on trust", "reduce/symmetry.cpp", "renames_literally(terms_, renaming_, a, b)", "true"),
    (
        "leave a block's lanes unrenamed",
        "sieve/block_orbits.cpp",
        "std::is_sorted(image.begin(), image.end())",
        "true",
    ),
    (
        "clear variables that others read",
        "reduce/dead_variables.cpp",
        "live | reads(own) | reads(others)",
        "live | reads(own)",
    ),
    ("drop the states in which a process rests", "reduce/recurrent_states.cpp", "!rests[row]", "true"),
    ("never visit a block again", "sieve/reliance.cpp", "sum == entry.sum", "true"),
    ("lose the bits that a shift carries", "sieve/kernels.cpp", "shift == 0", "true"),
    (
        "let a choice with draws leave its component",
        "analysis/end_components.cpp",
        "leaks || starved != 0",
        "starved != 0",
    ),
    ("take strong fairness for weak", "analysis/end_components.hpp", "fairness == Fairness::weak", "true"),
    ("keep a disabled process in its round", "measure/race.hpp", "still_enabled(waiting)", "waiting"),
    ("merge nodes whose starts differ", "reduce/symmetry.cpp", "instance.landmarks", "Landmarks{}"),
    (
        "merge nodes whose starts differ",
        "reduce/node_orbits.cpp",
        "std::array{start}",
        "std::array{model.terms().yes()}",
    ),
    ("merge nodes whose formulas differ", "reduce/symmetry.cpp", "instance.landmarks", "Landmarks{}"),
    (
        "merge nodes whose formulas differ",
        "reduce/node_orbits.cpp",
        "symmetries.maps(renaming, a, b)",
        "true",
    ),
    (
        "copy a time to an orbit that the goal does not respect",
        "measure/measure.cpp",
        "std::array{clock.until}",
        "std::array{model_.terms().yes()}",
    ),
    ("copy a time without renaming who waits", "reduce/orbits.hpp", "orbits_->processes_[i][p]", "p"),
    (
        "copy blocks to an orbit that the starts do not respect",
        "analysis/liveness.cpp",
        "formulas.push_back(territory_.start_formula)",
        "void()",
    ),
    (
        "try every move only alone",
        "sieve/block_cursor.hpp",
        "single.lingers && filter_->lingering_alone",
        "filter_->lingering_alone",
    ),
    ("try a watched move that may change nothing only alone", "sieve/sieve.cpp", "focus_ == nil", "true"),
    (
        "take every block to be without an inner cycle",
        "sieve/inner_steps.cpp",
        "!search_inner_cycle(visit)",
        "true",
    ),
    (
        "overlook an inner cycle of simultaneous steps",
        "sieve/inner_steps.cpp",
        "visit.cursor.for_each_inner_group(ends, live, strike_ends)",
        "void()",
    ),
    (
        "take blocks with other inner moves for the same",
        "sieve/block_cursor.cpp",
        "moves.inner.empty()",
        "true",
    ),
    (
        "overlook an inner move that writes a block's slot",
        "sieve/block_cursor.cpp",
        "inner_moves_.push_back(&move)",
        "void()",
    ),
    (
        "ask that an inner env step settle at once",
        "sieve/shrink_block.cpp",
        "Landing{set, settled.lanes}",
        "Landing{settled.lanes}",
    ),
    ("forget that an inner step may reach the next chunk", "sieve/inner_steps.cpp", "ahead + 1", "ahead"),
    ("skip the second half of a wide block", "sieve/kernels.hpp", "todo >> 64 != 0", "false"),
]
NAMES = list(dict.fromkeys(what for what, *_ in BUGS))
SWITCH = """#include <cstdlib>
inline bool planted(int bug) {
  static const int chosen = std::getenv("BUG") == nullptr ? -1 : std::atoi(std::getenv("BUG"));
  return bug == chosen;
}
"""


def plant(copy: Path) -> None:
    (copy / "planted.hpp").write_text("#pragma once\n" + SWITCH)
    for what, name, right, wrong in BUGS:
        number = NAMES.index(what)
        path = copy / "checker" / name
        pattern = r"\s+".join(map(re.escape, right.split()))
        text, found = re.subn(pattern, f"(planted({number}) ? {wrong} : {right})", path.read_text())
        if found != 1:
            sys.exit(f"{name} has {found} places that read: {right}")
        path.write_text('#include "planted.hpp"\n' + text)


def is_caught(copy: Path, bug: int) -> bool:
    command = ["timeout", "300", str(copy / "build/tests/differential_test"), "--abort"]
    return subprocess.run(command, env=os.environ | {"BUG": str(bug)}, capture_output=True).returncode != 0


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "stabcheck"
        subprocess.run(["git", "clone", "--quiet", ROOT, copy], check=True)
        plant(copy)
        subprocess.run([copy / "dev", "build", "differential_test"], check=True)
        if is_caught(copy, -1):
            sys.exit("the tests fail with no bug")
        missed = 0
        for number, what in enumerate(NAMES):
            if not re.search(sys.argv[1] if sys.argv[1:] else "", what):
                continue
            caught = is_caught(copy, number)
            print("caught:" if caught else "MISSED:", what, flush=True)
            missed += not caught
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
