"""Which products win?"""

from palate.aliases import released_names

__getattr__ = released_names(__name__)
