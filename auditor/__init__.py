"""Says whether anything independent of a patch could have rejected it."""

import os

__version__ = "0.1.0"

# A wheel carries rules/ inside this package. In a checkout it lies beside it.
if not os.path.isdir(os.path.join(__path__[0], "rules")):
    __path__.append(os.path.dirname(__path__[0]))
