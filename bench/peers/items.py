"""The peers of a concepts memory. Kneser-Ney and EASE are written here in Python, from their published descriptions."""
from collections import Counter, defaultdict

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from task import objects

START = -1  # stands before each sequence


def numbered(task):
    """Returns the names of the learned items, and the lessons and cues as numbers. All unseen items share the next number."""
    numbers = {}
    lessons = [[numbers.setdefault(item, len(numbers)) for item in row["items"]] for row in objects(task.lessons)]
    cues = [[numbers.get(item, len(numbers)) for item in row["items"]] for row in objects(task.cues)]
    return list(numbers), lessons, cues


def counted(rows, names):
    """A sparse matrix of how often each row has each item, with a last column for unseen items."""
    places = [i for i, row in enumerate(rows) for _ in row], [item for row in rows for item in row]
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(rows), len(names) + 1))


def best(scores, names, top):
    """An answer that lists the learned items with the highest scores. The item seen first wins a tie."""
    scores = scores[:len(names)]
    rank = min(top, len(names))
    leaders = np.flatnonzero(scores >= np.partition(scores, -rank)[-rank])
    return {"next": [{"item": names[i]} for i in leaders[np.argsort(-scores[leaders], kind="stable")[:top]]]}


def kneser_ney(task, order=5, repeats=True):
    """Interpolated, with three discounts for each length of context (Chen and Goodman, 1998)."""
    names, lessons, cues = numbered(task)
    with task.timing("learn"):
        followers = defaultdict(Counter)
        for row in lessons:
            row = (START, *row)
            for end in range(1, len(row)):
                item = row[end]
                for begin in range(max(0, end - order), end + 1):
                    counts = followers[row[begin:end]]
                    counts[item] += 1
                    if counts[item] > 1:  # a shorter context counts each longer one only once
                        break
        seen = [Counter() for _ in range(order + 1)]  # by length of context: how many followers have each count
        for context, counts in followers.items():
            seen[len(context)].update(counts.values())
        discounts = [three_discounts(tally) for tally in seen]
    answers, arrays = [], {}
    for cue in cues:
        row, chances = (START, *cue), np.full(len(names) + 1, 1 / (len(names) + 1))
        for length in range(min(order, len(row)) + 1):
            if (context := row[len(row) - length:]) in followers:
                if context not in arrays:
                    arrays[context] = np.array(list(followers[context].items())).T
                items, counts = arrays[context]
                taken = discounts[length][np.minimum(counts, 3)]
                chances *= taken.sum() / counts.sum()
                chances[items] += (counts - taken) / counts.sum()
        if not repeats:
            chances[cue] = -1
        answers.append(best(chances, names, task.top))
    return answers


def three_discounts(tally):
    """What is taken from counts of 0, 1, 2, and 3 or more."""
    n = [tally[count] + 1 for count in range(5)]
    y = n[1] / (n[1] + 2 * n[2])
    return np.array([0] + [np.clip(k - (k + 1) * y * n[k + 1] / n[k], 0.1, k - 0.01) for k in (1, 2, 3)])


def ease(task, ridge=300, most=5000):
    """A linear map from items to items (Steck, 2019), over the commonest. Its ridge is the best of 30, 300 and 3,000."""
    names, lessons, cues = numbered(task)
    with task.timing("learn"):
        baskets = counted(lessons, names)
        share = baskets.sum(axis=0) / baskets.sum()
        common = np.argsort(-share, kind="stable")[:most]
        baskets = baskets[:, common]
        inverse = np.linalg.inv((baskets.T @ baskets).toarray() + ridge * np.eye(len(common), dtype=np.float32))
        weights = -inverse / np.diag(inverse)
    answers = []
    for cue, fit in zip(cues, counted(cues, names)[:, common] @ weights):
        scores = 1e-6 * share  # ranks the rare items
        scores[common] += fit
        scores[cue] = -np.inf
        answers.append(best(scores, names, task.top))
    return answers


def nearest_counts(task):
    """The distance to the nearest learned row, by the logarithm of each item's count."""
    names, lessons, cues = numbered(task)
    vectors = lambda rows: np.log1p(counted(rows, names).toarray().astype(float))
    with task.timing("learn"):
        index = NearestNeighbors(n_neighbors=1, metric="manhattan").fit(vectors(lessons))
    distances, _ = index.kneighbors(vectors(cues))
    return [{"surprise": round(distance, 9)} for distance in distances[:, 0].tolist()]
