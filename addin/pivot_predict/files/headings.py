"""The headings that labs give their columns, in the languages of most instrument software."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from pivot_predict.cells.values import Cell
from pivot_predict.files.sheet import text_of

_DATE = "date|datum|fecha|datetime|timestamp|zeitstempel|zeitpunkt|дата|日付|日期"
_TIME = "time|clock|(?:mess)?zeit|uhrzeit|heure|hora|ora|tijd"
_LOT = "lot|lote|lotto|charge"
_NUMBERED = "(?: (?:no|nr|number|id|code|name|nummer))?"

# Each is matched against a whole heading, without its unit.
_PATTERNS = {
    "reading": "(?:measured |qc |control |test )?(?:readings?|values?|results?)|measurements?"
    "|measured|(?:mess)?wert|ergebnis|valeur|resultat|mesure|valore?|resultado|risultato|waarde",
    "date": rf"(?:.* )?(?:{_DATE})(?: .*)?"
    "|.*datum|data(?: (?:d[aeio]|e|h?ora)(?: .*)?)?|when|(?:measured|created|run) (?:at|on)"
    "|(?:analy[sz]ed|sampled|collected|tested)(?: at| on)?",
    "time": r"(?:(?:start|analysis|run|sampl(?:e|ing)|acq\w*|collection|test|measurement) )?"
    f"(?:{_TIME})(?: stamp| of day| analy[sz]ed| sampled| collected)?",
    "elapsed": "elapsed(?: .*)?|years?|days?|hours?|weeks?|age|jahr|tag",
    "operator": "(?:operator|analyst|technician|tech|user|chemist|initials|prufer|pruefer|bediener"
    f"|bearbeiter|operateur|operador|analista|operatore){_NUMBERED}|username"
    "|(?:(?:measured|analy[sz]ed|analysis|tested|performed|run) )?by",
    "lot": rf"(?:(?:qc|control|reagent|calibrator|standard|kit) )?(?:{_LOT}){_NUMBERED}"
    "|lot or calibration|chargennummer",
    "run": rf"(?:\w+ )?(?:batch|run|seq|sequence|worklist|lauf|serie){_NUMBERED}(?: ref)?",
    "calibration": f"calibration{_NUMBERED}",
    "exclusion": "(?:is |(?:reason|why) (?:for )?)?"
    "(?:exclude|excluded|exclusion|excl|omit|omitted|reject|rejected|ignore)"
    "(?: (?:reason|flag|y n|yes no|from .*))?|ausschluss(?:grund)?|ausgeschlossen|exclu|excluido",
    "qualifier": "(?:.* )?(?:qualifiers?|quals?|q|prefix|flags?|remark (?:code|cd)|modifier"
    "|condition|detect(?:ed|ion)?|cen(?:sor(?:ed|ing))?)(?: code| text)?|result type",
    "outcome": "(?:.* )?(?:status|state|verdict|outcome|pass|fail|accept(?:ed)?|valid|alarms?"
    "|errors?|review|rules?|westgard|violations?)",
    "unit": "(?:.* )?(?:units?|uom)(?: code| name| of measure(?:ment)?)?|.*einheit|unite|unita"
    "|unidad(?:es?)?|eenheid|dimension|u m",
    "series": "(?:(?:qc|control|reference) )?(?:analyte?|element|param(?:eter)?|constituent"
    f"|determinand|assay|material|level|control){_NUMBERED}|test(?:(?: short)? name| code)?",
    "action_taken": "action taken|corrective actions?|massnahme",
    "reviewer": "reviewer|(?:reviewed|checked|approved) by",
    "target": "(?:target|nominal|expected|certified|assigned|reference)(?: value)?|sollwert",
    "noise": "sd|sigma|std ?dev|stdev|standard deviation|(?:standard )?uncertainty",
    "coverage": "k|k factor|coverage(?: factor)?(?: k)?|erweiterungsfaktor",
    "calendar": "month|minute|week|quarter",
    "limit": "(?:.* )?(?:limit|mdl|lod|loq|rl|dl|pql|dilution(?: factor)?)",
    "label": f"(?:sample|specimen|row|record|test|probe|rep|replicate|instrument|lab){_NUMBERED}"
    "|id|no|nr|number|index|name",
    "comment": "comments?|remarks?|notes?|bemerkung(?:en)?|kommentar|commentaires?|comentarios?",
}
GROUP_MARK = " > "  # joins the rows of a heading, as in "Cu > Result"
_ROLES = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _PATTERNS.items()))
_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\s*$")
_UNIT = re.compile(
    r"""[\[(].*[\])] | \S*[/%‰°µμΩ·²³]\S* | (?:yy|dd|mm|hh|tt)[-./:ymdhsjt ]+ | deg\ ?[cf] | units?
    | [pnumckhd]?(?:g|l|m[23]?|s|v|a|w|j|n|pa|hz|mol|ohm|bar|b|bq|gy|sv|eq) | ohm.?cm
    | pp[mbt] | [cfkhd] | min | sec | ntu | psu | cps | counts | au | abs | rpm | psi | iu | cfu""",
    re.IGNORECASE | re.VERBOSE,
)


def is_unit_name(text: str) -> bool:
    return bool(_UNIT.fullmatch(text.strip()))


def key(heading: Cell) -> str:
    """What is left of a heading without its letter case, accents, spacing and punctuation."""
    text = unicodedata.normalize("NFKD", text_of(heading)).casefold()
    return " ".join(re.findall(r"[^\W_]+|%", re.sub("[\u0300-\u036f]", "", text)))


def unit_in(heading: str) -> str:
    return match[1].strip() if (match := _BRACKETED.search(heading)) else ""


def without_unit(heading: str) -> str:
    return _BRACKETED.sub("", heading) or heading


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | None:
    """What a column so headed usually holds: one of the names in _PATTERNS."""
    if heading.strip() == "#":
        return "label"
    words = key(_BRACKETED.sub("", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading[:100])))
    return match.lastgroup if (match := _ROLES.fullmatch(words)) else None


def columns_named(name: str, headings: list[str]) -> list[int]:
    """The columns that best fit a name: as typed, respelt, without a unit, or by their group."""
    spellings: tuple[Callable[[str], str], ...] = (
        str.strip,
        lambda text: text.strip().casefold(),
        lambda text: key(text).replace(" ", ""),
        lambda text: key(_BRACKETED.sub("", text)).replace(" ", ""),
        lambda text: key(text.partition(GROUP_MARK)[0]).replace(" ", ""),
    )
    for turn, spell in enumerate(spellings):
        wanted = spellings[min(turn, 2)](name)  # a unit that the user gave must match
        if wanted and (found := [i for i, text in enumerate(headings) if spell(text) == wanted]):
            return found
    return []
