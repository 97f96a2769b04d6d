"""What each algorithm has to say of a node."""

from trees.c45.c50.strategy import C50
from trees.c45.strategy import C45
from trees.cart.r_tree import RTree
from trees.cart.strategy import CART
from trees.chaid.strategy import CHAID
from trees.explain.accounts.base import Account
from trees.explain.accounts.c45 import C45Account, C50Account
from trees.explain.accounts.cart import CARTAccount, RTreeAccount
from trees.explain.accounts.chaid import CHAIDAccount
from trees.explain.accounts.gain import ID3Account
from trees.explain.accounts.plugin import PluginAccount
from trees.explain.site import Site
from trees.id3.strategy import ID3
from trees.plugins.strategy import PluggedIn

_ACCOUNTS: dict[type, type[Account]] = {
    ID3: ID3Account,
    C45: C45Account,
    C50: C50Account,
    CART: CARTAccount,
    RTree: RTreeAccount,
    CHAID: CHAIDAccount,
    PluggedIn: PluginAccount,
}


def account_of(site: Site) -> Account:
    """Any other strategy gets the plain account of its candidates and scores."""
    return next((_ACCOUNTS[kind] for kind in type(site.strategy).__mro__ if kind in _ACCOUNTS), Account)(site)
