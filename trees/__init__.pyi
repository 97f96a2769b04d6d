from . import datasets as datasets
from .fitting import fit as fit
from .reading import read_table as read_table

__version__: str
