import re
import sys
from types import ModuleType

from tests.servers import ROOT


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def install_examples(monkeypatch, page):
    """Makes a page's Python examples importable as the module `examples`."""
    module = ModuleType("examples")
    exec("\n".join(examples(page, "python")), vars(module))
    monkeypatch.setitem(sys.modules, "examples", module)
