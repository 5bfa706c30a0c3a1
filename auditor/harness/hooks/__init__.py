"""Changes to pytest hooks and to code that runs at import time."""
