"""The automaton and its two baselines, row by row and as the paper describes them.

Each takes a function that fits the base learner, since the base learners are tested separately.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np
from scipy.stats import binomtest

from twins.syncstream import robust_range


class Strategy:
    def __init__(self, stream, settings, fit):
        self.x, self.y, self.schema = stream.features, stream.labels, stream.schema
        self.settings, self.fit, self.m = settings, fit, settings.horizon
        self.outcomes, self.predictions, self.fits, self.model = [], [], [], None
        for row in range(len(stream)):
            predicted = self.model(self.x[row : row + 1]).argmax() if self.model else -1
            self.predictions.append(predicted)
            if self.model:
                self.outcomes = [*self.outcomes, predicted == self.y[row]][-20 * self.m :]
            self.store(row)
            if self.is_due(row + 1 - max(self.fits, default=0)):
                self.model = self.refit(row)
                self.fits.append(row + 1)

    def threshold(self):
        if self.settings.threshold:
            return self.settings.threshold
        long_run = np.mean(self.outcomes)
        error = np.sqrt(long_run * (1 - long_run) / self.m)
        return max(long_run - self.settings.tolerance * error, 1 / len(self.schema.classes))

    def is_due(self, since_fit):
        if since_fit < self.m or (self.model and since_fit < self.settings.gap):
            return False
        return not self.model or np.mean(self.outcomes[-self.m :]) < self.threshold()

    def fitted_on(self, rows):
        return self.fit(self.x[rows], self.y[rows]).probabilities


class Windowing(Strategy):
    window = ()

    def store(self, row):
        self.window = [*self.window, row][-self.settings.window :]

    def refit(self, row):
        if self.settings.shrinks:
            self.window = self.window[-max(len(self.window) - len(self.window) // 5, self.m) :]
        return self.fitted_on(self.window)


class Ensemble(Strategy):
    chunk = members = ()

    def store(self, row):
        self.chunk = [*self.chunk, row][-self.settings.chunk_size :]

    def is_due(self, since_fit):
        if self.model and self.settings.refit == "chunk":
            return since_fit == self.settings.chunk_size
        return super().is_due(since_fit)

    def errors(self, model, rows):
        return [
            (1 - shares[self.y[row]]) ** 2
            for row, shares in zip(rows, model(self.x[rows]), strict=True)
        ]

    def refit(self, row):
        chunk, self.chunk = self.chunk, []
        shares = np.bincount(self.y[chunk]) / len(chunk)
        random_error = sum(shares * (1 - shares) ** 2)
        held_out = []
        for fold in (chunk[start::5] for start in range(5)):
            held_out += self.errors(self.fitted_on([r for r in chunk if r not in fold]), fold)
        newest = self.fitted_on(chunk)
        weighted = [(random_error - np.mean(held_out), newest)]
        weighted += [(random_error - np.mean(self.errors(m, chunk)), m) for m in self.members]
        weighted = sorted(weighted, key=lambda pair: -pair[0])[: self.settings.members]
        self.members = [model for _, model in weighted]
        if weighted[0][0] <= 0:
            return newest
        return lambda rows: sum(max(weight, 0) * model(rows) for weight, model in weighted)


@dataclass
class Cell:
    row: int
    timetag: float
    weight: float


class Automaton(Strategy):
    cells, changes = (), 0

    def cell_coordinates(self, rows):
        coordinates = self.x[rows].copy()
        for j, feature in enumerate(self.schema.features):
            if not feature.values:
                bins, spread = self.settings.bins, self.spreads[j]
                scaled = (coordinates[:, j] - self.lows[j]) * (bins / spread if spread else 0)
                coordinates[:, j] = np.clip(scaled, 0, bins - 1).astype(int)
        return coordinates

    def radius(self, active):
        sizes = [len(f.values) if f.values else self.settings.bins for f in self.schema.features]
        gaps = [np.abs(np.arange(n) - np.arange(n)[:, None]) for n in sizes]
        if self.settings.neighbourhood == "cell":
            return 0
        steps = reduce(np.convolve, [np.bincount(gap.ravel()) for gap in gaps])
        for radius in count(1):
            share = np.prod([(gap <= radius).mean() for gap in gaps])
            if self.settings.neighbourhood == "von-neumann":
                share = steps[: radius + 1].sum() / steps.sum()
            if share == 1 or active * share >= 4:
                return self.settings.radius or radius

    def within(self, radius, row):
        gaps = np.abs(
            self.cell_coordinates([cell.row for cell in self.cells]) - self.cell_coordinates([row])
        )
        distances = gaps.sum(1) if self.settings.neighbourhood == "von-neumann" else gaps.max(1)
        return [
            cell for cell, distance in zip(self.cells, distances, strict=True) if distance <= radius
        ]

    def is_local(self, neighbours):
        return neighbours <= (self.settings.max_neighbours or np.inf)

    def store(self, row):
        full = self.settings.lifetime
        if row % 512 == 0 or row.bit_count() == 1:
            past = self.x[max(row + 1 - full, 0) : row + 1]
            self.lows, self.spreads = past.min(axis=0), np.ptp(past, axis=0)
            if self.settings.scaling == "robust":
                self.lows, highs = np.transpose([robust_range(column) for column in past.T])
                self.spreads = highs - self.lows
        for cell in self.cells:  # Eq. 2
            cell.timetag, cell.weight = cell.timetag - 1, cell.weight - 1
        overwritten = [] if self.settings.history else self.within(0, row)
        self.cells = [cell for cell in self.cells if cell.timetag > 0 and cell not in overwritten]
        neighbours = self.within(self.radius(len(self.cells) + 1), row)
        noisy = sum(self.y[cell.row] != self.y[row] for cell in neighbours) > len(neighbours) / 2
        noisy &= self.is_local(len(neighbours))
        self.cells.append(Cell(row, full, 0 if noisy and self.settings.noise_rule else full))

    def has_changed(self):
        m, outcomes = self.m, np.array(self.outcomes)
        for end in range(len(outcomes) - m, m - 1, -1):
            if outcomes[end - m : end].mean() >= self.threshold():
                worse = (outcomes[end - m : end] > outcomes[-m:]).sum()
                better = (outcomes[end - m : end] < outcomes[-m:]).sum()
                return worse > better and binomtest(worse, worse + better).pvalue < 0.05
        return False

    def refit(self, row):
        if self.has_changed():
            self.changes += 1
            for cell in self.cells if self.settings.change_rule else ():
                if cell.row > row - self.m and self.predictions[cell.row] != self.y[cell.row]:
                    cell.weight = cell.timetag
                    near = self.within(self.radius(len(self.cells)), cell.row)
                    for other in near if self.is_local(len(near) - 1) else ():
                        if other.row < cell.row and self.y[other.row] != self.y[cell.row]:
                            other.weight = 0
        chosen = [cell.row for cell in self.cells if cell.weight > self.settings.lifetime / 2]
        return self.fitted_on(chosen) if chosen else self.model
