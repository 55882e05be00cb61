"""Classifiers, generators and adaptation methods in format 1."""

from collections.abc import Callable
from typing import Any

from rarefault.storage.format_1.conversion import Conversion, Fields, is_fitted

_CONTINUATION = {
    "donors": 8,
    "most_segments": 8000,
    "shortest_block": 32,
    "longest_block": 256,
    "blocks_in_data": 128,
    "longest_memory": 3072,
    "envelope_cell": 8,
    "envelope_weight": 0.7,
    "level_weight": 0.5,
    "compared_channels": 3,
    "hub_penalty": 0.7,
}
_VIBRATION = {
    "continuation": {"type": "synthesizer-continuation", "fields": _CONTINUATION},
    "candidates": 2,
    "fewest_textures": 3,
    "texture_rounds": 6,
}
_ALIGNMENT = {"segments": 64, "finest_points": 768, "longest_delay": 0.125, "stiffness": 0.005}
_DCGAN = {"sequential_": False, "search_steps_": 200, "search_memory_": 0.999}
_CWGAN_WEIGHTS = {
    "colours": "filters",
    "generator.paces": "generator.frequencies",
    "generator.loudness.layers.0.kernel": "generator.envelope.layers.0.kernel",
    "generator.loudness.layers.0.bias": "generator.envelope.layers.0.bias",
}


def _fitted(**settings: Any) -> Callable[[Fields], None]:
    """Fills in fields that fitting now sets, in objects that are fitted."""

    def adjust(fields: Fields) -> None:
        if is_fitted(fields):
            fields |= settings | fields

    return adjust


def _classifier(tag: str, **settings: Any) -> Conversion:
    return Conversion(tag, adjust=_fitted(column_names_=None, **settings))


def _adapter(tag: str, **settings: Any) -> Conversion:
    """The earliest files come from before a method could decline to adapt."""
    return _classifier(tag, adapted_=True, spectrum_floor_=0.02, **settings)


def _generator(tag: str, **settings: Any) -> Conversion:
    return Conversion(tag, adjust=_fitted(relations_=None, **settings))


def _cwgan(fields: Fields) -> None:
    _fitted(relations_=None)(fields)
    if is_fitted(fields):
        pairs = [[_CWGAN_WEIGHTS.get(name, name), w] for name, w in fields["weights_"]["dict"]]
        fields["weights_"] = {"dict": pairs}


CONVERSIONS = {
    "adaptation.DDC": _adapter("ddc"),
    "adaptation.SourceOnly": _adapter("source-only"),
    "adaptation.MAAN": _adapter("maan"),
    "adaptation.TCA": _adapter("tca", standardiser_=None),
    "classifiers.LightGBM": _classifier("lightgbm"),
    "classifiers.CNN": Conversion(
        "cnn", {"preset": "tuned"}, adjust=_fitted(column_names_=None, deep_weight_=0.2)
    ),
    "classifiers.ELM": _classifier("elm", logit_scale_=5),
    "classifiers.Forest": _classifier("forest"),
    "classifiers.CautiousKernel": Conversion(
        "cautious-kernel", adjust=_fitted(rotation_=None, logit_scale_=5, soft_limit_=1.5)
    ),
    "classifiers.KernelRidge": Conversion("kernel-ridge", adjust=_fitted(logit_scale_=5)),
    "classifiers.Linear": Conversion(
        "linear", {"common_scale": False}, adjust=_fitted(column_names_=None)
    ),
    "classifiers.MLP": _classifier("mlp"),
    "classifiers.ResNet": _classifier("res-net"),
    "classifiers.Standardiser": Conversion("standardiser"),
    "classifiers.SVM": _classifier("svm", logit_scale_=2),
    "classifiers.Trees": Conversion("trees", dropped=("depth_",)),
    "generators.CAAE": _generator("caae"),
    "generators.CWGAN": Conversion("cwgan", adjust=_cwgan),
    "generators.GAN": _generator("gan", levels_=[], filters_=[]),
    "generators.DCGAN": _generator("dcgan", **_DCGAN),
    "generators.LDCGAN": _generator("ldcgan", **_DCGAN),
    "generators.LSCGAN": Conversion(
        "lscgan", renamed={"hiss_": "noise_level_"}, adjust=_fitted(relations_=None)
    ),
    "generators.ADASYN": _generator("adasyn", neighbours_=5),
    "generators.Oversampler": _generator("oversampler"),
    "generators.SMOTE": _generator("smote", neighbours_=5),
    "generators.Undersampler": _generator("undersampler"),
    "generators.VAE": _generator("vae"),
    "generators.synthesizer.Synthesizer": _generator("synthesizer"),
    "generators.synthesizer.CurrentModel": Conversion(
        "synthesizer-current", {"group_size": 4, "phasor_spread": 0.005}
    ),
    "generators.synthesizer.Forest": Conversion("synthesizer-forest", {"leaf_size": 3}),
    "generators.synthesizer.Neighbourhoods": Conversion(
        "synthesizer-neighbourhoods", {"rotations_tried": 4}
    ),
    "generators.synthesizer.Scale": Conversion("synthesizer-scale"),
    "generators.synthesizer.SeriesModel": Conversion(
        "synthesizer-series", {"candidates": 16, "pull": 0.5, "rare": 0.0, "continuations": 1}
    ),
    "generators.synthesizer.TableModel": Conversion("synthesizer-table"),
    "generators.synthesizer.TransientModel": Conversion(
        "synthesizer-transient",
        {"alignment": {"type": "synthesizer-alignment", "fields": _ALIGNMENT}},
    ),
    "generators.synthesizer.VibrationModel": Conversion("synthesizer-vibration", _VIBRATION),
    "generators.Affine": Conversion("transform-affine"),
    "generators.ArcLength": Conversion("transform-arc-length"),
    "generators.Chain": Conversion("transform-chain"),
    "generators.Components": Conversion("transform-components"),
    "generators.NormalScores": Conversion("transform-normal-scores"),
    "generators.Saturation": Conversion("transform-saturation"),
}
