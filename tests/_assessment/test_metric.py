from cases.influence import DESIGNS, assert_influence_is_the_change, each_metric, evidence_of


@each_metric
def test_a_rows_influence_is_the_change_that_its_weight_makes(task, design, name):
    assert_influence_is_the_change(task, design, name)


def test_no_task_is_left_out_of_that():
    tasks = {type(evidence_of(*design).task).__name__ for design in DESIGNS}
    assert len(tasks) == 4


def test_the_classes_overlap_in_those_rows():
    for task in 2, 3:
        assert 0.55 < evidence_of(task, "plain")["roc_auc"].value < 0.85
