"""Runs Basin's peers for bench/compare: a task on each line of standard input, its outcome on a line of standard output.

A peer is a function of a Task. It times its own learning and recall, and returns answers shaped like Basin's.
"""
import os

# One thread each, and the BLAS kernels that suit this processor. The libraries read these as they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import json
import sys
import warnings
from functools import partial

import items
import labels
import points
from task import Task

PEERS = {
    "HDBSCAN": points.hdbscan,
    "Gaussian mixture, told k": points.gaussian_mixture,
    "Birch, told the width": points.birch,
    "IsolationForest": points.isolation_forest,
    "IsolationForest, offline": points.isolation_forest_on_windows,
    "5th neighbour": points.fifth_neighbour,
    "faiss, bare search": points.bare_search,
    "KNNImputer": points.knn_imputer,
    "Vowpal Wabbit": labels.vowpal_wabbit,
    "Vowpal Wabbit with pairs": partial(labels.vowpal_wabbit, options=["--quadratic", "::"]),
    "Kneser-Ney 5": items.kneser_ney,
    "Kneser-Ney 5, no repeats": partial(items.kneser_ney, repeats=False),
    "EASE": items.ease,
    "nearest counts": items.nearest_counts,
}

warnings.simplefilter("ignore", FutureWarning)
warm = set()
for line in sys.stdin:
    request = json.loads(line)
    name = request.pop("peer")
    if name not in warm:  # a library's first call pays for loading, which is no part of its speed
        PEERS[name](Task(**request | {"lessons": request["lessons"][:1], "cues": request["cues"][:1]}))
        warm.add(name)
    task = Task(**request)
    answers = PEERS[name](task)
    print(json.dumps({"answers": answers, **task.spent}), flush=True)
