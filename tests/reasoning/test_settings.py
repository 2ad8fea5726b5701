import json

import pytest

from reasoning.errors import KgalignError
from reasoning.settings import Channel, Method, RetrievalSettings


def test_settings_survive_json():
    settings = RetrievalSettings(Method.SCALEEA, epochs=3, channels=(Channel.RELATION,), max_distance=0.2)
    assert RetrievalSettings.from_json(json.loads(json.dumps(settings.to_json()))) == settings


@pytest.mark.parametrize(
    "stored",
    [
        {"method": "magic"},
        {"channels": ["smell"]},
        {"channels": 3},
        {"candidate_count": 51},
        {"candidate_count": "5"},
        {"epochs": -1},
        {"max_distance": float("nan")},
        {"encoder": 1},
        {"method": "scaleea", "encoder": "none"},
    ],
)
def test_bad_settings_are_refused(stored):
    with pytest.raises(KgalignError):
        RetrievalSettings.from_json(stored)
