"""Whether and where a leaf splits: information gain under the Hoeffding bound."""

import math

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.normal import normal_cdf
from driftlab.jit.reductions import sum_of
from driftlab.learners.moa.estimates import (
    MIN_BRANCH_FRACTION,
    estimated_gain,
    gain_error_bound,
    threshold_at,
)
from driftlab.learners.moa.forest import (
    AT_MOST,
    EQUALS,
    HIGH,
    LEAF,
    LOW,
    MEAN,
    MULTIWAY,
    NONE,
    SCATTER,
    THRESHOLDS,
    Forest,
    add_child,
    discard_observers,
    subspace_feature,
    subspace_size,
)
from driftlab.learners.moa.observers import density, deviation, peak_and_width, value_count

_LN_2 = math.log(2)


@helper
def attempt_split(forest: Forest, leaf: int) -> bool:
    """Try to split a leaf. Returns whether it was split, or reset because no feature can split."""
    node, counts, rules = forest.nodes[leaf], forest.counts[leaf], forest.rules
    entropy = _entropy(counts, node.length)
    best = second = -np.inf
    feature, kind, threshold = NONE, LEAF, 0.0
    merit_range = _log2(max(2, node.length))
    weight = sum_of(counts, node.length)
    bound = math.sqrt(
        merit_range * merit_range * math.log(1 / rules.split_confidence) / (2 * weight)
    )
    cutoff = _candidate_cutoff(forest, leaf, entropy, 0.0 if bound < rules.tie_threshold else bound)
    if cutoff == np.inf:
        return False
    for n in range(subspace_size(forest)):
        if forest.gains[n] < cutoff:
            continue
        j = subspace_feature(forest, leaf, n)
        split_kind, split_threshold, merit = _best_split(forest, leaf, j, entropy)
        if split_kind == LEAF:
            continue
        if merit >= best:  # ties go to the later feature
            second, best = best, merit
            feature, kind, threshold = j, split_kind, split_threshold
        else:
            second = max(second, merit)

    if feature == NONE:
        node.majority_score = node.bayes_score = 0.0
        node.random = NONE
        discard_observers(forest, leaf)
        return True
    if not (best - second > bound or bound < rules.tie_threshold):
        return False

    node.feature, node.kind, node.threshold = feature, kind, threshold
    for branch in range(_split_distribution(forest, leaf, feature, kind, threshold) - 1, -1, -1):
        child, length = add_child(forest, leaf, branch), forest.branch_lengths[branch]
        for label in range(length):
            forest.counts[child, label] = forest.branches[branch, label]
        forest.nodes[child].length = length
        forest.nodes[child].weight_at_last_attempt = sum_of(forest.counts[child], length)
    discard_observers(forest, leaf)
    return True


@helper
def _candidate_cutoff(forest: Forest, leaf: int, entropy: float, required_lead: float) -> float:
    """Estimate `forest.gains`, and return a cutoff below which a feature is not in the top two.

    The cutoff is infinite if the best feature certainly lacks `required_lead` over the second. No
    exact gain is needed then.
    """
    best = second = -np.inf
    slack = 2 * gain_error_bound(forest.nodes[leaf].length)
    for n in range(subspace_size(forest)):
        if entropy - second < required_lead - slack:  # no gain exceeds the entropy
            return np.inf
        j, gain = subspace_feature(forest, leaf, n), np.nan
        if forest.value_starts[j] == forest.value_starts[j + 1]:
            low, high = _value_range(forest, leaf, j)
            gain = estimated_gain(forest, leaf, j, low, high, entropy) if low < high else -np.inf
        if math.isnan(gain):
            gain = _best_split(forest, leaf, j, entropy)[2]
        forest.gains[n] = gain
        best, second = max(best, gain), max(second, min(best, gain))
    return np.inf if best - second < required_lead - slack else second - slack


@helper
def _best_split(forest: Forest, leaf: int, j: int, entropy: float) -> tuple[int, float, float]:
    """A feature's best split: its kind, threshold and merit.

    The first of equal splits wins. The kind is LEAF if the feature has no split.
    """
    low, high = _value_range(forest, leaf, j)
    nominal = forest.value_starts[j] < forest.value_starts[j + 1]
    best = (LEAF, 0.0, -np.inf)
    for candidate in range(int(high) + 2 if nominal else THRESHOLDS):
        if nominal:
            kind, threshold = (EQUALS if candidate else MULTIWAY), candidate - 1.0
        else:
            kind, threshold = AT_MOST, threshold_at(low, high, candidate)
            if not low < threshold < high:
                continue
        merit = _information_gain(
            forest, _split_distribution(forest, leaf, j, kind, threshold), entropy
        )
        if best[0] == LEAF or merit > best[2]:
            best = (kind, threshold, merit)
    return best


@helper
def _value_range(forest: Forest, leaf: int, j: int) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for observer in forest.observer_of[leaf]:
        if observer != NONE:
            low = min(low, forest.moments[observer, LOW, j])
            high = max(high, forest.moments[observer, HIGH, j])
    return low, high


@helper
def _split_distribution(forest: Forest, leaf: int, j: int, kind: int, threshold: float) -> int:
    """Fill `forest.branches` with a split's class weights. Returns the number of branches."""
    count = int(_value_range(forest, leaf, j)[1]) + 1 if kind == MULTIWAY else 2
    forest.branches[:count] = 0
    forest.branch_lengths[:count] = 0
    for label, observer in enumerate(forest.observer_of[leaf]):
        if observer == NONE:
            continue
        moments, weight = forest.moments[observer], forest.observers[observer].weight
        if kind == MULTIWAY:
            for value in range(int(moments[HIGH, j]) + 1):
                _add_to_branch(forest, value, label, value_count(forest, observer, j, value))
        elif kind == EQUALS:
            # Weights are whole numbers, so the difference is exactly the other values' sum.
            # A branch counts a class only if it takes a value up to the class's highest.
            matching = value_count(forest, observer, j, int(threshold))
            if threshold <= moments[HIGH, j]:
                _add_to_branch(forest, 0, label, matching)
            if threshold > 0 or moments[HIGH, j] > 0:
                _add_to_branch(forest, 1, label, weight - matching)
        elif threshold < moments[LOW, j]:
            _add_to_branch(forest, 1, label, weight)
        elif threshold >= moments[HIGH, j]:
            _add_to_branch(forest, 0, label, weight)
        else:
            # Subtracting and adding `equal` changes the last bits, which must match MOA's.
            diff, sigma = threshold - moments[MEAN, j], deviation(moments[SCATTER, j], weight)
            equal = density(diff, *peak_and_width(sigma)) * weight
            z = diff / sigma if diff else 0.0
            less = normal_cdf(z) * weight - equal
            _add_to_branch(forest, 0, label, less + equal)
            _add_to_branch(forest, 1, label, max(weight - equal - less, 0.0))
    return count


@inlined
def _add_to_branch(forest: Forest, branch: int, label: int, weight: float) -> None:
    forest.branches[branch, label] += weight
    forest.branch_lengths[branch] = label + 1


@helper
def _information_gain(forest: Forest, count: int, entropy: float) -> float:
    branches, lengths = forest.branches, forest.branch_lengths
    total = 0.0
    for branch in range(count):
        total += sum_of(branches[branch], lengths[branch])
    large_branches, remaining = 0, 0.0
    for branch in range(count):
        weight = sum_of(branches[branch], lengths[branch])
        large_branches += weight / total > MIN_BRANCH_FRACTION
        remaining += weight * _entropy(branches[branch], lengths[branch])
    return entropy - remaining / total if large_branches >= 2 else -np.inf


@helper
def _entropy(weights: Floats, length: int) -> float:
    entropy = total = 0.0
    for label in range(length):
        if weights[label] > 0:
            entropy -= weights[label] * _log2(weights[label])
            total += weights[label]
    return (entropy + total * _log2(total)) / total if total > 0 else 0.0


@inlined
def _log2(value: float) -> float:
    return math.log(value) / _LN_2
