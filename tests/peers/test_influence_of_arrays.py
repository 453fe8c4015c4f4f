import numpy as np
from cases.influence import assert_influence_is_the_change, each_metric


@each_metric
def test_influence_values_from_arrays(classes, design, name):
    assert_influence_is_the_change(classes, design, name, np.array)
