"""Times stabcheck-mpi with 1, 2 and 4 ranks of one thread, and prints a Markdown table."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.ours import PROGRAM

WORKLOADS = [
    "check unison -g ring:8 -p convergence",
    "check unison -g ring:8 -D alpha=8 -p convergence",
    "check dijkstra_k -g ring:10 -d central -p convergence --no-reduce",
    "check dijkstra_k -g ring:10 -d central -p convergence",
    "check dijkstra_3 -g ring:19 -d central -p convergence",
    "check lme_contest -g ring:5",
]
# The first touch of a page can cost more than the search, and varies from run to run.
REPEATS = 3
# Less than one process needs for the first workload.
TIGHT_MEMORY = "200M"
ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass(frozen=True, order=True)
class Run:
    seconds: float  # of the search
    status: int
    megabytes: float  # the greatest peak of a rank
    exchanged: str  # bytes for each configuration


def measure(words: str, ranks: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        usage = Path(folder) / "usage"
        command = ["mpirun", "--oversubscribe", "--mca", "btl", "self,vader", "-n", str(ranks)]
        command += ["/usr/bin/time", "-q", "-f", "%M", "-a", "-o", str(usage), f"{PROGRAM}-mpi"]
        done = subprocess.run(
            [*command, *words.split(), "-j", "1", "-v"], env=ENVIRONMENT, capture_output=True, text=True
        )
        megabytes = max(map(int, usage.read_text().split())) * 1024 / 1e6
    seconds = re.findall(r"engine, ([\d.]+) s", done.stderr)[0]
    exchanged = re.findall(r"(\S+) bytes for each configuration", done.stderr) or ["0"]
    return Run(float(seconds), done.returncode, megabytes, exchanged[0])


def row(words: str) -> str:
    one, two = (sorted(measure(words, ranks) for _ in range(REPEATS))[REPEATS // 2] for ranks in (1, 2))
    four = measure(words, 4)
    if {one.status, two.status, four.status} != {0}:
        sys.exit(f"{words} does not exit with 0 on every number of ranks")
    times = [f"{one.seconds:.3g}", f"{two.seconds:.3g}", f"{one.seconds / two.seconds:.2f}"]
    memory = [f"{one.megabytes:,.0f}", f"{four.megabytes:,.0f} ({four.megabytes / one.megabytes:.0%})"]
    return "| " + " | ".join([f"`{words}`", *times, *memory, two.exchanged, four.exchanged]) + " |"


def main() -> None:
    print("| Workload | 1 rank, s | 2 ranks, s | Speed-up | 1 rank, MB | 4 ranks, MB | Bytes, 2 | Bytes, 4 |")
    print("|---|" + "--:|" * 7)
    for words in WORKLOADS:
        print(row(words), flush=True)
    tight = f"{WORKLOADS[0]} --memory {TIGHT_MEMORY}"
    one, four = (measure(tight, ranks).status for ranks in (1, 4))
    print(f"\n`{tight}` exits with {one} on one rank and {four} on four.")


if __name__ == "__main__":
    main()
