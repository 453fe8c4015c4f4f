import pickle
from math import sqrt

import pytest
from cases.seeded_runs import datasets, run, seeds

import honesteval as he
from honesteval.analyses.means import over_datasets

STEADY, WEAK = seeds(10, 12, 14), seeds(50, 52, 54)


def compared(**results):
    return he.compare_results(results, metric="accuracy")


def test_a_lead_that_is_only_a_lucky_seed_names_no_winner():
    ours, theirs = seeds(10, 40, 70), seeds(80, 50, 20)
    single = compared(ours=ours.parts[0], theirs=theirs.parts[0])
    assert single.winner == "ours" and "over_seeds" in str(single)
    assert "over_seeds" not in str(compared(a=run(10), b=run(11)))
    both = compared(ours=ours, theirs=theirs)
    assert both.winner is None and both.p_value > 0.5
    # Each method's accuracy has a deviation of 0.15, and t on 4 degrees of freedom is 2.776.
    assert both.difference.high == pytest.approx(0.05 + 2.776 * 0.15 * sqrt(2 / 3), abs=1e-3)


def test_a_real_lead_wins_and_passes_the_release_check():
    found = compared(ours=STEADY, theirs=WEAK)
    assert (found.winner, found.difference.value) == ("ours", pytest.approx(0.2))
    assert found.p_value < 0.001 and found.no_worse("ours")
    assert "Welch" in found.methods() and "McNemar" not in found.methods()
    assert "over_seeds" not in str(found) and "190/200" in str(found)
    assert pickle.loads(pickle.dumps(found)) == found
    against = he.compare_results({"ours": STEADY, "theirs": WEAK}, against="ours")
    assert against.no_worse("theirs", by=0.05).is_worse


def test_a_single_report_may_stand_among_means_and_is_named():
    found = compared(ours=STEADY, close=seeds(11, 13, 15), fixed=run(60))
    assert (found.winner, found.contenders) == (None, ("ours", "close"))
    assert found.estimates["fixed"] == run(60)["accuracy"]
    assert "For fixed, the claim is about models that were fitted once" in " ".join(
        str(found).split()
    )


def test_data_sets_are_paired_by_name():
    ours, theirs = datasets([10, 12], [4, 6]), datasets([40, 42], [20, 22])
    found = compared(ours=ours, theirs=theirs)
    turned = compared(ours=ours, theirs=over_datasets(dict(reversed(theirs.parts.items()))))
    assert found.difference == turned.difference
    assert (found.winner, found.difference.value) == ("ours", pytest.approx((0.15 + 0.16) / 2))
    assert found.to_flat()["rows"] == found.to_records()[0]["rows"] == 300


def test_too_few_groups_in_one_data_set_support_no_claim():
    def method(wrong):
        return over_datasets({"a": run(wrong), "b": run(wrong, groups=[*"wwxxyyzz"] * 25)})

    found = compared(ours=method(0), theirs=method(80))
    assert found.winner is None and found.difference.low < 0 and found.p_value == 2 / 2**4


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: seeds(1, 2, rows=100), "differ in their rows"),
        (lambda: seeds(1, 2, level=0.9), "level"),
        (lambda: datasets([1, 2], [1, 2]), "different data sets"),
        (lambda: he.Report.from_dict(run(5).to_dict()), "from JSON"),
        (lambda: 0.9, "of type float"),
    ],
)
def test_what_cannot_be_paired_is_refused(other, message):
    with pytest.raises(he.InputError, match=message):
        compared(ours=STEADY, theirs=other())


def test_data_sets_must_have_the_same_names_and_rows():
    ours = over_datasets({"a": run(1), "b": run(2)})
    with pytest.raises(he.InputError, match=r"'ours' on 'a', 'b', and 'theirs' on 'a', 'c'"):
        compared(ours=ours, theirs=over_datasets({"a": run(1), "c": run(2)}))
    with pytest.raises(he.InputError, match=r"results\['theirs'\].parts\['b'\] differ"):
        compared(ours=ours, theirs=over_datasets({"a": run(1), "b": run(2, rows=50)}))


def test_no_plan_is_made_from_means():
    with pytest.raises(he.InputError, match="means over seeds"):
        he.rows_needed(compared(ours=STEADY, theirs=WEAK))
