"""`mixture` as docs/mixture.md describes it, with lists and whole arrays."""

import math
from collections import deque

import numpy as np
from scipy.special import expit, softmax

CAPACITY, NEAREST = 4096, 12


class JavaRandom:
    def __init__(self, seed):
        self.state = seed ^ 0x5DEECE66D

    def bits(self, count):
        self.state = (self.state * 0x5DEECE66D + 11) % 2**48
        return self.state >> (48 - count)

    def uniform(self):
        return ((self.bits(26) << 27) + self.bits(27)) / 2**53

    def below(self, bound):
        while True:
            bits = self.bits(31)
            if bound & (bound - 1) == 0:
                return bits * bound >> 31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound


def is_due(seen, period):
    fitting = [p for p in (period >> n for n in range(8)) if 0 < 8 * p <= seen]
    return seen % max(fitting, default=1) == 0


def goes_left(values, threshold, nominal):
    return np.where(nominal, values == threshold, values <= threshold)


def purity(labels):
    return (np.bincount(labels) ** 2).sum() / len(labels)


class Tree:
    def __init__(self, rows, labels, nominal, classes, random):
        self.nominal, order = nominal, list(range(len(nominal)))
        self.nodes = [{"members": np.arange(len(rows))}]
        for node in self.nodes:  # the list grows during the loop
            own = node["members"]
            node["counts"] = np.bincount(labels[own], minlength=classes)
            if len(set(labels[own])) < 2 or len(own) < 6 or len(self.nodes) + 2 > 767:
                continue
            sample, best = own[:250], 1e-9
            for n in range(min(math.ceil(2 * math.sqrt(len(order))), len(order))):
                other = n + random.below(len(order) - n)
                order[n], order[other] = order[other], order[n]
                values, y = rows[sample, order[n]], labels[sample]
                for threshold in np.unique(values[:8]):
                    left = goes_left(values, threshold, nominal[order[n]])
                    gain = -1 if left.all() else purity(y[left]) + purity(y[~left]) - purity(y)
                    if gain > best:
                        best, node["test"] = gain, (order[n], threshold)
            if "test" in node:
                j, threshold = node["test"]
                left = goes_left(rows[own, j], threshold, nominal[j])
                node["children"] = [{"members": own[~left]}, {"members": own[left]}]
                self.nodes += node["children"][::-1]

    def counts(self, row):
        node = self.nodes[0]
        while "test" in node:
            j, threshold = node["test"]
            node = node["children"][int(goes_left(row[j], threshold, self.nominal[j]))]
        return node["counts"]


def softmax_over(known, scores):
    return softmax(np.where(known, scores, -np.inf), axis=-1) if known.any() else 0 * scores


class LongMemory:
    def __init__(self, value_counts, classes, capacity=32768, seed=1):
        self.nominal, self.capacity = np.array(value_counts) > 0, capacity
        self.first_values = np.cumsum([0, *value_counts])[:-1][self.nominal]
        self.reservoir, self.seen, self.grown, self.random = [], 0, 0, JavaRandom(seed)
        self.known, self.intercepts = np.zeros(classes, bool), np.zeros(classes)
        self.features, self.thresholds = np.zeros((32, 6), int), np.zeros((32, 6))
        self.values = np.zeros((32, 64, classes))
        self.offsets, self.curvatures = np.zeros((2, sum(value_counts), classes))

    def scores(self, rows):
        left = goes_left(rows[..., self.features], self.thresholds, self.nominal[self.features])
        leaves = ~left @ 2 ** np.arange(6)[::-1]
        return self.intercepts + self.values[np.arange(32), leaves].sum(axis=-2)

    def own_values(self, row):
        return self.first_values + row[self.nominal].astype(int)

    def probabilities(self, row):
        scores, offsets = self.scores(row), self.offsets[self.own_values(row)].sum(axis=0)
        return softmax_over(self.known, np.array([scores, scores + offsets]))

    def learn(self, row, label):
        p, own = self.probabilities(row)[1], self.own_values(row)
        self.curvatures[own] = np.minimum(self.curvatures[own] + p * (1 - p), 1000)
        self.offsets[own] += (np.eye(len(p))[label] - p) / (self.curvatures[own] + 5 + len(own))
        self.known[label], self.seen = True, self.seen + 1
        slot = self.random.below(min(self.seen, 2 * self.capacity))
        if len(self.reservoir) < self.capacity:
            self.reservoir.append((row, label))
            self.reservoir[-1] = self.reservoir[slot]
        if slot < self.capacity:
            self.reservoir[slot] = row, label
        if self.seen % (128 if self.seen < 2048 else 256) == 0:
            self.grow(*map(np.array, zip(*self.reservoir, strict=True)))

    def grow(self, rows, labels):
        tree, classes = self.grown % 32, len(self.known)
        self.values[tree], self.intercepts = 0, np.log(np.bincount(labels, None, classes) + 1)
        batches = math.ceil(len(rows) / min(4096, math.ceil(32768 / self.known.sum())))
        batch = slice(*(len(rows) * (self.grown % batches + end) // batches for end in (0, 1)))
        rows, labels, self.grown = rows[batch], labels[batch], self.grown + 1
        p = softmax_over(self.known, self.scores(rows))
        gradients, curvatures = np.eye(classes)[labels] - p, p * (1 - p)
        direction = [self.random.uniform() if known else 0 for known in self.known]
        leaves = self.choose_tests(tree, rows, gradients @ direction, curvatures.sum(axis=1))
        members = np.arange(64)[:, None] == leaves
        penalty = 1 + 100 * curvatures.mean(axis=0)
        self.values[tree] = 0.15 * (members @ gradients) / (members @ curvatures + penalty)

    def choose_tests(self, tree, rows, gradients, curvatures):
        width, tests = rows.shape[1], []
        wanted = min(16 + width // 4, width)
        for j in range(width):
            if self.random.below(width - j) < wanted:
                drawn, wanted = [self.random.below(len(rows)) for _ in range(16)], wanted - 1
                tests += [(j, threshold) for threshold in np.unique(rows[drawn, j])]
        rights = [~goes_left(rows[:, j], threshold, self.nominal[j]) for j, threshold in tests]
        leaves, penalty = np.zeros(len(rows), int), 1 + 100 * curvatures.mean()
        for level in range(6):
            best, parents = -1, leaves
            for test, right in zip(tests, rights, strict=True):
                split = 2 * parents + right
                gains = np.bincount(split, gradients) ** 2
                gain = (gains / (np.bincount(split, curvatures) + penalty)).sum()
                if gain > best + 1e-9:
                    best, leaves = gain, split
                    self.features[tree, level], self.thresholds[tree, level] = test
        return leaves


class Mixer:
    def __init__(self, weights, variance, noise):
        self.weights, self.variance, self.noise = weights / weights.sum(), variance, noise
        self.covariance = variance * np.eye(len(weights))

    def learn(self, evidence, known, label):
        gradient = evidence[:, label] - evidence @ softmax_over(known, self.weights @ evidence)
        precision = np.linalg.inv(self.covariance) + np.outer(gradient, gradient)
        self.covariance = np.linalg.inv(precision)
        self.weights = self.weights + self.covariance @ gradient
        below_start = self.covariance.diagonal() < self.variance - 1e-12
        self.covariance += np.diag(self.noise * below_start)


class Mixture:
    """The mixture with all its short-lived experts switched on."""

    def __init__(self, value_counts, classes, long_memory=True, seed=1):
        self.value_counts, self.classes = value_counts, classes
        self.nominal, width = np.array(value_counts) > 0, len(value_counts)
        self.rows, self.labels = np.zeros((0, width)), np.zeros(0, int)  # the newest first
        self.seen, self.known, self.random = 0, np.zeros(classes, bool), JavaRandom(seed)
        self.middle, self.range = np.zeros(width), np.ones(width)
        self.mean, self.deviation, self.weight = np.zeros((3, width))
        self.forests = {500: deque(maxlen=10), CAPACITY: deque(maxlen=10)}
        self.coefficients = np.zeros((3, width + 1 + sum(value_counts), classes))
        self.long_memory = LongMemory(value_counts, classes, seed=seed) if long_memory else None
        short = np.arange(22 if long_memory else 20) < 20
        self.mixers, self.log_odds = [Mixer(short, 0.02, 2e-6)], 3
        if long_memory:
            self.mixers.append(Mixer(~short, 1e-3, 1e-10))

    def scaled(self, rows):
        return np.where(self.nominal, rows, ((rows - self.middle) / self.range).clip(-3, 3))

    def inputs(self, row):
        varies = ~self.nominal & (self.deviation > 0)
        z = (self.scaled(row) - self.mean) / np.where(varies, self.deviation, np.inf)
        flags = [1.5 * (np.arange(n) == v) for n, v in zip(self.value_counts, row, strict=True)]
        return np.concatenate([z.clip(-4, 4), [1], *flags])

    def weighted_counts(self, labels, weights):
        return np.bincount(labels, weights[: len(labels)], self.classes)

    def evidence(self, row):
        votes, ranks = [], np.arange(1, NEAREST + 1)
        parts = np.minimum((self.scaled(self.rows) - self.scaled(row)) ** 2, 1)
        for squares in (parts.sum(axis=1), parts @ self.weight):
            for horizon in (50, 400, CAPACITY):
                near = np.argsort(squares[:horizon], kind="stable")[:NEAREST]
                closeness = (squares[near[:1]] + 1e-12) / (squares[near] + 1e-12)
                votes.append(
                    self.weighted_counts(self.labels[near], closeness**3 / ranks[: len(near)])
                )
                votes.append(self.weighted_counts(self.labels[near], ranks**-0.5))
        for trees in self.forests.values():
            leaves = [tree.counts(row) for tree in trees]
            # A tree that was never grown is one leaf.
            leaves += [np.bincount(self.labels, minlength=self.classes)] * (10 - len(trees))
            votes.append(sum(counts / (counts.sum() + 1) for counts in leaves))
        votes += list(softmax_over(self.known, self.inputs(row) @ self.coefficients))
        recent = self.labels[:502].tolist()
        for length in (1, 2):
            ages = [
                a
                for a in range(len(recent) - 2)
                if recent[a + 1 : a + 1 + length] == recent[:length]
            ]
            votes.append(self.weighted_counts(self.labels[ages], 0.99 ** np.array(ages)))
        votes.append(self.weighted_counts(self.labels[:50], 0.9 ** np.arange(50)))
        if self.long_memory:
            votes += list(self.long_memory.probabilities(row))
        shares = np.array(votes) / np.maximum(np.sum(votes, axis=1, keepdims=True), 1e-300)
        return np.log(shares + 0.02) - math.log(0.02)

    def predict(self, row):
        """The probabilities, and the note for `learn`."""
        evidence = self.evidence(row)
        said = [softmax_over(self.known, mixer.weights @ evidence) for mixer in self.mixers]
        share = expit(self.log_odds)
        return share * said[0] + (1 - share) * said[-1], (evidence, said)

    def learn(self, row, label, note, late):
        evidence, said = note
        if abs(evidence[:, label]).max() > 1e-14:
            for mixer in self.mixers:
                mixer.learn(evidence, self.known, label)
            self.log_odds += 0.02 * math.log((said[0][label] + 0.02) / (said[-1][label] + 0.02))
        elif late:
            self.log_odds -= 0.005
        self.log_odds = np.clip(self.log_odds, -10, 10)
        if self.long_memory:
            self.long_memory.learn(row, label)
        x = self.inputs(row)
        errors = np.eye(self.classes)[label] - softmax_over(self.known, x @ self.coefficients)
        for coefficients, step, error in zip(
            self.coefficients, (2, 0.3, 0.04), errors, strict=True
        ):
            coefficients += step / max(x @ x, len(row) / 2 + 1) * np.outer(x, error)
        self.rows = np.vstack([row, self.rows])[:CAPACITY]
        self.labels = np.append(label, self.labels)[:CAPACITY]
        self.known[label], self.seen = True, self.seen + 1
        if is_due(self.seen, 128):
            self.rescale(self.rows[:1000], self.labels[:1000])
        for (horizon, trees), period in zip(self.forests.items(), (32, 128), strict=True):
            for tree in trees:
                tree.counts(row)[label] += 1
            if is_due(self.seen, period):
                sample_size = min(horizon, len(self.rows))
                drawn = [self.random.below(sample_size) for _ in range(sample_size)]
                sample = self.rows[drawn], self.labels[drawn]
                trees.append(Tree(*sample, self.nominal, self.classes, self.random))

    def rescale(self, rows, labels):
        ordered, tail = np.sort(rows, axis=0), len(rows) // 40
        low, high = np.where(
            ordered[tail] < ordered[-1 - tail], ordered[[tail, -1 - tail]], ordered[[0, -1]]
        )
        self.middle, self.range = (low + high) / 2, np.where(high > low, high - low, 1)
        for j, values in enumerate(self.scaled(rows).T):
            self.mean[j], table = values.mean(), values[:, None]
            if self.nominal[j]:  # two values lie 1 apart
                table = (table == np.arange(self.value_counts[j])) / math.sqrt(2)
            variance = table.var(axis=0).sum()
            within = sum(
                (labels == c).mean() * table[labels == c].var(axis=0).sum() for c in set(labels)
            )
            self.deviation[j] = self.weight[j] = 0
            if variance > 1e-9:
                between = np.clip(1 - within / variance, 0, 0.95)
                self.deviation[j] = math.sqrt(variance)
                self.weight[j] = (between / (1 - between) + 0.002) / variance


def probabilities(stream, delays, long_memory):
    """Row i is learned once row i + delays[i] has been predicted."""
    twin = Mixture(stream.schema.value_counts, len(stream.schema.classes), long_memory)
    due, said = np.arange(len(stream)) + delays, []
    for at, row in enumerate(stream.features):
        said.append(twin.predict(row))
        for i in np.flatnonzero(due == at):
            twin.learn(stream.features[i], stream.labels[i], said[i][1], late=i < at)
    return np.array([found for found, _ in said])
