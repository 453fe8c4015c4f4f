"""What the leak checks find, miss and cost.

detectors.py [synthetic] [sound] [texts] [vectors] [time] [file.csv ...]

needless_warnings.py has the checks for neighbours, leaky columns, evaluation sets and refits.

A file of features has a column `label`. A file of texts, such as Banking77's, has `text` and
`category`. With no section named, all are run.
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from imblearn import combine, over_sampling
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize, scale
from sklearn.svm import LinearSVC

import honesteval as he
from honesteval.fitting import cross_validation

THYROID = Path(__file__).parents[1] / "examples" / "data" / "hypothyroid.csv"
FILES = {
    path.stem: pd.read_csv(path)
    for path in [THYROID, *(Path(word) for word in sys.argv[1:] if word.endswith(".csv"))]
}
SEEDS = range(4)


def warns(X, y, code="synthetic-rows", model=he.baselines.Majority, seed=0):
    study = he.Study(X, y, parts=he.split.holdout(y, validation=0.2, seed=seed))
    study.add("model", model)
    return any(f.code == code and f.severity == "warning" for f in study.test().findings)


def noise(rng, rows, columns, share=0.1):
    return pd.DataFrame(rng.normal(size=(rows, columns))), (rng.random(rows) < share) * 1


def real_tables():
    for name, table in FILES.items():
        if "label" in table:
            X = pd.get_dummies(table.drop(columns="label"), dtype=int)
            yield name, X.fillna(X.median()), table["label"].to_numpy()
    yield "breast cancer", *datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    X, y = datasets.load_digits(return_X_y=True, as_frame=True)
    yield "digits, 8 or not", X, (y == 8) * 1


def tables():
    rng = np.random.default_rng(0)
    for shape in ((300, 5), (2000, 20), (1000, 200), (20_000, 10)):
        yield "noise, {:,} x {}".format(*shape), *noise(rng, *shape)
    yield from real_tables()


def resampled(X, y, seed):
    """Each way to oversample, and what became of the rows afterwards."""
    floats, y = X.to_numpy(float), np.asarray(y)
    for name in ("SMOTE", "BorderlineSMOTE", "ADASYN"):
        yield name, *getattr(over_sampling, name)(random_state=seed).fit_resample(floats, y)
    yield "SMOTETomek", *combine.SMOTETomek(random_state=seed).fit_resample(floats, y)
    coded = np.c_[floats, np.arange(len(y)) % 3]
    yield "SMOTENC", *over_sampling.SMOTENC([X.shape[1]], random_state=seed).fit_resample(coded, y)
    smote = over_sampling.SMOTE(random_state=seed)
    rows, labels = smote.fit_resample(floats, y)
    yield "then scaled", scale(rows), labels
    yield "in float32", *smote.fit_resample(floats.astype("f"), y)
    yield "a frame, whose integer columns are truncated", *smote.fit_resample(X, y)
    yield "then rounded to 3 decimals", rows.round(3), labels
    yield "then log-transformed", np.log1p(rows - rows.min(axis=0)), labels
    rare = min(Counter(y), key=Counter(y).get)
    light = over_sampling.SMOTE(sampling_strategy={rare: int(1.25 * sum(y == rare))})
    yield "a quarter more rows only", *light.set_params(random_state=seed).fit_resample(floats, y)


def synthetic():
    found = {}
    for name, X, y in tables():
        for seed in SEEDS:
            for way, rows, labels in resampled(X, y, seed):
                found.setdefault(way, Counter())[name] += warns(rows, labels, seed=seed)
    print("\n| Oversampled before the split | Found | Missed |\n|---|--:|---|")
    for way, hits in found.items():
        missed = "; ".join(f"{name} {len(SEEDS) - n}" for name, n in hits.items() if n < len(SEEDS))
        print(f"| {way} | {hits.total()}/{len(hits) * len(SEEDS)} | {missed} |", flush=True)
    for rows, share in ((100_000, 0.05), (100_000, 0.002), (500_000, 0.05)):
        X, y = noise(np.random.default_rng(0), rows, 20, share)
        X, y = over_sampling.SMOTE(random_state=0).fit_resample(X.to_numpy(), y)
        print(f"| SMOTE on {rows:,} x 20, {share:.1%} positive | {warns(X, y):d}/1 | |")


def made_tables(rng, rows):
    """Sound tables whose rows come near to lying on lines, often in the class 1 alone."""
    y, amount = (rng.random(rows) < 0.4) * 1, rng.lognormal(size=(rows, 1))
    free, is_one = rng.normal(size=(rows, 4)), y[:, None] == 1
    rates, fees = rng.random((2, 40, 4))
    five, forty = np.arange(rows) % 5, np.arange(rows) % 40
    is_gap = is_one & (rng.random((rows, 1)) < 0.7)
    walk = pd.DataFrame(np.where(is_gap, np.nan, free.cumsum(axis=0)))
    made = {
        "three columns of noise": free[:, :3],
        "rounded values": free.round(1),
        "large counts": rng.poisson(300 * amount, size=(rows, 4)),
        "a total beside its parts": np.c_[free[:, :2], free[:, :2].sum(axis=1)],
        "fixed rates in one class": np.where(is_one, amount * rates[0], free),
        "five tariffs in one class": np.where(is_one, amount * rates[five], free),
        "the same with fees": np.where(is_one, amount * rates[five] + fees[five], free),
        "forty with fees, in both classes": amount * rates[forty] + fees[forty],
        "forty with fees, in one class": np.where(
            is_one, amount * rates[forty] + fees[forty], free
        ),
        "nearly equal columns in one class": amount + free * np.where(is_one, 0.02, 1),
        "normalised counts": normalize(rng.poisson(0.3 + 0.3 * is_one, size=(rows, 40))),
        "gaps filled by interpolation": walk.interpolate(limit_direction="both"),
    }
    return ((name, X, y) for name, X in made.items())


def sound():
    warned, runs = Counter(), Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        for name, X, y in (*made_tables(rng, 300), *made_tables(rng, 5000), *real_tables()):
            for rows in (np.asarray(X, float), scale(X).astype("f")):
                warned[name] += warns(rows, y, seed=seed)
                runs[name] += 1
    print("\n| Sound rows | `synthetic-rows` |\n|---|--:|")
    print(*(f"| {name} | {warned[name]}/{runs[name]} |" for name in runs), sep="\n", flush=True)


def edits(rng):
    def at_random(change):
        def edit(text):
            words = text.split()
            place = rng.integers(len(words))
            return " ".join(words[:place] + change(words[place]) + words[place + 1 :])

        return edit

    return {
        "case, spaces and punctuation": lambda text: f" {text.upper().replace(' ', '  ')}!",
        "a word added at the end": lambda text: f"{text} thanks",
        "a word dropped": at_random(lambda word: []),
        "a word replaced": at_random(lambda word: ["thing"]),
        "the words shuffled": lambda text: " ".join(rng.permutation(text.split())),
    }


def texts():
    rng = np.random.default_rng(0)
    files = sorted((table for table in FILES.values() if "text" in table), key=len)
    if len(files) < 2:
        return print("\nPass a training and a test file of texts.")
    test, train = (list(table["text"]) for table in (files[0], files[-1]))
    print(
        "\n| Copy of a training text | Under 10 words | 10 to 19 | 20 or more |\n|---|--:|--:|--:|"
    )
    lengths = ((1, 10), (10, 20), (20, 999))
    by_length = [[t for t in train if low <= len(t.split()) < high][::5] for low, high in lengths]
    for name, edit in edits(rng).items():
        found = (he.checks.overlap(train, map(edit, own), similarity=0.8) for own in by_length)
        cells = (f"{len(rows)}/{len(own)}" for rows, own in zip(found, by_length))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print("\n| Texts | Test texts found | Seconds |\n|---|--:|--:|")
    for templates in (0, 1, 5, 40):
        prompts = [
            " ".join(f"w{n}" for n in rng.integers(5000, size=150)) for _ in range(templates)
        ]
        prompts = prompts or [""]
        own = [[f"{prompts[rng.integers(len(prompts))]} {t}" for t in o] for o in (train, test)]
        start = process_time()
        found = he.checks.overlap(*own, similarity=0.8)
        print(
            f"| with {templates} templates of 150 words | {len(found)}/{len(test):,} "
            f"| {process_time() - start:.1f} |"
        )
    folds = [(range(len(train)), range(len(train), len(train) + len(test)))]
    labels = [*files[-1]["category"], *files[0]["category"]]
    model = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0))
    findings = he.cross_validate(model, train + test, labels, folds=folds).findings
    print("\nOn the given split:", *(f for f in findings if f.code == "duplicates"))
    model, y = make_pipeline(TfidfVectorizer(), MultinomialNB(alpha=0.1)), files[-1]["category"]
    for share in (0, 0.1, 0.3, 1):
        rows = rng.permutation(len(train))[: int(share * len(train))]
        X, labels = train + [f"{train[row].lower()} thanks" for row in rows], [*y, *y[rows]]
        found = sum(warns(X, labels, "duplicates", model, seed) for seed in SEEDS)
        print(f"{share:.0%} of the texts augmented before the split: {found}/{len(SEEDS)} warn")


def vectors():
    """TF-IDF rows are nearly multiples of one another, which puts some on lines by chance."""
    files = [table for table in FILES.values() if "text" in table]
    needless, found = [], []
    for table, word in product(files, ("top_up", "transfer", "pin", "cash", "card", "payment")):
        X = TfidfVectorizer().fit_transform(table["text"])
        y = table["category"].str.contains(word).to_numpy() * 1
        for seed in SEEDS:
            needless.append(warns(X, y, seed=seed))
            found.append(warns(*over_sampling.SMOTE(random_state=seed).fit_resample(X, y)))
    print(f"\nTF-IDF rows: {sum(needless)}/{len(needless)} sound studies warn", end=", ")
    print(f"and {sum(found)}/{len(found)} after SMOTE.")


def timed(call, rounds):
    """The least seconds of a call, and of the checks on rows and columns within it."""
    spent = []

    def clocked(function):
        def run(*arguments, **named):
            start = process_time()
            result = function(*arguments, **named)
            spent[-1] += process_time() - start
            return result

        return run

    original = cross_validation.leaks_in_rows
    cross_validation.leaks_in_rows = clocked(original)
    whole = []
    for _ in range(rounds):
        spent.append(0)
        start = process_time()
        call()
        whole.append(process_time() - start)
    cross_validation.leaks_in_rows = original
    return min(whole), min(spent)


def time():
    rng = np.random.default_rng(0)
    print("\n| `cross_validate` on | Seconds | Of them, the checks | Added |\n|---|--:|--:|--:|")

    def show(name, model, X, y, rounds):
        whole, checks = timed(lambda: he.cross_validate(model, X, y, progress=False), rounds)
        print(f"| {name} | {whole:.2f} | {checks:.3f} | {checks / (whole - checks):.0%} |")

    for rows, rounds in ((100_000, 5), (1_000_000, 2)):
        y = (rng.random(rows) < 0.05) * 1
        X = rng.normal(size=(rows, 20)) + 0.4 * y[:, None]
        show(f"{rows:,} x 20", make_pipeline(StandardScaler(), LogisticRegression()), X, y, rounds)
    for rows, rounds in ((10_000, 3), (100_000, 2)):
        X = [" ".join(f"w{n}" for n in row) for row in rng.zipf(1.2, size=(rows, 15)) % 50_000]
        model = make_pipeline(TfidfVectorizer(), LogisticRegression())
        show(f"{rows:,} texts", model, [f"a b c {x}" for x in X], np.arange(rows) % 2, rounds)
    for name, table in FILES.items():
        if "text" in table:
            y = table["category"].str.contains("card") * 1
            show(f"{name}, {len(y):,} texts in two classes", model, list(table["text"]), y, 3)


if __name__ == "__main__":
    sections = [synthetic, sound, texts, vectors, time]
    for section in [s for s in sections if s.__name__ in sys.argv] or sections:
        section()
