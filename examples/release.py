"""From a search to monitoring, on made-up churn data. Needs scikit-learn.

It writes review.html and release.json in the current folder.
"""

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import honesteval as he

X, y = make_classification(9000, 8, n_informative=5, weights=[0.9], random_state=1)
X, y, X_later, y_later = X[:6000], y[:6000], X[6000:], y[6000:]
costs = he.Costs(fn=100, fp=15)  # a customer lost, and an offer wasted

# Search by cost, on the training rows alone.
study = he.Study(X, y, costs=costs)
forest = RandomForestClassifier(n_estimators=40, random_state=0)
search = GridSearchCV(forest, {"min_samples_leaf": [3, 10, 100]}, scoring=he.scorer(costs), cv=3)
search.fit(*study.train)

# Tune each model's threshold on the validation rows, and look at the test rows once.
study.add("in use", LogisticRegression())
study.add("forest", forest.set_params(**search.best_params_))
report = study.test("forest", against="in use")

gate = report.passes(recall=0.6, cost=5)
no_worse = report.comparison.no_worse("forest", by=0.1)
print(gate, no_worse, sep="\n\n")
assert gate and no_worse

parts = gate, no_worse, study, report, report.calibration()
he.document("Churn model 7", "For the March release.", *parts).save("review.html")
report.save("release.json")
model = study.models["forest"]  # pickle this, as its .model alone has lost the threshold

# A later month, in which one column has stopped being filled in.
X_later[:, 0] = 0
month = he.evaluate(y_later, model.predict(X_later), scores=model.scores(X_later), costs=costs)
release = he.Report.load("release.json")
print("", month.since(release), sep="\n")
