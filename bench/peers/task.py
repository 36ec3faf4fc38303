"""What a peer is given: the bodies that Basin is sent, as CSV or NDJSON, and a stopwatch."""
import contextlib
import csv
import io
import json
import time
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Task:
    settings: dict
    lessons: list[str]
    cues: list[str]
    top: int
    clusters: int
    spent: dict = field(default_factory=dict)  # phase: nanoseconds of wall time and of CPU time

    @contextlib.contextmanager
    def timing(self, phase):
        wall, cpu = time.perf_counter_ns(), time.process_time_ns()
        yield
        self.spent[phase] = time.perf_counter_ns() - wall, time.process_time_ns() - cpu


def records(bodies):
    return [record for body in bodies for record in csv.DictReader(io.StringIO(body, newline=""))]


def matrix(bodies, dtype=float):
    return np.vstack([np.loadtxt(io.StringIO(body), dtype, delimiter=",", skiprows=1, ndmin=2) for body in bodies])


def objects(bodies):
    return [json.loads(line) for body in bodies for line in body.split("\n") if line]
