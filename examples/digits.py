"""Ten-class probabilities on scikit-learn's digits: which model's can be believed?"""

from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import honesteval as he

X, y = load_digits(return_X_y=True)
study = he.Study(X, y)
study.add("logistic", make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)))
study.add("naive Bayes", GaussianNB())

report = study.test("logistic", against="naive Bayes")
print(report, f"Top 2: {report.top_k(2)}", report.calibration(), sep="\n\n")
# Either model alone is the same look.
print("\nAnd naive Bayes:", study.test("naive Bayes").calibration(), sep="\n\n")
