"""Studies of fixed cut-offs on one sample."""

from support import Rule, scored_rows

import honesteval as he

Y, X = scored_rows(0, 300)


def above(cut):
    return Rule(lambda x: int(x >= cut))


def study_of(*cuts, **settings):
    study = he.Study(X, Y, **settings)
    for cut in cuts:
        study.add(f"above {cut}", above(cut))
    return study
