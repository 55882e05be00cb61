from .currents import analyze_currents as analyze_currents
from .findings import Analysis as Analysis
from .findings import Finding as Finding
