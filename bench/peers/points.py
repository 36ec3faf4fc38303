"""The peers of a landscape, with their libraries' default settings unless a comment says otherwise."""
import faiss
import numpy as np
from sklearn.cluster import HDBSCAN, Birch
from sklearn.ensemble import IsolationForest
from sklearn.impute import KNNImputer
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from task import matrix, objects, records


def novelties(values):
    return [{"novelty": value} for value in values.tolist()]


def hdbscan(task):
    """Labels the rows that it learns. Its noise counts as one more cluster."""
    rows = matrix(task.lessons)
    with task.timing("learn"):
        clusters = HDBSCAN().fit_predict(rows)
    return [{"attractor": cluster} for cluster in clusters.tolist()]


def gaussian_mixture(task):
    """Is told how many clusters there are, and works on standardised columns."""
    rows = StandardScaler().fit_transform(matrix(task.lessons))
    with task.timing("learn"):
        clusters = GaussianMixture(task.clusters, random_state=0).fit_predict(rows)
    return [{"attractor": cluster} for cluster in clusters.tolist()]


def birch(task):
    """Only builds its tree, with a threshold that just fits a blob of unit width."""
    rows = matrix(task.lessons, np.float32)
    with task.timing("learn"):
        Birch(threshold=1.2 * np.sqrt(rows.shape[1]), n_clusters=None, compute_labels=False).fit(rows)
    return []


def isolate(task, rows, cues):
    with task.timing("learn"):
        forest = IsolationForest(random_state=0).fit(rows)
    with task.timing("recall"):
        normality = forest.score_samples(cues)
    return novelties(-normality)


def isolation_forest(task):
    return isolate(task, matrix(task.lessons, np.float32), matrix(task.cues, np.float32))


def isolation_forest_on_windows(task):
    size = task.settings["window"]
    windows = np.lib.stride_tricks.sliding_window_view(matrix(task.lessons)[:, 0], size).copy()
    return [{}] * (size - 1) + isolate(task, windows, windows)


def fifth_neighbour(task):
    """The distance from each learned row to its fifth nearest other, on standardised columns."""
    rows = StandardScaler().fit_transform(matrix(task.lessons))
    with task.timing("learn"):
        index = NearestNeighbors(n_neighbors=5).fit(rows)
    with task.timing("recall"):
        distances, _ = index.kneighbors()
    return novelties(distances[:, -1])


def bare_search(task):
    """Finds five exact neighbours and does nothing with them: about the least that a recall could cost."""
    rows, cues = matrix(task.lessons, np.float32), matrix(task.cues, np.float32)
    index = faiss.IndexFlatL2(rows.shape[1])
    index.add(rows)
    with task.timing("recall"):
        index.search(cues, 5)
    return []


def knn_imputer(task):
    """Works on standardised columns, where it does better than on raw ones."""
    names, rows = list(records(task.lessons[:1])[0]), matrix(task.lessons)
    scaler = StandardScaler().fit(rows)
    rows = scaler.transform(rows)
    cues = scaler.transform([[cue.get(name, np.nan) for name in names] for cue in objects(task.cues)])
    with task.timing("learn"):
        imputer = KNNImputer().fit(rows)
    with task.timing("recall"):
        filled = imputer.transform(cues)
    return [{"filled": dict(zip(names, row))} for row in scaler.inverse_transform(filled).tolist()]
