"""Classifiers, generators and adaptation methods in format 1."""

from rarefault.storage.format_1.conversion import Conversion, Fields, is_fitted


def _adapted(fields: Fields) -> None:
    """The earliest files come from before a method could decline to adapt."""
    if is_fitted(fields):
        fields.setdefault("adapted_", True)


def _unrotated(fields: Fields) -> None:
    if is_fitted(fields):
        fields["rotation_"] = None


CONVERSIONS = {
    "adaptation.DDC": Conversion("ddc", adjust=_adapted),
    "adaptation.SourceOnly": Conversion("source-only", adjust=_adapted),
    "adaptation.MAAN": Conversion("maan", adjust=_adapted),
    "adaptation.TCA": Conversion("tca", adjust=_adapted),
    "classifiers.LightGBM": Conversion("lightgbm"),
    "classifiers.CNN": Conversion("cnn"),
    "classifiers.ELM": Conversion("elm"),
    "classifiers.Forest": Conversion("forest"),
    "classifiers.CautiousKernel": Conversion("cautious-kernel", adjust=_unrotated),
    "classifiers.KernelRidge": Conversion("kernel-ridge"),
    "classifiers.Linear": Conversion("linear"),
    "classifiers.MLP": Conversion("mlp"),
    "classifiers.ResNet": Conversion("res-net"),
    "classifiers.Standardiser": Conversion("standardiser"),
    "classifiers.SVM": Conversion("svm"),
    "classifiers.Trees": Conversion("trees"),
    "generators.CAAE": Conversion("caae"),
    "generators.CWGAN": Conversion("cwgan"),
    "generators.GAN": Conversion("gan"),
    "generators.DCGAN": Conversion("dcgan"),
    "generators.LDCGAN": Conversion("ldcgan"),
    "generators.LSCGAN": Conversion("lscgan"),
    "generators.ADASYN": Conversion("adasyn"),
    "generators.Oversampler": Conversion("oversampler"),
    "generators.SMOTE": Conversion("smote"),
    "generators.Undersampler": Conversion("undersampler"),
    "generators.NormalScores": Conversion("transform-normal-scores"),
    "generators.synthesizer.CurrentModel": Conversion("synthesizer-current"),
    "generators.synthesizer.Synthesizer": Conversion("synthesizer"),
    "generators.synthesizer.Forest": Conversion("synthesizer-forest"),
    "generators.synthesizer.Neighbourhoods": Conversion("synthesizer-neighbourhoods"),
    "generators.synthesizer.Scale": Conversion("synthesizer-scale"),
    "generators.synthesizer.SeriesModel": Conversion("synthesizer-series"),
    "generators.synthesizer.TableModel": Conversion("synthesizer-table"),
    "generators.synthesizer.TransientModel": Conversion("synthesizer-transient"),
    "generators.synthesizer.VibrationModel": Conversion("synthesizer-vibration"),
    "generators.Affine": Conversion("transform-affine"),
    "generators.ArcLength": Conversion("transform-arc-length"),
    "generators.Chain": Conversion("transform-chain"),
    "generators.Components": Conversion("transform-components"),
    "generators.Saturation": Conversion("transform-saturation"),
    "generators.VAE": Conversion("vae"),
}
