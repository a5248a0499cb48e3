"""The public checks: one `test_<task>.py` a task, and their helpers."""

import sys

from scenelab.checking import expect, roles

# A check may import these two from this package as well.
sys.modules[f"{__name__}.expect"], sys.modules[f"{__name__}.roles"] = expect, roles
