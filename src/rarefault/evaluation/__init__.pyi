from .auditing import Audit as Audit
from .leaks import shortcuts as shortcuts
from .metrics import scores as scores
