"""ID3 (Quinlan 1986), as Weka's Id3 grows it."""

from trees.id3.estimator import ID3Classifier

__all__ = ["ID3Classifier"]
