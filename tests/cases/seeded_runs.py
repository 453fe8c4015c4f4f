"""Reports of methods that were trained several times."""

import honesteval as he
from honesteval.analyses.means import over_datasets, over_seeds


def run(wrong, rows=200, start=0, **settings):
    """Half the rows are positive, and `wrong` of them from `start` on are answered wrongly."""
    truth = [1, 0] * (rows // 2)
    answers = [label ^ (start <= row < start + wrong) for row, label in enumerate(truth)]
    return he.evaluate(truth, answers, **settings)


def seeds(*wrong, **settings):
    return over_seeds([run(own, **settings) for own in wrong])


def datasets(news, tweets):
    return over_datasets({"news": seeds(*news), "tweets": seeds(*tweets, rows=100)})
