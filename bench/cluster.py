"""Times stabcheck-mpi with 1, 2 and 4 ranks of one thread, and prints a Markdown table."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.ours import PROGRAM

WORKLOADS = [
    "check unison -g ring:8 -p convergence",
    "check unison -g ring:8 -D alpha=8 -p convergence",
    "check dijkstra_k -g ring:10 -d central -p convergence",
    "check dijkstra_3 -g ring:19 -d central -p convergence",
    "check lme_contest -g ring:5",
]
# The first touch of a page can cost more than the search, and varies from run to run.
REPEATS = 3
# Less than one process needs for the first workload.
TIGHT_MEMORY = "200M"
ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass(frozen=True)
class Run:
    seconds: float  # of the search
    status: int
    megabytes: float  # the greatest peak of a rank
    exchanged: str  # bytes for each configuration


def measure(words: str, ranks: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        usage = Path(folder) / "usage"
        command = ["mpirun", "--oversubscribe", "--mca", "btl", "self,vader", "-n", str(ranks)]
        command += ["--bind-to", "none"]
        command += ["/usr/bin/time", "-q", "-f", "%M", "-a", "-o", str(usage), f"{PROGRAM}-mpi"]
        done = subprocess.run(
            [*command, *words.split(), "-j", "1", "-v"], env=ENVIRONMENT, capture_output=True, text=True
        )
        megabytes = max(map(int, usage.read_text().split())) * 1024 / 1e6
    seconds = re.findall(r"engine, ([\d.]+) s", done.stderr)[0]
    exchanged = re.findall(r"(\S+) bytes for each configuration", done.stderr) or ["0"]
    return Run(float(seconds), done.returncode, megabytes, exchanged[0])


def side_by_side(words: str) -> Run:
    """Two jobs of one rank at once. They slow each other as two ranks do, though neither waits."""
    with ThreadPoolExecutor(2) as pool:
        return max(pool.map(measure, [words] * 2, [1] * 2), key=lambda run: run.seconds)


def row(words: str) -> str:
    four = measure(words, 4)
    turns = [(measure(words, 1), measure(words, 2), side_by_side(words)) for _ in range(REPEATS)]
    if any(run.status != 0 for turn in turns for run in (*turn, four)):
        sys.exit(f"{words} does not exit with 0 on every number of ranks")
    one, two, both = (statistics.median(run.seconds for run in runs) for runs in zip(*turns, strict=True))
    times = [f"{one:.3g}", f"{two:.3g}", f"{one / two:.2f}", f"{2 * one / both:.2f}"]
    alone, pair, _ = turns[0]
    memory = [f"{alone.megabytes:,.0f}", f"{four.megabytes:,.0f} ({four.megabytes / alone.megabytes:.0%})"]
    return "| " + " | ".join([f"`{words}`", *times, *memory, pair.exchanged, four.exchanged]) + " |"


def main() -> None:
    times = "1 rank, s | 2 ranks, s | Speed-up | Two jobs"
    print(f"| Workload | {times} | 1 rank, MB | 4 ranks, MB | Bytes, 2 ranks | Bytes, 4 ranks |")
    print("|---|" + "--:|" * 8)
    for words in WORKLOADS:
        print(row(words), flush=True)
    tight = f"{WORKLOADS[0]} --memory {TIGHT_MEMORY}"
    one, four = (measure(tight, ranks).status for ranks in (1, 4))
    print(f"\n`{tight}` exits with {one} on one rank and {four} on four.")


if __name__ == "__main__":
    main()
