from .history import read_history as read_history
from .loading import as_dataset as as_dataset
from .loading import load as load
from .loading import stream as stream
from .manifests import bearing_orders as bearing_orders
from .tabular.roles import identity as identity
from .writers import write_dataset as write_dataset
from .writers import write_table as write_table
