"""The look that every template shares. Each verdict differs in lightness too, for greyscale."""

from collections.abc import Mapping

Style = Mapping[str, object]  # XlsxWriter's format properties; combine two with `|`

NAVY, BLUE, INK, GREY, RULE = "#1F3A5F", "#2F6DA8", "#1E252D", "#66717E", "#D5DBE2"
PALE, PAPER, WHITE = "#F1F4F8", "#FFFDF2", "#FFFFFF"
GREEN, AMBER, RED, PURPLE = "#1E6B3A", "#D98A00", "#B3261E", "#6A4C9C"

FONT = {"font_name": "Calibri", "font_size": 10, "font_color": INK, "valign": "vcenter"}
_RULED = {"border": 1, "border_color": RULE}

TEXT: dict[str, object] = {}
WRAP = {"text_wrap": True}
LEFT = {"align": "left", "indent": 1}
CENTRE = {"align": "center"}
NUMBER = {"align": "right", "shrink": True}  # a long number shrinks instead of showing ####
PERCENT = {"num_format": "0.0##%"}
DATE = {"num_format": "yyyy-mm-dd"}
NOT_A_DATE = 20_001  # a serial number up to this (in 1954) is a count or a year
DAY_OR_NUMBER = {"num_format": f"[<={NOT_A_DATE}]General;yyyy-mm-dd"}
# General, but not by that name. LibreOffice resets a General cell's format when its formula turns
# from text to a number, and can crash if that happens while it saves an .xlsx.
CALCULATED = {"num_format": "General;-General"}
AS_TYPED = {"num_format": "@"}  # lot 007 stays 007

TITLE = {"font_size": 17, "bold": True, "font_color": NAVY}
SUBTITLE = {"font_color": GREY}
SECTION = {"bold": True, "font_color": WHITE, "bg_color": NAVY} | LEFT
HEADING = {"bold": True, "font_color": WHITE, "bg_color": NAVY} | CENTRE | WRAP
LABEL = {"bg_color": PALE, "bottom": 1, "bottom_color": WHITE} | LEFT
HELP = {"font_color": GREY} | LEFT | WRAP
INPUT = {"bg_color": PAPER, "locked": False} | _RULED  # every cell to type in, and no other
RESULT = dict(_RULED)
FIGURE = LABEL | {"font_size": 13, "bold": True, "indent": 0, "shrink": True} | CENTRE
VERDICT = RESULT | CENTRE | {"bold": True}

# For Sheet.highlight: only colours, bold, italic and number formats can change by a condition.
NOTICE = {"bg_color": "#FFE9A8", "font_color": "#5C3D00", "bold": True}
REFUSAL = {"bg_color": RED, "font_color": WHITE, "bold": True}
UNUSED = {"bg_color": "#E4E7EB", "font_color": "#8A939E"}
QUIET = {"font_color": GREY, "bold": False, "italic": True}
VERDICTS: Mapping[str, Style] = {
    "OK": {"bg_color": "#E6F4EA", "font_color": GREEN},
    "WARNING": {"bg_color": "#FFC94D", "font_color": "#3D2900"},
    "ACTION": REFUSAL,
    "FAIL": {"bg_color": "#5A0B06", "font_color": "#FFE066", "bold": True},
    "SHIFT": {"bg_color": PURPLE, "font_color": WHITE},
    "INVALID": {"bg_color": INK, "font_color": WHITE},
    "NEXT": {"bg_color": "#DCEAF8", "font_color": NAVY},
    "LEARNING": QUIET,
    "EXCLUDED": QUIET,
    "CENSORED": QUIET,
}
