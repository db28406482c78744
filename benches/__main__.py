"""Time waykin beside its peers, and print the ratios as a Markdown table.

Set WAYKIN_SIMD (avx512, avx2, neon or baseline) to force a vector level, and CGAL_PREFIX to
the folder that holds CGAL's include/. The exit status is 1 if any answers disagree.
"""

import argparse
import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module

from waykin import _core

from benches import jobs, report
from benches.job import Job
from benches.timing import cpu_name


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benches", description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", help="run only jobs with all these words in their topic, name or data")
    add("--sample", type=int, default=0, metavar="N", help="which seeded subset of the data to use")
    add("--seconds", type=float, default=1.5, help="how long each job keeps taking turns")
    add("--slow", action="store_true", help="include the jobs that take a minute or so")
    add("--list", action="store_true", help="name the jobs without running them")
    return parser.parse_args()


def all_jobs() -> Iterator[tuple[str, Job]]:
    for topic in pkgutil.iter_modules(jobs.__path__):
        for job in import_module(f"{jobs.__name__}.{topic.name}").JOBS:
            yield f"{topic.name}: {job.name}, {job.data.name}", job


def fold(text: str) -> str:
    return text.casefold().replace("é", "e")


def main() -> None:
    options = parse_arguments()
    chosen = [
        (title, job)
        for title, job in all_jobs()
        if all(fold(word) in fold(title) for word in options.words)
        and (options.slow or not job.slow)
    ]
    if not chosen:
        sys.exit("No job has all those words. See --list, and --slow.")
    if options.list:
        print(*(title for title, _ in chosen), sep="\n")
        return

    level = _core.simd_level()
    print(f"{cpu_name()}, {level}, sample {options.sample}. One thread unless stated.\n")
    print(report.header())
    wrong = False
    for _, job in chosen:
        row = report.run(job, sample=options.sample, budget=options.seconds, simd_level=level)
        print(row, flush=True)
        wrong |= row.answers == report.WRONG
    sys.exit(int(wrong))


if __name__ == "__main__":
    main()
