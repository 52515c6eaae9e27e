"""The algorithms as plain loops, written apart from the package's vectorised code."""

import numpy as np


def nearest(reference, k, queries=None):
    found = []
    for i, query in enumerate((reference if queries is None else queries).tolist()):
        distances = []
        for j, row in enumerate(reference.tolist()):
            if queries is None and i == j:
                continue
            total = 0.0
            for a, b in zip(query, row, strict=True):
                total += (a - b) * (a - b)
            distances.append((total, j))
        found.append([j for _, j in sorted(distances)[:k]])
    return found


def _scaled(column, value):
    spread = max(column) - min(column)
    return (value - min(column)) / spread if spread > 1e-6 else 0.0


def _snapped(vote, thresholds):
    return next((t for t in thresholds if abs(vote - t) <= 1e-6), vote)


def vote_once(X, known, weights, voters, high, low, branches):
    """Return the votes and the next weights; `known` holds +1, -1 or 0."""
    m, n = known.shape
    votes, updated = np.zeros((m, n)), np.zeros((m, n))
    for i, neighbours in enumerate(nearest(X, voters)):
        for j in range(n):
            mean = sum(weights[r, j] for r in neighbours) / max(len(neighbours), 1)
            votes[i, j] = _snapped(mean, (0, low, -low, high, -high))
    for j in range(n):
        column = votes[:, j].tolist()
        for i in range(m):
            if known[i, j] or not (known[:, j] == 1).any():
                branches.add("known" if known[i, j] else "never observed")
                votes[i, j] = updated[i, j] = known[i, j] or -1
            elif abs(column[i]) > high:
                branches.add("high")
                updated[i, j] = np.sign(column[i])
            elif abs(column[i]) < low:
                branches.add("low")
                updated[i, j] = -low
            else:
                branches.add("on a threshold" if abs(column[i]) in (low, high) else "middle")
                updated[i, j] = 2 * _scaled(column, column[i]) - 1
    return votes, updated


def mcwd(X, known, seeds, k, high, low, smoothing, fraction, max_iter, branches):
    """Return the labels, the scores, the rounds taken and the label correlations."""
    m, n = known.shape
    weights = np.where(seeds, -1.0, known)
    for rounds in range(1, max_iter + 1):
        votes, weights = vote_once(X, known, weights, k * rounds, high, low, branches)
        complete = [i for i in range(m) if 0 not in votes[i]]
        if len(complete) / m >= fraction:
            branches.add("enough rows" if rounds == 1 else "enough rows, later")
            break
    else:
        branches.add("max_iter")

    correlation = np.zeros((n, n))
    for a in range(n):
        with_a = [i for i in complete if votes[i, a] > 0]
        for b in range(n):
            both = sum(votes[i, b] > 0 for i in with_a)
            correlation[a, b] = (both + smoothing) / (len(with_a) + 2 * smoothing)
    labels = (votes > 0).astype(int)
    for j in range(n):
        support = [sum(correlation[a, j] for a in range(n) if votes[i, a] > 0) for i in range(m)]
        for i in range(m):
            if votes[i, j] == 0:
                labels[i, j] = _scaled(support, support[i]) > 0.5 + 1e-6
                branches.add(f"correlation gives {labels[i, j]}")
    return labels, votes, rounds, correlation


def mlknn(X, y, queries, k, smoothing):
    neighbours, posterior = nearest(X, k), np.zeros((len(queries), y.shape[1]))
    for j, column in enumerate(y.T):
        prior = (smoothing + column.sum()) / (2 * smoothing + len(X))
        tallies = [[0] * (k + 1), [0] * (k + 1)]
        for i, rows in enumerate(neighbours):
            tallies[column[i]][sum(column[r] for r in rows)] += 1
        for i, rows in enumerate(nearest(X, k, queries)):
            count = sum(column[r] for r in rows)
            no, yes = ((smoothing + t[count]) / (smoothing * (k + 1) + sum(t)) for t in tallies)
            posterior[i, j] = prior * yes / (prior * yes + (1 - prior) * no)
    return posterior
