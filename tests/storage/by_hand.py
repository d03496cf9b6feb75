"""A reader who has only an exported workbook, and follows its Rule sheet. It uses nothing of ours."""

import re
from collections import Counter
from contextlib import closing
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd

CALCULATING = ("Calculator", "Working", "Constants")


def sheets_of(path):
    with closing(openpyxl.load_workbook(path, read_only=True)) as book:  # Windows cannot replace an open file
        rows = {sheet.title: list(sheet.values) for sheet in book if sheet.title not in CALCULATING}
    return {name: pd.DataFrame(lines[1:], columns=lines[0]) for name, lines in rows.items()}


def classify(sheets, rows, prototypes=None):
    """Each row's answer and its probabilities by class."""
    prototypes = sheets["Prototypes"] if prototypes is None else prototypes
    rule = dict(sheets["Rule"][["Setting", "Value"]].dropna().to_numpy())
    reader = _documents if "terms" in rule else _sequences if rule["distance"] == "warping" else _rows
    points, cases = reader(sheets, rule, prototypes, rows)
    if reader is not _rows:
        prototypes = prototypes.drop_duplicates("prototype").reset_index()
    whole, results = sheets["Prototypes"].drop_duplicates("prototype").reset_index(), []
    owners, offsets = whole.get("uses metric"), np.asarray(whole.get("distance offset", 0))
    for x in cases:
        distances = np.array([_distance(x, point, owners, at, rule, sheets) for at, point in enumerate(points)])
        distances += offsets
        if "class column" not in rule:
            results.append((prototypes["prototype"][distances.argmin()], []))
            continue
        if "refines prototype" in prototypes:
            distances = _refined(distances, prototypes["refines prototype"].to_numpy(float) - 1)
        labels = prototypes[rule["class column"]].to_numpy()
        plain, nearest = labels[distances.argmin()], pd.Series(distances).groupby(labels).min()
        if rule["scores from"] == "votes":
            voters, votes = distances.argsort(kind="stable")[: rule["neighbours"]], np.zeros(len(labels))
            votes[voters] = 1 + 0.0001 / 2 ** np.arange(len(voters))
            votes = pd.Series(votes * prototypes.get("vote weight", 1)).groupby(labels).sum() + 0.25
            plain, scores = votes.idxmax(), (votes / votes.max()) ** rule["sharpness"]
        elif rule["scores from"] == "ratios":
            scores = (nearest.min() / nearest) ** rule["sharpness"]
        else:
            scores = np.exp((nearest.min() - nearest) * rule["sharpness"])
        odds = scores
        if "Intercepts" in sheets:
            odds = scores * np.exp(sheets["Intercepts"].set_index("Class")["Intercept"][scores.index])
        by_risk = "Costs" in sheets or "threshold" in rule
        answer, certainty = _by_risk(odds / odds.sum(), rule, sheets) if by_risk else (plain, _certainty(scores))
        results.append(("(undecided)" if certainty < rule.get("least certainty", 0) else answer, odds / odds.sum()))
    answers, probabilities = zip(*results, strict=True)
    return list(answers), pd.DataFrame(probabilities)


def _rows(sheets, rule, prototypes, rows):
    scaling, cases = sheets["Scaling"], []
    for values in _values(rows, scaling):
        if "correction" in rule:
            bands = (scaling["Kind"] == "band").to_numpy()
            values[bands] = _corrected(values[bands], rule, sheets)
        cases.append(_scaled(np.where(np.isnan(values), scaling["Fill"].to_numpy(float), values), sheets))
    return _scaled(np.column_stack([_numbers(prototypes[name]) for name in scaling["Value"]]), sheets), cases


def _named(sheets):
    """The columns that the first step names."""
    return re.findall("“(.+?)”", sheets["Rule"].iloc[0, 1])


def _sequences(sheets, rule, prototypes, rows):
    name, time = _named(sheets)
    cases = [frames.sort_values(time) for _, frames in rows.groupby(name, sort=False)]
    cases = [frames.fillna(frames.select_dtypes("number").interpolate(limit_direction="both")) for frames in cases]
    points = [_rows(sheets, rule, own, rows[:1])[0] for _, own in prototypes.groupby("prototype", sort=False)]
    return points, [np.array(_rows(sheets, rule, prototypes[:1], frames)[1]) for frames in cases]


def _documents(sheets, rule, prototypes, rows):
    idf, cases = sheets["Vocabulary"].set_index("Term")["idf"].rename(lambda term: term.removeprefix("'")), []
    for text in rows[_named(sheets)].fillna("").agg("\n".join, axis=1):
        words = [word for word in re.findall(r"[^\W_]+", text.casefold()) if 1 < len(word) <= 40 and not word.isdigit()]
        runs = [f"_{word}_"[at : at + size] for word in words for size in (3, 4) for at in range(len(word) + 3 - size)]
        terms = {"words": words, "pairs": words + list(map(" ".join, pairwise(words))), "characters": runs}
        x = (1 + np.log(pd.Series(Counter(terms[rule["terms"]]), dtype=float))).reindex(idf.index).fillna(0) * idf
        cases.append(x.to_numpy() / (np.linalg.norm(x) or 1))
    weights = prototypes.set_index(prototypes["term"].str.removeprefix("'")).groupby("prototype", sort=False)
    return [own.reindex(idf.index).fillna(0).to_numpy() for _, own in weights["term weight"]], cases


def _warped(x, point):
    costs, totals = ((x[:, None] - point) ** 2).sum(axis=2), {(-1, -1): 0}
    for i, j in np.ndindex(costs.shape):
        before = (i - 1, j), (i, j - 1), (i - 1, j - 1)
        totals[i, j] = costs[i, j] + min(totals.get(pair, np.inf) for pair in before)
    return totals[i, j] / np.mean(costs.shape)


def _numbers(column):
    if pd.api.types.is_numeric_dtype(column) or column.isna().all():
        return column.to_numpy(float)
    return ((pd.to_datetime(column) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)).to_numpy()


def _values(rows, scaling):
    blocks = []
    for name, lines in scaling.groupby("Column", sort=False):
        if lines["Kind"].iloc[0] != "category":
            blocks.append(_numbers(rows[name])[:, None])
            continue
        cells = rows[name].astype(object)
        special = {
            "missing": cells.isna(),
            "any other category": cells.notna() & ~cells.isin(lines["Category"].dropna()),
        }
        fits = np.column_stack([special.get(line.Kind, cells == line.Category) for line in lines.itertuples()])
        blocks.append(np.where(fits.any(axis=1, keepdims=True), fits, np.nan))
    return np.hstack(blocks)


def _scaled(values, sheets):
    scaling, scaled = sheets["Scaling"], values.copy()
    if "Gain" in scaling:
        gain = scaling["Gain"].to_numpy(float)
        scaled = np.where(gain > 0, (values - scaling["Centre"].to_numpy(float)) * gain, 0)
    for name, lines in sheets["Knots"].groupby("Value") if "Knots" in sheets else ():
        at, heights = scaling["Value"].tolist().index(name), lines["Scaled value"].to_numpy(float)
        scaled[..., at] = np.interp(values[..., at], lines["Knot"], heights) if len(lines) > 1 else heights[0]
    return scaled


def _corrected(bands, rule, sheets):
    known = np.flatnonzero(~np.isnan(bands))
    if not len(known):
        return bands
    bands = np.interp(range(len(bands)), known, bands[known])
    if "snv" in rule["correction"]:
        bands = (bands - bands.mean()) / bands.std(ddof=1)
    if window := rule.get("window"):
        weights = sheets["Filter"].iloc[:, 1:].to_numpy()
        breaks = [int(word.strip(";")) - 1 for word in rule.get("breaks", "").split()[1::2]]
        return np.concatenate([_differentiated(part, window, weights) for part in np.split(bands, breaks)])
    return bands


def _differentiated(bands, window, weights):
    if len(bands) < window:
        return 0 * bands
    firsts = np.clip(np.arange(len(bands)) - window // 2, 0, len(bands) - window)
    return [weights[at - first] @ bands[first : first + window] for at, first in enumerate(firsts)]


def _distance(x, point, owners, at, rule, sheets):
    if (kind := rule["distance"]) == "manhattan":
        return np.abs(x - point).sum() ** 2
    if kind == "warping":
        return _warped(x, point)
    if kind == "cosine":
        x, point = (each / (np.linalg.norm(each) or 1) for each in (x, point))
    gaps, metric = x - point, sheets["Metric"]
    if "Metric" in metric:
        metric = metric[metric["Metric"] == owners[at]]
    if kind == "weighted":
        gaps = gaps * metric["Weight"].to_numpy()
    if kind == "matrix":
        gaps = gaps @ metric.filter(like="Direction").to_numpy()
    return gaps @ gaps


def _refined(distances, parents):
    top = np.isnan(parents)
    winner = np.where(top, distances, np.inf).argmin()
    shown = np.where(top | (parents == winner), distances, np.inf)
    if (parents == winner).any():
        shown[top] += distances[parents == winner].min()
        shown[winner] = np.inf
    return shown


def _certainty(scores):
    rests = 1 - (scores / scores.sum()).nlargest(2)
    return rests.max() / rests.sum()


def _by_risk(probabilities, rule, sheets):
    risks = 1 - probabilities
    if "Costs" in sheets:
        costs = sheets["Costs"].set_index("True class").rename(columns=lambda name: name.removeprefix("Answer "))
        risks = probabilities @ costs.loc[probabilities.index, probabilities.index]
    risks = risks[probabilities > 0].drop(rule.get("positive class", []), errors="ignore").sort_values()
    answer, certainty = next(iter(risks.index), None), risks.iloc[1] / risks.iloc[:2].sum() if len(risks) > 1 else 1
    if "threshold" in rule:
        p, t = probabilities[rule["positive class"]], rule["threshold"]
        sides = [(1 - t) * p, t * (1 - p)]
        clear = max(sides) / sum(sides) if sum(sides) else 0.5
        answer, certainty = (rule["positive class"], clear) if p >= t else (answer, min(clear, certainty))
    return answer, certainty
