"""Keeping compiled programs between runs."""

from functools import cache

import jax
from platformdirs import user_cache_path


@cache
def use_cache() -> None:
    """Turn JAX's persistent cache on, unless the user has set one up."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(user_cache_path("rarefault") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
