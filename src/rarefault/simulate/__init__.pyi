from .bearings import bearing as bearing
from .breakers import breaker as breaker
from .gearboxes import gearbox as gearbox
from .impacts import impacts as impacts
from .impacts import strike_order as strike_order
from .motors import pmsm as pmsm
from .motors import pmsm_table as pmsm_table
