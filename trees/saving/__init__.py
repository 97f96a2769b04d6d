"""Models as versioned JSON that holds no training rows and runs no code."""

from trees.saving.files import load_model, save_model

__all__ = ["load_model", "save_model"]
