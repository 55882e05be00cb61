import pytest


@pytest.fixture(scope="session")
def cluster():
    """The address of a Dask cluster of two processes on loopback. Dead workers are replaced."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running.scheduler_address
