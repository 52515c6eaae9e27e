"""Growing one extremely randomised tree, on dense or sparse features."""

import numpy as np

from ...._core.arrays import Array
from ..._compiled import Rows, compiled

#: A tree learns exactly this many targets, which lets the compiler add them in one step.
N_TARGETS = 16


@compiled
def grow_tree(
    columns: Array,
    X: Rows,
    by_column: Rows,
    bag: Array,
    targets: Array,
    share: float,
    leaf_size: int,
    most_rows: int,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Return each node's feature, threshold and link, and sort ``bag`` by leaf.

    Dense features come as ``columns``, one row per feature. Sparse ones come as ``X`` and its
    transpose ``by_column``, and then ``columns`` has no width. Each split tries ``share`` of the
    features, on at most ``most_rows``.

    An inner node links to its two children, which are adjacent. A leaf links to the start of its
    rows in ``bag``, and holds minus their number in place of a feature.
    """
    n_features, is_dense = len(columns), columns.shape[1] > 0
    feature = np.empty(2 * len(bag), dtype=np.int32)
    threshold = np.zeros(2 * len(bag), dtype=np.float32)
    link = np.empty(2 * len(bag), dtype=np.int32)
    slots = np.zeros(n_features, dtype=np.int32)
    tried = np.empty(n_features, dtype=np.int32)
    cuts = np.empty(n_features, dtype=np.float32)
    sizes = np.empty(n_features, dtype=np.int32)
    sums = np.empty((n_features, N_TARGETS), dtype=np.float32)
    spread_column = np.zeros(len(targets), dtype=np.float32)
    total = np.empty(N_TARGETS, dtype=np.float32)
    for place in range(n_features):
        tried[place] = place

    # Every node starts as a leaf, and is then split if it can be.
    feature[0], link[0], n_nodes, node = -len(bag), 0, 1, -1
    while node + 1 < n_nodes:
        node += 1
        rows = bag[link[node] : link[node] - feature[node]]
        if len(rows) < 2 * leaf_size or _are_alike(rows, targets):
            continue
        sample = rows[:most_rows]
        for place in range(len(sample) if len(rows) > most_rows else 0):
            other = place + int(rng.random() * (len(rows) - place))
            rows[place], rows[other] = rows[other], rows[place]
        for target in range(N_TARGETS):
            total[target] = 0
        for row in sample:
            for target in range(N_TARGETS):
                total[target] += targets[row, target]

        best = -1
        for part in (share, 1.0):
            if is_dense:
                count = _try_dense(columns, sample, targets, part, tried, cuts, sizes, sums, rng)
            else:
                count = _try_sparse(X, sample, targets, part, slots, tried, cuts, sizes, sums, rng)
            best = _best_split(sums[:count], sizes, total, len(sample), leaf_size)
            if best >= 0:
                break
        if best < 0:
            continue

        if is_dense:
            n_left = _partition(rows, columns[tried[best]], cuts[best])
        else:
            n_left = _partition_sparse(rows, X, by_column, tried[best], cuts[best], spread_column)
        feature[n_nodes], link[n_nodes] = -n_left, link[node]
        feature[n_nodes + 1], link[n_nodes + 1] = n_left - len(rows), link[node] + n_left
        feature[node], threshold[node], link[node] = tried[best], cuts[best], n_nodes
        n_nodes += 2
    return feature[:n_nodes], threshold[:n_nodes], link[:n_nodes]


@compiled
def _are_alike(rows: Array, targets: Array) -> bool:
    for row in rows:
        for target in range(N_TARGETS):
            if targets[row, target] != targets[rows[0], target]:
                return False
    return True


@compiled
def _try_dense(
    columns: Array,
    rows: Array,
    targets: Array,
    share: float,
    tried: Array,
    cuts: Array,
    sizes: Array,
    sums: Array,
    rng: np.random.Generator,
) -> int:
    """Cut some features at random, and add up the targets of the rows above each cut."""
    count = max(int(share * len(columns)), 1)
    above = np.empty(len(rows), dtype=np.int32)
    for slot in range(count):
        other = slot + int(rng.random() * (len(columns) - slot))
        tried[slot], tried[other] = tried[other], tried[slot]
        values = columns[tried[slot]]
        low = high = values[rows[0]]
        for row in rows:
            low, high = min(low, values[row]), max(high, values[row])
        cuts[slot] = low + rng.random() * (high - low)
        cut, size, own = cuts[slot], 0, sums[slot]
        for row in rows:
            above[size] = row
            size += values[row] > cut
        sizes[slot] = size
        for target in range(N_TARGETS):
            own[target] = 0
        for place in range(size):
            added = targets[np.uint32(above[place])]
            for target in range(len(own)):
                own[target] += added[target]
    return count


@compiled
def _try_sparse(
    X: Rows,
    rows: Array,
    targets: Array,
    share: float,
    slots: Array,
    tried: Array,
    cuts: Array,
    sizes: Array,
    sums: Array,
    rng: np.random.Generator,
) -> int:
    """Cut some of the rows' features, and add up the targets on the side that has no zeros."""
    starts, features, values = X
    # A random hash picks the features, with no need to visit those that the rows lack.
    mixer = np.uint32(int(rng.random() * 2**31) * 2 + 1)
    offset, limit = np.uint32(int(rng.random() * 2**32)), np.uint32(share * (2**32 - 1))
    count, picked = 0, np.empty(len(slots) + 1, dtype=np.uint32)
    for row in rows:
        added = targets[row]
        n_picked = np.int64(0)
        for entry in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            picked[n_picked] = entry
            n_picked += np.uint32(np.uint32(features[entry]) * mixer + offset) <= limit
        for place in range(n_picked):
            feature, value = np.uint32(features[picked[place]]), values[picked[place]]
            if slots[feature] == 0:
                tried[count], cuts[count], sizes[count] = feature, value * rng.random(), 0
                for target in range(N_TARGETS):
                    sums[count, target] = 0
                count += 1
                slots[feature] = count
            slot = np.uint32(slots[feature] - 1)
            if (value > cuts[slot]) == (cuts[slot] >= 0):
                sizes[slot] += 1
                own = sums[slot]
                for target in range(len(own)):
                    own[target] += added[target]
    for seen in tried[:count]:
        slots[seen] = 0
    return count


@compiled
def _best_split(sums: Array, sizes: Array, total: Array, n_rows: int, leaf_size: int) -> int:
    """Return the cut that explains most of the targets' variance, or -1 if none is allowed."""
    best, best_gain = -1, -1.0
    for slot in range(len(sums)):
        size = sizes[slot]
        if min(size, n_rows - size) < leaf_size:
            continue
        share, squares = np.float32(size / n_rows), np.float32(0)
        for target in range(N_TARGETS):
            surplus = sums[slot, target] - share * total[target]
            squares += surplus * surplus
        gain = squares / (size * (n_rows - size))
        if gain > best_gain:
            best, best_gain = slot, gain
    return best


@compiled
def _partition(rows: Array, values: Array, cut: float) -> int:
    """Move the rows whose value is at most ``cut`` to the front, and return their number."""
    n_left = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[n_left] = rows[n_left], row
        n_left += values[row] <= cut
    return n_left


@compiled
def _partition_sparse(
    rows: Array, X: Rows, by_column: Rows, feature: int, cut: float, zeros: Array
) -> int:
    """Read the feature by column or by row, whichever is quicker, and leave ``zeros`` as it was."""
    first, end = by_column[0][feature], by_column[0][feature + 1]
    if end - first < 10 * len(rows):
        filled = by_column[1][first:end]
        for place in range(len(filled)):
            zeros[filled[place]] = by_column[2][first + place]
    else:
        filled, (starts, features, values) = rows, X
        for row in rows:
            entry = first_at_least(features, starts[row], starts[row + 1], feature)
            if entry < starts[row + 1] and features[entry] == feature:
                zeros[row] = values[entry]
    n_left = _partition(rows, zeros, cut)
    for row in filled:
        zeros[row] = 0
    return n_left


@compiled
def first_at_least(ordered: Array, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
