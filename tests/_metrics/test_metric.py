from cases.influence import assert_influence_is_the_change, each_metric


@each_metric
def test_a_rows_influence_is_the_change_that_its_weight_makes(classes, design, name):
    assert_influence_is_the_change(classes, design, name)
