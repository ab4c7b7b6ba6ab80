import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RACE4QG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("RACE4QG_CHECKER", "checker-base")  # one slow test downloads the large one
        patch.delenv("RACE4QG_RACE", raising=False)
        yield


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("RACE4QG_DATA"):
        pytest.skip("set RACE4QG_DATA to the folder that holds RACE.tar.gz and the evaluation sets")
    return Path(os.environ["RACE4QG_DATA"])
