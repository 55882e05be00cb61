"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "lightgbm": "boosting.LightGBM",
    "cnn": "cnn.CNN",
    "elm": "elm.ELM",
    "forest": "forest.Forest",
    "cautious-kernel": "kernels.CautiousKernel",
    "kernel-ridge": "kernels.KernelRidge",
    "linear": "linear.Linear",
    "mlp": "mlp.MLP",
    "res-net": "resnet.ResNet",
    "standardiser": "scaling.Standardiser",
    "svm": "svm.SVM",
    "trees": "trees.Trees",
}
