"""Terms and rules as a lay person would say them.

Stored offers are keyed by the issues' names and hold the options' words, so a release that changes
either needs a new `format_version` of the scenario's terms.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

from odrl.bargaining.issues import RuleKey
from odrl.outcomes.dimensions import Dimension
from odrl.policies.model import Condition, Constraint, Rule, Value, conjuncts, own_conditions
from odrl.policies.sentences import describe_condition, describe_value, words
from odrl.policies.values import is_decidable, quantity
from odrl.policies.vocabulary import MULTIPLIERS

# An operand's name, and the words before and after its value in a sentence.
_OPERANDS = {
    "count": ("Number of uses", "", "times"),
    "elapsedTime": ("Duration", "for", ""),
    "delayPeriod": ("Delay", "with a delay of", ""),
    "payAmount": ("Payment", "a sum of", ""),
    "percentage": ("Share of the data", "limited to", "of it"),
    "dateTime": ("Date", "", ""),
    "purpose": ("Purpose", "for", ""),
    "spatial": ("Place", "in", ""),
    "recipient": ("Recipients", "to", ""),
    "deliveryChannel": ("Channels", "through", ""),
    "media": ("Media", "for", ""),
}
_BOUNDS = {"lt": "less than", "lteq": "at most", "gt": "more than", "gteq": "at least"}
_DATE_BOUNDS = {"lt": "before", "lteq": "until", "gt": "after", "gteq": "from", "eq": "on"}
_DATE_NAMES = {"lt": "End date", "lteq": "End date", "gt": "Start date", "gteq": "Start date"}
_EXCLUSIONS = dict.fromkeys(("neq", "isNoneOf"), "anything but")
_CURRENCIES = {"euro": "€", "eur": "€", "usd": "$", "united states dollar": "$", "gbp": "£"}
# An action in a sentence, where {} is its target, and as a noun.
_ACTIONS = {
    "use": ("use {}", "using"),
    "read": ("read {}", "reading"),
    "sell": ("sell {}", "selling"),
    "print": ("print {}", "printing"),
    "modify": ("change {}", "changing"),
    "delete": ("delete {}", "deleting"),
    "archive": ("archive {}", "archiving"),
    "display": ("display {}", "displaying"),
    "reproduce": ("copy {}", "copying"),
    "distribute": ("pass {} on", "passing on"),
    "present": ("show {} in public", "showing"),
    "anonymize": ("anonymise {}", "anonymising"),
    "derive": ("build on {}", "building on it"),
    "aggregate": ("combine {} with other data", "combining"),
    "compensate": ("pay", "paying"),
    "attribute": ("credit the source", "crediting"),
}
_MODALS = {
    "permission": "{} may",
    "prohibition": "{} must not",
    "obligation": "{} must",
    "duty": "In return, {} must",
    "remedy": "After a breach, {} must",
    "consequence": "Failing that, {} must",
}


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(parts: Iterable[str], conjunction: str) -> str:
    *most, last = parts
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def figure(amount: Decimal) -> str:
    return f"{amount.normalize():,f}"


def issue_name(dimension: Dimension, *, names_action: bool, names_penalty: bool) -> str:
    key, operand = dimension.rule, dimension.operand
    action = _action_noun(key)
    if operand is None:
        return {"permission": "Right", "prohibition": "Ban"}.get(key.kind, "Duty") + f": {action}"
    noun = _OPERANDS[operand][0] if operand in _OPERANDS else capitalized(words(operand))
    term = next(filter(None, dimension.options))
    if operand == "dateTime" and isinstance(term, Constraint):
        noun = _DATE_NAMES.get(term.operator, noun)
    if threshold_words(dimension):
        return f"Limit on {action}" + ("" if operand == "elapsedTime" else f" ({noun.lower()})")
    if key.kind == "prohibition":
        return f"Ban on {action} ({noun.lower()})"
    is_plain_payment = (key.action, operand) == ("compensate", "payAmount")
    if is_plain_payment and names_penalty and key.kind in ("remedy", "consequence"):
        return "Penalty"
    return f"{noun} ({action})" if names_action and not is_plain_payment else noun


def threshold_words(dimension: Dimension) -> str:
    """Away from its sentence, a ban on "more than 7 days" would read as a right to them."""
    term = dimension.options[0]
    if (dimension.rule.kind, dimension.kind) == ("prohibition", "ordered") and isinstance(term, Constraint):
        return {"gt": "banned beyond", "gteq": "banned from"}.get(term.operator, "")
    return ""


def _action_noun(key: RuleKey) -> str:
    return _ACTIONS[key.action][1] if key.action in _ACTIONS else f"“{words(key.action)}”"


def around(operand: str) -> tuple[str, str]:
    """The words before and after a term's operator and value."""
    return _OPERANDS[operand][1:] if operand in _OPERANDS else (f"where the {words(operand)} is", "")


def after_one(tail: str) -> str:
    return "time" if tail == "times" else tail


def operator_words(term: Constraint) -> str:
    found = quantity(term.values[0])
    bounds = _DATE_BOUNDS if found and found.scale == "instant" else _BOUNDS
    return (bounds | _EXCLUSIONS).get(term.operator, "")


def unit_marks(term: Constraint) -> tuple[str, str]:
    """What stands before and after a number."""
    if term.unit is None:
        return "", "%" if term.operand == "percentage" else ""
    unit = short_name(term.unit)
    return (_CURRENCIES[unit.lower()], "") if unit.lower() in _CURRENCIES else ("", f" {unit}")


def short_name(iri: str) -> str:
    return (re.split(r"[/#:]", iri.rstrip("/#"))[-1] or iri).replace("_", " ")


def label_words(value: Value) -> str:
    is_iri = value.form == "iri" or value.text.startswith(("http://", "https://"))
    return short_name(value.text) if is_iri else describe_value(value)


def clause(condition: Condition) -> str:
    """A part of a rule's sentence, such as "for at most 90 days"."""
    if not (isinstance(condition, Constraint) and condition.values and is_decidable(condition)):
        return f"where {describe_condition(condition)}"
    lead, tail = around(condition.operand)
    before, after = unit_marks(condition)
    values = (before + label_words(value) + after for value in condition.values)
    text = listed(values, "and" if condition.operator == "isAllOf" else "or")
    return " ".join(filter(None, (lead, operator_words(condition), text, tail)))


def fixed_clause(condition: Condition) -> str:
    """As `clause`, for a term that is in every deal."""
    if isinstance(condition, Constraint) and condition.operand in MULTIPLIERS and condition.operator == "eq":
        measures = (re.sub(r"^(per|1) ", "", words(label_words(value))) for value in condition.values)
        if text := " or ".join(measures):
            return f"(amounts are per {text})"
    return clause(condition)


def rule_opening(rule: Rule, subject: str, target: str) -> str:
    """A rule without its conditions, such as "You may use the data"."""
    actions = []
    for action in rule.actions:
        name = action.name or ""
        takes_target = rule.kind in ("permission", "prohibition")
        phrase = _ACTIONS[name][0] if name in _ACTIONS else words(name) + (" {}" if takes_target else "")
        actions.append(phrase.replace("{}", target))
    doing = listed(actions or ["do what a rule defined elsewhere says"], "and")
    return capitalized(f"{_MODALS[rule.kind].format(subject)} {doing}")


def clauses(rule: Rule) -> list[str]:
    return list(map(clause, conjuncts(own_conditions(rule))))
