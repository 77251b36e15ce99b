"""What a person's message asks of the coach."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from parley.languages import with_english_separators
from parley.speech import chosen


class Wish(Enum):
    HELP = auto()
    OPINION = auto()
    DRAFT = auto()
    SEND_DRAFT = auto()
    DRAFT_AND_SEND = auto()
    ACCEPT = auto()
    END = auto()
    SAY = auto()


@dataclass(frozen=True)
class Phrases:
    """Patterns for one language's requests, in lower case."""

    # A move cannot be undone, so only a whole message that plainly orders it counts.
    orders: dict[Wish, str]
    before_order: str
    after_order: str
    asks_for_draft: str
    asks_about_draft: str
    asks_for_opinion: str
    # A clause with one of these words asks for nothing.
    negated: str


ENGLISH = Phrases(
    orders={
        Wish.ACCEPT: r"accept( it| (the|this|that|their) (offer|deal))?",
        Wish.END: r"end (it|the negotiation)|walk away",
        Wish.SEND_DRAFT: r"(send|submit) (it|this|that|(the|my|this|that) (draft|offer|counter[- ]?offer))",
        Wish.DRAFT_AND_SEND: r"((draft|make|write) and )?(send|submit) an? (\w+ )?(counter[- ]?)?(offer)?"
        r"|(draft|make|write) an? (\w+ )?(counter[- ]?)?(offer)? and (send|submit) it",
    },
    before_order="ok|okay|yes|please|now",
    after_order="please|now|for me",
    asks_for_draft=r"\b(counter|draft|propos|suggest|trade|recommend|(i|to) (offer|send|ask)"
    r"|(make|write|give) (me )?(an?|another) (\w+ )?offer)",
    asks_about_draft=r"\b(my|this) draft\b.*\?",
    asks_for_opinion=r"\b(good|fair|bad|worth|rate|accept|think|priorit|care|want|points|walk)",
    negated=r"\b(don['’]?t|do not|never|no|not|without|stop|leave|keep)\b[^;.!?]*?(?=, |[;.!?]|\bbut\b|$)",
)
PHRASES = {
    "de": Phrases(
        orders={
            Wish.ACCEPT: r"(angebot )?(annehmen|akzeptieren)"
            r"|nimm (es |das angebot )?an|akzeptiere( es| das angebot)?",
            Wish.END: r"(verhandlung )?(beenden|abbrechen)|beende die verhandlung",
            Wish.SEND_DRAFT: r"(entwurf )?(ab)?(senden|schicken)"
            r"|(sende|schicke?) (es|ihn|(den|meinen) entwurf)( ab)?",
            Wish.DRAFT_AND_SEND: r"(sende|schicke?) ein (\w+ )?(gegen)?angebot",
        },
        before_order="ok|okay|ja|bitte|jetzt",
        after_order="bitte|jetzt|für mich",
        asks_for_draft=r"\b(gegenangebot|entw[ui]rf|entwerf|vorschl[aä]g|schl[aä]g\w* .*vor\b|empf[eia]"
        r"|(an)?bieten\b|(mach|schreib|gib)\w* (mir )?(noch )?ein (\w+ )?angebot)",
        asks_about_draft=r"\b(mein\w*|diese\w) entwurf\b.*\?",
        asks_for_opinion=r"\b(gut|fair|schlecht|wert|bewert|annehm|akzept|hält|halten|mein[se]|denk|wichtig|will|punkt)",
        # The word may come last in its clause.
        negated=r"[^,;.!?]*\b(nichts?|kein\w*|nie|ohne|stopp)\b[^;.!?]*?(?=, |[;.!?]|\b(aber|sondern)\b|$)",
    ),
    "es": Phrases(
        orders={
            Wish.ACCEPT: r"acept(a|ar)( (la|esta|su) oferta| el trato)?|ac[eé]ptal[ao]",
            Wish.END: r"termin(a|ar) la negociaci[oó]n|ret[ií]rate",
            Wish.SEND_DRAFT: r"env[ií]al[ao]|env[ií]ar?( (el|mi) borrador| (la|mi) oferta)?",
            Wish.DRAFT_AND_SEND: r"env[ií]ar? una (contra)?oferta",
        },
        before_order="ok|vale|s[ií]|por favor|ahora",
        after_order="por favor|ahora|por m[ií]",
        asks_for_draft=r"\b(contraoferta|borrador|redact|prop[oó]n|propu|sugi?er|recomi?end|ofrezco|ofrecer"
        r"|(haz|escribe|prepara|dame)\w* (una|otra) oferta)",
        asks_about_draft=r"\b(mi|este) borrador\b.*\?",
        asks_for_opinion=r"\b(buen|just|mal[ao]|vale|valor|acept|opina|piensa|parece|import|quier|punto)",
        negated=r"\b(no|nunca|sin|deja)\b[^;.!?]*?(?=, |[;.!?]|\b(pero|sino)\b|$)",
    ),
}


def _phrases() -> Phrases:
    return PHRASES.get(chosen().partition("-")[0], ENGLISH)


def read_wish(text: str, *, names_options: bool = False) -> Wish:
    """Drafting overwrites the person's work, so it too needs a plain request."""
    text, said = text.casefold().strip(), _phrases()
    for wish, order in said.orders.items():
        if re.fullmatch(rf"¡?(({said.before_order})[, ]+)*({order})([, ]+({said.after_order}))*[.! ]*", text):
            return wish
    if re.search(said.asks_for_draft, re.sub(said.negated, "", text)) and not re.search(
        said.asks_about_draft, text
    ):
        return Wish.DRAFT
    if re.search(said.asks_for_opinion, text) or (names_options and "?" in text):
        return Wish.OPINION
    return Wish.DRAFT if names_options else Wish.HELP


def named_options(text: str, issues: list[dict[str, Any]]) -> dict[str, Any]:
    """For each issue, the one option that the text asks for, as in "salary $70,000" or "salary 70k"."""
    words, named = f" {_plain(re.sub(_phrases().negated, '', with_english_separators(text).casefold()))} ", {}
    for issue in issues:
        name, options = (
            _plain(issue["name"]),
            {_plain(with_english_separators(str(value))): value for value in issue["values"]},
        )
        # A word or a small number alone could be anything, so it needs its issue's name beside it.
        found = [
            value
            for option, value in options.items()
            if f" {option} " in words and (re.search(r" |\d{4}", option) or f" {name} " in words)
        ]
        if not found and (
            beside := re.search(
                rf" {name} (?:of |to |at |von |auf |de |a )?([\d.]+) | ([\d.]+) {name} ", words
            )
        ):
            found = [value for option, value in options.items() if (beside[1] or beside[2]) in option.split()]
        if "any_number" in issue:
            found = [
                float(number)
                for number in re.findall(
                    rf" {name} (?:of |to |at |von |auf |de |a )?(\d+(?:\.\d+)?)(?= )", words
                )
            ]
        if len(found) == 1:
            named[issue["name"]] = found[0]
    return named


def _plain(text: str) -> str:
    text = re.sub(r"(?<=\d)k\b", "000", re.sub(r"(?<=\d),(?=\d{3})", "", text.casefold()))
    return " ".join(re.findall(r"\d+\.\d+|\w+", text))
