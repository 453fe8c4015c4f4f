"""From a search to a year of monitoring, on made-up churn data. Needs scikit-learn.

It writes review.html, release.json, year.html and a folder of weekly reports in the current folder.
"""

from pathlib import Path

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import honesteval as he

X, y = make_classification(32_000, 8, n_informative=5, weights=[0.9], random_state=1)
X, y, X_later, y_later = X[:6000], y[:6000], X[6000:], y[6000:]
costs = he.Costs(fn=100, fp=15)  # a customer lost, and an offer wasted

# Search by cost, on the training rows alone.
study = he.Study(X, y, costs=costs)
forest = RandomForestClassifier(n_estimators=40, random_state=0)
search = GridSearchCV(forest, {"min_samples_leaf": [3, 10, 100]}, scoring=he.scorer(costs), cv=3)
search.fit(*study.train)

# Tune each model's threshold on the validation rows, and look at the test rows once.
study.add("in use", LogisticRegression())
study.add("forest", search.best_estimator_)
report = study.test("forest", against="in use")

gate = report.passes(recall=0.6, cost=5)
no_worse = report.comparison.no_worse("forest", by=0.1)
changes = report.comparison.changes()
print(gate, no_worse, changes, sep="\n\n")
assert gate and no_worse

parts = gate, no_worse, study, report, changes, report.weak_spots(X), report.calibration()
he.document("Churn model 7", "For January's release.", *parts).save("review.html")
report.save("release.json")
model = study.refit()  # pickle this, as its .model alone has lost the threshold

# Each week, judge 500 new customers and save the report. From week 40, a column is not filled in.
X_later[39 * 500 :, 0] = 0
folder = Path("weeks")
folder.mkdir(exist_ok=True)
for week in range(52):
    rows = slice(week * 500, (week + 1) * 500)
    flags, scores = model.predict(X_later[rows]), model.scores(X_later[rows])
    weekly = he.evaluate(y_later[rows], flags, scores=scores, costs=costs)
    weekly.save(folder / f"2026-W{week + 1:02}.json")

# Run this as often as you like: the risk of blaming a sound model does not grow.
release = he.Report.load("release.json")
history = he.monitor(release, {path.stem: he.Report.load(path) for path in folder.glob("*.json")})
history.save("year.html")
print("", history, sep="\n")
