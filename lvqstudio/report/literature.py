"""How a paper names each variant, and the works that it cites. A key in square brackets is a citation."""

import re

_GLVQ = "generalised learning vector quantization (GLVQ) [sato]"
_MATRIX = "generalised matrix learning vector quantization"
_TWO_PASSES = "two passes of learning vector quantization [kohonen1995]: OLVQ1, and then a fine-tuning rule"

# By the catalogue's names. Each follows “The classifier was”; that of Automatic is a sentence of its own.
VARIANT_TEXTS = {
    "auto": "The variant and its settings were left to the program's Automatic method, which compares candidates "
    "on rows held out from the training rows.",
    "mrslvq": "matrix robust soft learning vector quantization (Matrix RSLVQ) [schneider_rslvq], a form of RSLVQ [seo] "
    "which learns a quadratic distance together with the prototypes by maximising the likelihood of the true classes",
    "gmlvq": f"{_MATRIX} (GMLVQ) [schneider], which learns one quadratic distance together with the prototypes by "
    "minimising the GLVQ cost [sato]",
    "lgmlvq": f"localised {_MATRIX} (LGMLVQ) [schneider], which learns local quadratic distances together with "
    "the prototypes by minimising the GLVQ cost [sato]",
    "grlvq": "generalised relevance learning vector quantization (GRLVQ) [hammer2002], which learns a weight for "
    "each predictor together with the prototypes by minimising the GLVQ cost [sato]",
    "glvq": _GLVQ,
    "rslvq": "robust soft learning vector quantization (RSLVQ) [seo]",
    "sng": f"supervised neural gas [hammer2005], a form of {_GLVQ} in which all prototypes of a class learn at first",
    "lvq1": "learning vector quantization with the LVQ1 rule [kohonen1990]",
    "lvq2": "learning vector quantization with the LVQ2 rule [kohonen1990]",
    "lvq2.1": "learning vector quantization with the LVQ2.1 rule [kohonen1995]",
    "lvq3": "learning vector quantization with the LVQ3 rule [kohonen1990]",
    "olvq1": "optimised-learning-rate learning vector quantization (OLVQ1) [kohonen1995]",
    "olvq3": "learning vector quantization with the LVQ3 rule [kohonen1990] and a learning rate for each prototype, "
    "as in OLVQ1 [kohonen1995]",
    "multipass": f"a codebook trained by {_TWO_PASSES}",
    "hierarchical": f"a hierarchical codebook trained by {_TWO_PASSES} (LVQ3). A prototype that made many mistakes "
    "was given a codebook of its own if that did better on held-out rows",
    "som": "a self-organising map [kohonen1990]",
    "knn": "the k-nearest neighbours rule [cover]",
}

WORKS = {
    "barnes": "Barnes RJ, Dhanoa MS, Lister SJ (1989). Standard normal variate transformation and de-trending of "
    "near-infrared diffuse reflectance spectra. Applied Spectroscopy 43(5), 772–777.",
    "brier": "Brier GW (1950). Verification of forecasts expressed in terms of probability. Monthly Weather Review "
    "78(1), 1–3.",
    "cohen": "Cohen J (1968). Weighted kappa: nominal scale agreement with provision for scaled disagreement or "
    "partial credit. Psychological Bulletin 70(4), 213–220.",
    "collins": "Collins GS, Moons KGM, Dhiman P, et al. (2024). TRIPOD+AI statement: updated guidance for reporting "
    "clinical prediction models that use regression or machine learning methods. BMJ 385, e078378.",
    "cover": "Cover TM, Hart PE (1967). Nearest neighbor pattern classification. IEEE Transactions on Information "
    "Theory 13(1), 21–27.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more correlated "
    "receiver operating characteristic curves: a nonparametric approach. Biometrics 44(3), 837–845.",
    "hammer2002": "Hammer B, Villmann T (2002). Generalized relevance learning vector quantization. Neural Networks "
    "15(8–9), 1059–1068.",
    "hammer2005": "Hammer B, Strickert M, Villmann T (2005). Supervised neural gas with general similarity measure. "
    "Neural Processing Letters, doi:10.1007/s11063-004-3255-2.",
    "hanley": "Hanley JA, McNeil BJ (1982). The meaning and use of the area under a receiver operating "
    "characteristic (ROC) curve. Radiology 143(1), 29–36.",
    "hsieh": "Hsieh F, Turnbull BW (1996). Nonparametric and semiparametric estimation of the receiver operating "
    "characteristic curve. Annals of Statistics 24, 25–40.",
    "kohonen1990": "Kohonen T (1990). The self-organizing map. Proceedings of the IEEE 78(9), 1464–1480.",
    "kohonen1995": "Kohonen T (1995). Self-Organizing Maps. Series in Information Sciences 30. Springer.",
    "newcombe": "Newcombe RG (2006). Confidence intervals for an effect size measure based on the Mann-Whitney "
    "statistic. Part 2: asymptotic methods and evaluation. Statistics in Medicine 25(4), 559–573.",
    "sakoe": "Sakoe H, Chiba S (1978). Dynamic programming algorithm optimization for spoken word recognition. IEEE "
    "Transactions on Acoustics, Speech, and Signal Processing 26(1), 43–49.",
    "salton": "Salton G, Buckley C (1988). Term-weighting approaches in automatic text retrieval. Information "
    "Processing and Management 24(5), 513–523.",
    "sato": "Sato A, Yamada K (1996). Generalized learning vector quantization. Advances in Neural Information "
    "Processing Systems 8, 423–429.",
    "savitzky": "Savitzky A, Golay MJE (1964). Smoothing and differentiation of data by simplified least squares "
    "procedures. Analytical Chemistry 36(8), 1627–1639.",
    "schneider": "Schneider P, Biehl M, Hammer B (2009). Adaptive relevance matrices in learning vector "
    "quantization. Neural Computation 21(12), 3532–3561.",
    "schneider_rslvq": "Schneider P, Biehl M, Hammer B (2009). Distance learning in discriminative vector "
    "quantization. Neural Computation 21(10), 2942–2969.",
    "seo": "Seo S, Obermayer K (2003). Soft learning vector quantization. Neural Computation 15(7), 1589–1604.",
    "somervuo": "Somervuo P, Kohonen T (1999). Self-organizing maps and learning vector quantization for feature "
    "sequences. Neural Processing Letters 10(2), 151–159.",
    "tango": "Tango T (1998). Equivalence test and confidence interval for the difference in proportions for the "
    "paired-sample design. Statistics in Medicine 17(8), 891–908.",
    "van_calster": "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW (2019). Calibration: the "
    "Achilles heel of predictive analytics. BMC Medicine 17, 230.",
    "vickers": "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction "
    "models. Medical Decision Making 26(6), 565–574.",
    "wilson": "Wilson EB (1927). Probable inference, the law of succession, and statistical inference. Journal of "
    "the American Statistical Association 22(158), 209–212.",
    "zou": "Zou GY, Donner A (2008). Construction of confidence limits about effect measures: a general approach. "
    "Statistics in Medicine 27(10), 1693–1702.",
}


class Citations:
    """Numbers the works in the order in which they are first cited."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        """Only for our own words: a user's name may hold brackets too."""
        return re.sub(r" \[(\w+)\]", self._number, text)

    def _number(self, match: re.Match[str]) -> str:
        return f"\N{NO-BREAK SPACE}[{self._numbers.setdefault(match[1], len(self._numbers) + 1)}]"

    def references(self) -> list[str]:
        return [f"[{number}] {WORKS[key]}" for key, number in self._numbers.items()]
