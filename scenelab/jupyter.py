"""What scenelab adds to a running notebook. Outside one, these do nothing."""

import sys
import time
from typing import Any

COMMAND = "%scenelab"
# Run All leaves the view at the notebook's end, however early it stopped. JupyterLab gives the
# script its output as `element`. A saved notebook holds the script too, and then it is too old.
_SCROLL_HERE = """
if (Date.now() - {now} < 60000) setTimeout(() => element.scrollIntoView({{block: "center"}}), 300);
"""


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def add_command() -> None:
    """`%scenelab WORDS` runs the scenelab that this kernel uses, however it was installed."""
    if shell := _shell():
        from IPython.utils.process import system

        def scenelab(words: str) -> None:
            """Run a command of scenelab. `%scenelab --help` lists them."""
            system(f'"{sys.executable}" -m scenelab {words}')

        shell.register_magic_function(scenelab)


def scroll_here() -> None:
    """Bring the running cell's output onto the screen."""
    if _shell():
        from IPython.display import display

        script = _SCROLL_HERE.format(now=round(1000 * time.time()))
        display({"application/javascript": script, "text/plain": ""}, raw=True)
