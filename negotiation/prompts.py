"""Default prompts, which a partner or a generator copies when it is made."""

from importlib.resources import files


def partner_prompt() -> str:
    return (files("negotiation") / "bundled/partner-prompt.txt").read_text("utf-8").strip()


def generator_prompt() -> str:
    return (files("negotiation") / "bundled/generator-prompt.txt").read_text("utf-8").strip()
