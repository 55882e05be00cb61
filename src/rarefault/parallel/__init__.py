"""Map a function over work in this process, on all cores, or on a Dask cluster."""

from rarefault.parallel.mapping import parallel_map
from rarefault.parallel.task import source_digest

__all__ = ["parallel_map", "source_digest"]
