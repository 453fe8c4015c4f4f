import numpy as np
from cases.influence import assert_influence_is_the_change, each_metric


@each_metric
def test_influence_values_from_arrays(task, design, name):
    assert_influence_is_the_change(task, design, name, np.array)
