def test_a_target_with_no_known_value_is_served(based):
    assert list(based.base.transferred) == ["checkin"], based.base
