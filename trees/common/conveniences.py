"""Methods of a model that other packages carry out. They import late, so that fitting needs none of them."""


class Conveniences:
    pass
