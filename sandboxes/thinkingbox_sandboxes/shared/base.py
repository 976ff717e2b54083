"""The base of the shared tables."""

from sqlalchemy.orm import registry

from thinkingbox import Table


class Shared(Table, registry=registry()):
    pass
