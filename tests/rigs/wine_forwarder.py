"""A DLL with no code, whose one export stands for a function of another DLL.

Wine 8 lacks bcryptprimitives.dll, without which no extension written in Rust loads. The layout
is that of Microsoft's "PE Format" specification.
"""

from struct import pack

PAGE, BLOCK = 0x1000, 0x200


def forwarder_dll(export, target):
    name = PAGE + 50  # after the export directory and its three tables of one entry each
    forward = name + len(export) + 1
    exports = pack("<12x7I", name, 1, 1, 1, PAGE + 40, PAGE + 44, PAGE + 48)
    exports += pack("<IIH", forward, name, 0) + f"{export}\0{target}\0".encode()

    headers = pack("<2s58xI4s", b"MZ", 64, b"PE")
    headers += pack("<HH12xHH", 0x8664, 1, 240, 0x2022)  # x86-64, one section, a DLL
    headers += pack("<H22xQII", 0x20B, 0x1_8000_0000, PAGE, BLOCK)  # base address, alignments
    headers += pack("<H6xH6xII4xHH", 6, 6, 2 * PAGE, BLOCK, 3, 0x160)  # versions, sizes, flags
    headers += pack("<36xIII120x", 16, PAGE, len(exports))  # directories: only the exports
    headers += pack("<8s4I12xI", b".edata", len(exports), PAGE, BLOCK, BLOCK, 0x4000_0040)
    return headers.ljust(BLOCK, b"\0") + exports.ljust(BLOCK, b"\0")
