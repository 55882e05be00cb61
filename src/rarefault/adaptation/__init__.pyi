from .ddc import DDC as DDC
from .deep import SourceOnly as SourceOnly
from .maan import MAAN as MAAN
from .registry import ADAPTERS as ADAPTERS
from .registry import make as make
from .tca import TCA as TCA
from .verdict import judge as judge
