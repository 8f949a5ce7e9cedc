import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eupas.model.storage.store import Contents
from eupas.model.storage.tree import join, split

NAMES = st.sampled_from(["a", "a.b", "a/b", "a~1b", "b", "0", "$array"])
TREES = st.recursive(
    st.integers() | st.none() | st.integers(0, 9).map(np.arange),
    lambda nodes: st.lists(nodes, max_size=3) | st.dictionaries(NAMES, nodes),
)


@given(st.dictionaries(NAMES, TREES))
def test_a_tree_comes_back_whatever_its_names(tree):
    contents = split(tree)
    found = join(Contents(json.loads(json.dumps(contents.meta)), contents.arrays))
    np.testing.assert_equal(found, tree)
    assert list(found) == list(tree)
