"""The extension file (.oxt), generated from the functions' declarations."""

import json
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import escape

from pivot_predict.hosts.libreoffice import bridge
from pivot_predict.hosts.libreoffice.program import IDENTIFIER
from pivot_predict.version import __version__
from pivot_predict.worksheet.catalogue import FUNCTIONS
from pivot_predict.worksheet.declaration import Function

# The bridge is registered by a list, so that none of it runs until a workbook calls a function.
MANIFEST = """<manifest:manifest xmlns:manifest="http://openoffice.org/2001/manifest">
<manifest:file-entry manifest:full-path="types.idl"
  manifest:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
<manifest:file-entry manifest:full-path="bridge.components"
  manifest:media-type="application/vnd.sun.star.uno-components"/>
<manifest:file-entry manifest:full-path="CalcAddIns.xcu"
  manifest:media-type="application/vnd.sun.star.configuration-data"/>
</manifest:manifest>"""

COMPONENTS = f"""<components xmlns="http://openoffice.org/2010/uno-components">
<component loader="com.sun.star.loader.Python" uri="./bridge.py">
<implementation name="{bridge.SERVICE}"><service name="{bridge.SERVICE}"/></implementation>
</component></components>"""

DESCRIPTION = """<description xmlns="http://openoffice.org/extensions/description/2006">
<identifier value="{identifier}"/><version value="{version}"/>
<display-name><name lang="en">pivot-predict</name></display-name>
</description>"""


def gives_text(function: Function) -> bool:
    return isinstance(function.call(*function.example), str)


def signature(function: Function) -> str:
    """An `any` takes a number, text or a range, and may be left out."""
    arguments = (f"[in] any argument{index}" for index, _ in enumerate(function.arguments))
    result = "any" if gives_text(function) else "sequence< sequence< any > >"
    return f"{result} {function.name}({', '.join(arguments)});\n"


def interface(functions: Iterable[Function]) -> str:
    domain, module, name = bridge.INTERFACE.split(".")
    return (
        f"module {domain} {{ module {module} {{ interface {name} : com::sun::star::uno::XInterface"
        f" {{\n{''.join(map(signature, functions))}}}; }}; }};\n"
    )


def node(name: str, content: str) -> str:
    return f'<node oor:name="{name}" oor:op="replace">{content}</node>\n'


def texts(**values: str) -> str:
    """Calc falls back on US English, so these serve whatever the language of its menus."""
    return "".join(
        f'<prop oor:name="{name}"><value xml:lang="en-US">{escape(value)}</value></prop>'
        for name, value in values.items()
    )


def wizard_entry(function: Function) -> str:
    parameters = "".join(
        node(f"argument{index}", texts(DisplayName=argument.name, Description=argument.help))
        for index, argument in enumerate(function.arguments)
    )
    # CompatibilityName is the one read from and written to .xlsx files.
    names = texts(
        DisplayName=function.name, CompatibilityName=function.name, Description=function.help
    )
    return node(function.name, f'{names}<node oor:name="Parameters">{parameters}</node>')


def registration(functions: Iterable[Function]) -> str:
    entries = "".join(map(wizard_entry, functions))
    add_in = node(bridge.SERVICE, f'<node oor:name="AddInFunctions">{entries}</node>')
    return (
        '<oor:component-data xmlns:oor="http://openoffice.org/2001/registry" oor:name="CalcAddIns"'
        f' oor:package="org.openoffice.Office"><node oor:name="AddInInfo">{add_in}</node>'
        "</oor:component-data>"
    )


def write_extension(path: Path) -> None:
    """An extension that calculates in the Python that is running now."""
    # -E ignores the PYTHONPATH that LibreOffice sets, and -P the folder that it was started in.
    command = [sys.executable, "-E", "-P", "-m", f"{__package__}.engine"]
    kinds = {name: gives_text(function) for name, function in FUNCTIONS.items()}
    files = {
        "META-INF/manifest.xml": MANIFEST,
        "description.xml": DESCRIPTION.format(identifier=IDENTIFIER, version=__version__),
        "types.idl": interface(FUNCTIONS.values()),
        "CalcAddIns.xcu": registration(FUNCTIONS.values()),
        "bridge.components": COMPONENTS,
        "bridge.py": Path(bridge.__file__).read_text("utf-8"),
        bridge.SETTINGS: json.dumps({"command": command, "gives_text": kinds}),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
