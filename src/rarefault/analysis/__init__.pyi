from .findings import Analysis as Analysis
from .findings import Finding as Finding
