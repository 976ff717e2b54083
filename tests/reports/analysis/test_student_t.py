import pytest
from scipy.special import stdtrit

from thinkingbox.reports.analysis.student_t import t_95


def test_the_critical_value_is_scipys_for_any_degrees_of_freedom():
    for degrees in [*range(1, 130), 499, 2_000, 99_999]:
        assert t_95(degrees) == pytest.approx(stdtrit(degrees, 0.975), rel=1e-9)
