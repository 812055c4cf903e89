from benchmarks.accuracy.interval_coverage import coverages


def test_intervals_cover_the_truth_when_scans_end_at_their_budget_or_target():
    samples, _ = coverages("confocal", days=40)
    assert samples.share >= 0.93
    assert 0.93 <= samples.share_of_many <= 0.98
    assert abs(samples.bias) < 0.03
