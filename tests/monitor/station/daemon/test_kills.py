from benchmarks.endurance.kills import kill_run


def test_counts_equal_a_recount_of_the_stacks_after_random_kills(tmp_path):
    outcome = kill_run(tmp_path, kills=4, seed=1)
    assert outcome.faults == []
    assert outcome.kills["daemon"] and outcome.fields >= 3
