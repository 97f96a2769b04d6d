"""The mistakes that students usually make, and what to tell them."""

from enum import StrEnum


class Slip(StrEnum):
    """Its value is the name that the gradebook shows."""

    NATURAL_LOG = "natural logarithm"
    COMMON_LOG = "base-10 logarithm"
    UNWEIGHTED = "unweighted mean of branches"
    REMAINDER = "remaining entropy for gain"
    GAIN_FOR_RATIO = "gain for gain ratio"
    PURITY = "purity for impurity"
    MEAN_SQUARE = "mean square for sum of squares"
    NO_BONFERRONI = "no Bonferroni"
    YATES = "Yates's correction"
    LEAST_ALIKE = "merged the least alike"
    NO_CONTINUITY = "no continuity correction"
    RATE = "rate for count"
    LEAVES = "leaves for leaves less one"
    LARGEST_BRANCH = "largest branch only"
    WHOLE_TABLE = "accuracy over all rows"


ADVICE = {
    Slip.NATURAL_LOG: "Entropy is in bits, so use log₂ x = ln x / ln 2.",
    Slip.COMMON_LOG: "A calculator's log key is to base 10. Use log₂ x = log x / log 2.",
    Slip.UNWEIGHTED: "Weigh each branch by its share of the rows; do not count the branches equally.",
    Slip.REMAINDER: "This is the entropy left after the split. The gain is the entropy before it, less this.",
    Slip.GAIN_FOR_RATIO: "The gain ratio is the gain divided by the split information.",
    Slip.PURITY: "Subtract this from 1: a pure node has an impurity of 0.",
    Slip.MEAN_SQUARE: "Add up the squared deviations, and do not divide by the number of rows.",
    Slip.NO_BONFERRONI: "Multiply p by the number of ways in which the groups could have been formed.",
    Slip.YATES: "CHAID uses Pearson's χ² as it is. Some software corrects 2 × 2 tables unless told not to.",
    Slip.LEAST_ALIKE: "CHAID merges the pair that differs least: the smallest χ², and so the largest p.",
    Slip.NO_CONTINUITY: "Add 0.5 to the errors before taking the upper limit.",
    Slip.RATE: "The question counts errors in rows, not as a share of the rows.",
    Slip.LEAVES: "Pruning leaves one leaf behind, so divide by the subtree's leaves less one.",
    Slip.LARGEST_BRANCH: "C4.5 sends the row down every branch, in proportion to the training rows.",
    Slip.WHOLE_TABLE: "A rule's accuracy is measured on the rows that it covers, not on all of them.",
}
