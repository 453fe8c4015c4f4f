"""Should a new model replace the one in use? A whole review. Standard library only."""

from thyroid import FEATURES, NaiveBayes, load, read_records

import honesteval as he


def age_band(age):
    return None if not age else "under 40" if float(age) < 40 else "40 and over"


def main():
    X, y = load()
    records = read_records()
    sexes, ages = [r["sex"] for r in records], [age_band(r["age"]) for r in records]

    study = he.Study(X, y, costs=he.Costs(fn=10, fp=1))
    study.add("champion", NaiveBayes(["TSH"]))
    study.add("challenger", NaiveBayes(FEATURES))
    study.add("one rule", he.baselines.OneRule())
    print(study, study.audit(), sep="\n\n")

    report = study.test("challenger", against="champion")
    print(report, report.comparison, report.by(sexes), report.by(ages), sep="\n\n")

    print("\nMay it be released?", report.comparison.no_worse("challenger", by=0.05))
    print("Are most of its flags right?", he.rows_needed(report, "precision", above=0.5))


if __name__ == "__main__":
    main()
