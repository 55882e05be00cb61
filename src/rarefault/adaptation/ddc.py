"""DDC, deep domain confusion (Tzeng et al. 2014): a baseline of the MAAN paper."""

import jax.numpy as jnp

from rarefault import nn
from rarefault.adaptation.deep import Pass, SourceOnly

WEIGHT = 0.25


class DDC(SourceOnly):
    """Adds the maximum mean discrepancy between the domains' features to the class loss."""

    _uses_target = True

    def _alignment(self, networks: nn.Networks, seen: Pass) -> nn.Losses:
        discrepancy = nn.losses.mean_discrepancy(*jnp.split(seen.features, 2))
        return WEIGHT * seen.ramp * discrepancy, {"discrepancy": discrepancy}
