"""Runs a job and words its outcome as a row of a Markdown table."""

from dataclasses import astuple, dataclass, fields

import numpy as np

from benches.job import Absent, Job, MemoryCap, Race, Target
from benches.timing import added_megabytes, in_turns
from benches.tracks import Tracks

WRONG = "**WRONG**"
TIMES = "\N{MULTIPLICATION SIGN}"


@dataclass
class Row:
    job: str
    data: str
    against: str = ""
    ours: str = ""
    theirs: str = ""
    ratio: str = ""
    target: str = ""
    met: str = ""
    answers: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(astuple(self))} |"


def header() -> str:
    titles = [field.name.capitalize() for field in fields(Row)]
    return f"{Row(*titles)}\n{'|---' * len(titles)}|"


def run(job: Job, *, sample: int, budget: float, simd_level: str) -> Row:
    row = Row(job.name, job.data.name)
    try:
        tracks = job.data.draw(np.random.default_rng(sample))
        row.data += f", {tracks}"
        if isinstance(job, MemoryCap):
            _weigh(job, tracks, row)
        else:
            _race(job, tracks, row, budget, simd_level)
    except Absent as reason:
        row.met = f"skipped: {reason}"
    return row


def _weigh(job: MemoryCap, tracks: Tracks, row: Row) -> None:
    megabytes = added_megabytes(job.ours.prepare(tracks))
    row.ours, row.target = f"{megabytes:,.0f} MB", f"≤ {job.megabytes:,.0f} MB"
    row.met = _verdict(megabytes <= job.megabytes)


def _race(job: Race, tracks: Tracks, row: Row, budget: float, simd_level: str) -> None:
    row.against = job.theirs.name
    theirs, ours = in_turns(job.theirs.prepare(tracks), job.ours.prepare(tracks), budget=budget)
    theirs.seconds /= job.their_share
    speedup = theirs.seconds / ours.seconds
    row.ours, row.theirs, row.ratio = _time(ours.seconds), _time(theirs.seconds), _ratio(speedup)
    if job.target and (needed := job.target.at(simd_level)):
        row.target, row.met = _target(job.target, needed), _verdict(speedup >= needed)
    if job.check:
        agree = job.check.holds(job.ours.answer(ours.result), job.theirs.answer(theirs.result))
        row.answers = job.check.claim if agree else WRONG


def _time(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.9995e-3 else f"{seconds * 1e6:.3g} µs"


def _ratio(speedup: float) -> str:
    factor, meaning = (speedup, "as fast") if speedup >= 1 else (1 / speedup, "the time")
    return f"{float(f'{factor:.3g}'):,g}{TIMES} {meaning}"


def _target(target: Target, needed: float) -> str:
    bound = f"{'≥' if needed >= 1 else '≤'} {_ratio(needed)}"
    return bound if needed == target.speedup else f"{bound} ({target.speedup:g}{TIMES} on AVX-512)"


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"
