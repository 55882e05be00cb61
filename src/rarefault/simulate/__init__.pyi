from .bearings import bearing as bearing
from .breakers import breaker as breaker
from .gearboxes import gearbox as gearbox
from .motors import pmsm as pmsm
from .motors import pmsm_table as pmsm_table
from .strikes import impacts as impacts
from .strikes import strike_order as strike_order
