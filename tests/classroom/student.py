"""A student who reads the printed sheet and works it with a pencil: no code of the library is used.

`solve(markdown, slip)` gives the answer to every step, making one kind of slip throughout if asked to.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from statistics import fmean


def solve(markdown, slip=None):
    """Answers by label. `margins` of the result has the lead of the winner in every decision."""
    pencil = Pencil(slip)
    for section in markdown.split("\n## ")[1:]:
        title = section.partition("\n")[0].partition(". ")[2]
        prompts = dict(re.findall(r"^- \*\*(\d+[a-z])\*\* (.*)", section, re.M))
        answers = getattr(pencil, METHODS[title])(section, list(prompts.values()))
        pencil.answers |= dict(zip(prompts, answers, strict=True))
    return pencil


def table_in(section):
    header, _, *rows = (line[2:-2].split(" | ") for line in section.splitlines() if line.endswith(" |"))
    return header[1:-1], [dict(zip(header[:-1], row, strict=False)) | {"y": row[-1]} for row in rows]


def counts_in(section):
    _, _, *rows = (line[2:-2].split(" | ") for line in section.splitlines() if line.endswith(" |"))
    return {row[0]: [int(cell) for cell in row[1:-1]] for row in rows}


@dataclass
class Printed:
    id: str
    path: dict
    counts: Counter
    children: list = field(default_factory=list)

    @property
    def errors(self):
        return self.counts.total() - max(self.counts.values(), default=0)

    def walk(self):
        return [self, *(node for child in self.children for node in child.walk())]

    def leaves(self):
        return [node for node in self.walk() if not node.children]


def tree_in(section):
    above = []
    for indent, id, test, held in re.findall(
        r"^([ |`-]*)\[(\d+)\] (.*?)(?: -> .*)?  \((.*)\)$", section, re.M
    ):
        del above[len(indent) // 4 :]
        counts = Counter({k: int(n) for k, n in re.findall(r"[:,] ([^,]+) (\d+)(?=,|$)", held)})
        node = Printed(id, above[-1].path | dict([test.split(" = ")]) if above else {}, counts)
        if above:
            above[-1].children.append(node)
        above.append(node)
    return above[0]


def case_in(text):
    return dict(re.findall(r"([^,=]+?) = ([^,]+)(?:, |$)", text))


def meets(row, path):
    return all(row.get(name, value) == value for name, value in path.items())


def groups(rows, feature):
    return [
        [row for row in rows if row[feature] == value] for value in sorted({row[feature] for row in rows})
    ]


def shares(rows, column="y"):
    return [n / len(rows) for n in Counter(row[column] for row in rows).values()]


class Pencil:
    def __init__(self, slip):
        self.slip, self.answers, self.margins = slip, {}, []

    def best(self, scores):
        first, second = sorted(scores.values(), reverse=True)[:2] if len(scores) > 1 else (1, 0)
        self.margins.append(first - second)
        return max(scores, key=scores.get)

    def entropy(self, rows, column="y"):
        base = {"natural logarithm": math.e, "base-10 logarithm": 10}.get(self.slip, 2)
        return -sum(p * math.log(p, base) for p in shares(rows, column))

    def gini(self, rows):
        purity = sum(p * p for p in shares(rows))
        return purity if self.slip == "purity for impurity" else 1 - purity

    def after(self, measure, parts):
        weights = None if self.slip == "unweighted mean of branches" else [len(part) for part in parts]
        return fmean([measure(part) for part in parts], weights)

    def gain(self, rows, parts):
        after = self.after(self.entropy, parts)
        return after if self.slip == "remaining entropy for gain" else self.entropy(rows) - after

    def impurity(self, section, prompts):
        (feature,), rows = table_in(section)
        part = [row for row in rows if meets(row, case_in(prompts[3].partition("rows with ")[2]))]
        whole = [self.entropy(rows), self.gini(rows), 1 - max(shares(rows))]
        return [*whole, self.entropy(part), self.after(self.gini, groups(rows, feature))]

    def gain_ratio(self, section, prompts):
        features, rows = table_in(section)
        gains = {f: self.gain(rows, groups(rows, f)) for f in features}
        infos = {f: self.entropy(rows, f) for f in features}
        ratios = gains if self.slip == "gain for gain ratio" else {f: gains[f] / infos[f] for f in features}
        figures = [*gains.values(), *infos.values(), *ratios.values()]
        return [self.entropy(rows), *figures, self.best(gains), self.best(ratios)]

    def grow(self, rows, features, path):
        """The leaves, each as its path, the gains on the way to it, and its class."""
        if len(shares(rows)) == 1 or not features:
            return [(path, [], rows[0]["y"])]
        gains = {f: self.gain(rows, groups(rows, f)) for f in features}
        best = self.best(gains)
        return [
            (leaf, [gains[best], *below], label)
            for part in groups(rows, best)
            for leaf, below, label in self.grow(part, set(features) - {best}, path | {best: part[0][best]})
        ]

    def id3(self, section, prompts):
        features, rows = table_in(section)
        leaves = self.grow(rows, features, {})
        row = rows[int(re.search(r"row (\d+)", prompts[4])[1]) - 1]
        path, gains, _ = next(leaf for leaf in leaves if meets(row, leaf[0]))
        case = case_in(prompts[-1].partition("row with ")[2])
        label = next((label for leaf, _, label in leaves if meets(case, leaf)), "")
        first, second = [*path, ""][:2]
        root = [self.gain(rows, groups(rows, f)) for f in features]
        return [*root, first, second, [*gains, 0][1], len(leaves), label]

    def cuts(self, section):
        (x,), rows = table_in(section)
        middles = [(a + b) / 2 for a, b in pairwise(sorted({float(row[x]) for row in rows}))]
        return rows, {
            round(t, 8): [[r for r in rows if float(r[x]) <= t], [r for r in rows if float(r[x]) > t]]
            for t in middles
        }

    def cut(self, section, prompts):
        rows, cuts = self.cuts(section)
        gains = {t: self.gain(rows, sides) for t, sides in cuts.items()}
        best = self.best(gains)
        return [len(cuts), self.entropy(rows), gains[float(prompts[2].split()[-1])], best, gains[best]]

    def regression(self, section, prompts):
        def mean(rows):
            return fmean(float(row["y"]) for row in rows)

        def variance(rows):
            return fmean((float(row["y"]) - mean(rows)) ** 2 for row in rows)

        rows, cuts = self.cuts(section)
        n = 1 if self.slip == "mean square for sum of squares" else len(rows)
        left = {t: n * self.after(variance, sides) for t, sides in cuts.items()}
        best = self.best({t: -squares / (n * variance(rows)) for t, squares in left.items()})
        other = left[float(prompts[2].split()[-1])]
        return [mean(rows), n * variance(rows), other, best, left[best], *map(mean, cuts[best])]

    def chi_square(self, first, second):
        (a, b), (c, d), n = first, second, sum(first + second)
        excess = max(abs(a * d - b * c) - (n / 2 if self.slip == "Yates's correction" else 0), 0)
        return n * excess**2 / ((a + b) * (c + d) * (a + c) * (b + d))

    def chaid(self, section, prompts):
        counts = counts_in(section)
        pairs = {pair: self.chi_square(*map(counts.get, pair)) for pair in combinations(counts, 2)}
        sign = 1 if self.slip == "merged the least alike" else -1
        merged = self.best({pair: sign * value for pair, value in pairs.items()})
        (rest,) = counts.keys() - merged
        statistic = self.chi_square(
            [sum(c) for c in zip(*map(counts.get, merged), strict=True)], counts[rest]
        )
        p, ways = math.erfc(math.sqrt(statistic / 2)), 1 if self.slip == "no Bonferroni" else 3
        verdict = "yes" if p * ways < 0.05 else "no"
        return [*pairs.values(), " + ".join(merged[::-1]), statistic, p, ways, p * ways, verdict]

    def pessimistic(self, counts):
        n, errors, z = sum(counts), sum(counts) - max(counts), 0.6745
        f = (errors + (self.slip != "no continuity correction") / 2) / n
        wilson = (f + z * z / (2 * n) + z * math.sqrt(f / n - f * f / n + z * z / (4 * n * n))) / (
            1 + z * z / n
        )
        return (wilson if errors else 1 - 0.25 ** (1 / n)) * (1 if self.slip == "rate for count" else n)

    def estimate(self, section, prompts):
        counts = counts_in(section).values()
        leaves = [self.pessimistic(each) for each in counts]
        one = self.pessimistic([sum(column) for column in zip(*counts, strict=True)])
        return [*leaves, sum(leaves), one, self.best({"yes": -one, "no": -sum(leaves)})]

    def weakest_link(self, section, prompts):
        root, alpha = tree_in(section), float(prompts[-1].split()[-1])
        stages, costs = [], {}
        while True:
            costs[len(root.leaves())] = sum(leaf.errors + alpha for leaf in root.leaves())
            if not (inner := {node.id: node for node in root.walk() if node.children}):
                break
            g = {
                id: (node.errors - sum(leaf.errors for leaf in node.leaves()))
                / (len(node.leaves()) - (self.slip != "leaves for leaves less one"))
                for id, node in inner.items()
            }
            weakest = self.best({id: -value for id, value in g.items()})
            stages.append((weakest, g))
            inner[weakest].children = []
        (first, g), (second, later) = (stages * 2)[:2]
        asked = [g[prompt.split()[-1]] for prompt in prompts[:4]]
        best = self.best({leaves: -cost for leaves, cost in costs.items()})
        return [*asked, first, f"node {second}", later[second], len(costs), best]

    def missing(self, section, prompts):
        root, case = tree_in(section), re.search(r"a row with \*\*(.*)\*\*", section)[1]
        known = dict(part.split(" = ") for part in case.split(", ") if " = " in part)
        ends = [next(leaf for leaf in child.leaves() if meets(known, leaf.path)) for child in root.children]
        fractions = [child.counts.total() / root.counts.total() for child in root.children]
        if self.slip == "unweighted mean of branches":
            fractions = [1 / len(ends)] * len(ends)
        weights = (
            [f == max(fractions) for f in fractions] if self.slip == "largest branch only" else fractions
        )
        votes = {k: fmean([e.counts[k] / e.counts.total() for e in ends], weights) for k in root.counts}
        return [*fractions, votes[prompts[-2].partition(" = ")[2]], self.best(votes)]

    def rules(self, section, prompts):
        leaves, (_, rows) = {leaf.id: leaf for leaf in tree_in(section).leaves()}, table_in(section)
        asked, tried = (leaves[re.search(r"node (\d+)", prompt)[1]] for prompt in prompts[2:4])
        says = {row["row"]: next(e for e in leaves.values() if meets(row, e.path)) for row in rows}
        wrong = [row["row"] for row in rows if says[row["row"]].counts.most_common()[0][0] != row["y"]]
        covered = [number for number, leaf in says.items() if leaf is tried]
        missed = [number for number in covered if number in wrong]
        out_of = len(rows) if self.slip == "accuracy over all rows" else len(covered)
        return [
            len(leaves),
            sum(len(leaf.path) for leaf in leaves.values()),
            "IF " + " AND ".join(f"{name}={value}" for name, value in reversed(asked.path.items())),
            len(covered),
            f"{len(covered) - len(missed)}/{out_of}",
            missed[-1],
            1 - len(wrong) / len(rows),
        ]


METHODS = {
    "Impurity": "impurity",
    "Gain and gain ratio": "gain_ratio",
    "A whole ID3 tree": "id3",
    "The best numeric cut": "cut",
    "A regression split": "regression",
    "A CHAID merge": "chaid",
    "C4.5's pruning estimate": "estimate",
    "A weakest-link sequence": "weakest_link",
    "A row with a missing value": "missing",
    "Reading off rules": "rules",
}
