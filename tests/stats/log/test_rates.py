"""False alarms and detection, on the seeded logs of the benchmark."""

import numpy as np
import pytest

from benchmarks import detection
from benchmarks.detection import DETECTION, FALSE_ALARMS, ours


@pytest.mark.parametrize("name", [name for name, case in FALSE_ALARMS.items() if case.goal])
def test_false_alarms_stay_under_their_goal(name):
    case = FALSE_ALARMS[name]
    assert case.share(ours, 600) <= case.goal


@pytest.mark.parametrize("name", [name for name, case in DETECTION.items() if case.goal])
def test_faults_are_caught_as_often_as_their_goal(name):
    case = DETECTION[name]
    assert case.share(ours, 2000) >= case.goal


def test_no_stable_log_stays_in_alarm():
    logs = detection.wandering(np.random.default_rng(1), (100, 600))
    assert ours(logs)[:, -200:].mean(axis=1).max() < 0.15
