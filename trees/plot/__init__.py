"""Pictures of trees, and plots about them."""

import lazy_loader

# The names are listed in __init__.pyi, so that an SVG does not wait for Matplotlib's axes to be imported.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
