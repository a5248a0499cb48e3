"""Classifiers that are plain arrays once they are fitted, and that give each class a score.

A solution's own classifiers return only labels, so they cannot be kept. These have the settings
of the reference. In `fit`, `kinds` are the rows' classes as numbers, and `costs` their weights.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import softmax

from scenelab.distances import sum_of_minima
from scenelab.models.file import Arrays
from scenelab.pipelines.costs import centre_and_spread, cheapest_c


class Classifier(Protocol):
    def fit(self, rows: np.ndarray, kinds: np.ndarray, costs: np.ndarray) -> Arrays: ...

    def scores(self, arrays: Arrays, rows: np.ndarray) -> np.ndarray: ...


def _each_against_the_rest(svm: Any, rows: np.ndarray, kinds: np.ndarray) -> list[Any]:
    from sklearn.multiclass import OneVsRestClassifier

    columns = np.eye(kinds.max() + 1, dtype=int)[kinds]  # two classes get two machines too
    return OneVsRestClassifier(svm).fit(rows, columns).estimators_


@dataclass(frozen=True)
class Votes:
    """A class's score is its share of the k nearest rows."""

    metric: str
    k: int

    def fit(self, rows: np.ndarray, kinds: np.ndarray, costs: np.ndarray) -> Arrays:
        return {"rows": rows, "kinds": kinds}

    def scores(self, arrays: Arrays, rows: np.ndarray) -> np.ndarray:
        from sklearn.neighbors import KNeighborsClassifier

        voters = KNeighborsClassifier(min(self.k, len(arrays["rows"])), metric=self.metric)
        return voters.fit(arrays["rows"], arrays["kinds"]).predict_proba(rows)


@dataclass(frozen=True)
class LinearSvms:
    C: float = 1.0

    def fit(self, rows: np.ndarray, kinds: np.ndarray, costs: np.ndarray) -> Arrays:
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=self.C, dual=True, tol=0.1, random_state=0)
        machines = _each_against_the_rest(svm, rows, kinds)
        weights = np.vstack([machine.coef_ for machine in machines])
        return {"weights": weights, "biases": np.hstack([m.intercept_ for m in machines])}

    def scores(self, arrays: Arrays, rows: np.ndarray) -> np.ndarray:
        return rows @ arrays["weights"].T + arrays["biases"]


class LongLinearSvms(LinearSvms):
    """For rows that are far longer than they are many: fitted in the span of the rows."""

    def fit(self, rows: np.ndarray, kinds: np.ndarray, costs: np.ndarray) -> Arrays:
        from scenelab.pipelines.fisher import span_coordinates

        short, inverse = span_coordinates(rows @ rows.T, np.eye(len(rows)))
        arrays = super().fit(short, kinds, costs)
        return arrays | {"weights": (arrays["weights"] @ inverse.T).astype(np.float32) @ rows}


class IntersectionSvms:
    def fit(self, rows: np.ndarray, kinds: np.ndarray, costs: np.ndarray) -> Arrays:
        from sklearn.svm import SVC

        svm = SVC(kernel="precomputed", C=10)
        machines = _each_against_the_rest(svm, sum_of_minima(rows, rows), kinds)
        weights = np.zeros((len(machines), len(rows)))
        for own, machine in zip(weights, machines, strict=True):
            own[machine.support_] = machine.dual_coef_[0]
        biases = np.hstack([machine.intercept_ for machine in machines])
        return {"rows": rows, "weights": weights, "biases": biases}

    def scores(self, arrays: Arrays, rows: np.ndarray) -> np.ndarray:
        return sum_of_minima(rows, arrays["rows"]) @ arrays["weights"].T + arrays["biases"]


class Probabilities:
    """Logistic regression, in which each row weighs what its class costs."""

    def fit(self, rows: np.ndarray, kinds: np.ndarray, costs: np.ndarray) -> Arrays:
        from sklearn.linear_model import LogisticRegression

        def regression(known: np.ndarray, labels: Any, C: float) -> Any:
            return LogisticRegression(alpha=1 / C, max_iter=2000).fit(known, labels, costs[labels])

        def classify(known: np.ndarray, labels: Any, unknown: np.ndarray, C: float) -> Any:
            return regression(known, labels, C).predict(unknown)

        centre, spread, C = np.zeros(rows.shape[1]), np.ones(rows.shape[1]), 30.0
        if np.ptp(costs):
            centre, spread = centre_and_spread(rows)
            C = cheapest_c(classify, (rows - centre) / spread, kinds, costs[kinds])
        fitted = regression((rows - centre) / spread, kinds, C)
        missing = len(costs) - len(fitted.coef_)  # of two classes, the first has the score 0
        weights = np.pad(fitted.coef_ / spread, ((missing, 0), (0, 0)))
        biases = np.pad(fitted.intercept_, (missing, 0)) - weights @ centre
        return {"weights": weights, "biases": biases}

    def scores(self, arrays: Arrays, rows: np.ndarray) -> np.ndarray:
        return softmax(rows @ arrays["weights"].T + arrays["biases"], axis=1)
