from .base import Classifier as Classifier
from .cnn import CNN as CNN
from .registry import CLASSIFIERS as CLASSIFIERS
from .registry import ON_WINDOWS as ON_WINDOWS
from .registry import make as make
from .resnet import ResNet as ResNet
