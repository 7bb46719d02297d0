"""Numbers as a sheet shows them, such as `5%` and `007`, which the workbook stores as 0.05 and 7."""

import io
import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

import xlrd

Formats = Iterator[tuple[str, int, int, str]]
"""A sheet's title, a cell's row and column from 0, and its format code."""

_BUILT_IN = {"2": "0.00", "9": "0%", "10": "0.00%"}
_LITERAL = r'(?:"[^"]{0,20}"|\\.|[-_ /ACFI-LN-RT-XZ])'  # the other letters stand for dates and exponents
_CODE = re.compile(
    rf"(?P<prefix>{_LITERAL}{{0,20}})(?P<whole>[#0]{{1,20}})(?:\.(?P<decimals>[0#]{{1,9}}))?"
    rf"(?P<suffix>(?:{_LITERAL}|%){{0,20}})"
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"


def shown(value: float, code: str) -> str | float:
    """The value in that format. Digits that the format would round away are kept."""
    if not (parts := _parts(code)):
        return value
    scaled = "%" in re.sub(_LITERAL, "", parts["suffix"])
    number = float(f"{value * 100:.15g}") if scaled else value
    digits = f"{abs(number):.{(parts['decimals'] or '').count('0')}f}"
    whole, point, rest = (digits if float(digits) == abs(number) else repr(abs(number))).partition(".")
    sign, whole = "-" if number < 0 else "", whole.zfill(parts["whole"].count("0"))
    return f"{_text(parts['prefix'])}{sign}{whole}{point}{rest}{_text(parts['suffix'])}"


def _parts(code: str) -> re.Match[str] | None:
    """Of the section for positive numbers, where it makes a code or a percentage. A unit or a currency does not."""
    section = re.sub(r'("[^"]*"|\\.)|_.|\[[^]]*\]|;.*', lambda found: found[1] or "", code)
    if not (parts := _CODE.fullmatch(section)):
        return None
    prefix, suffix = _text(parts["prefix"]), _text(parts["suffix"]).strip()
    coded = (not prefix.strip() or prefix[0].isalpha()) and (
        suffix in ("", "%") or parts["whole"][:2] == "00"
    )
    return parts if coded and section.strip("#") not in ("", "0") else None


def _text(literals: str) -> str:
    return re.sub(r'"([^"]*)"|\\(.)', lambda found: found[1] or found[2] or "", literals)


def cell_formats(data: bytes) -> Formats:
    """The cells whose format changes how they read."""
    if not data.startswith(b"PK"):
        return _xls(data)
    archive = ZipFile(io.BytesIO(data))
    return _ods(archive) if "content.xml" in archive.namelist() else _xlsx(archive)


def _xlsx(archive: ZipFile) -> Formats:
    def elements(member: str, path: str) -> list[dict[str, str]]:
        return [each.attrib for each in ElementTree.fromstring(archive.read(f"xl/{member}")).iterfind(path)]

    if {"xl/workbook.xml", "xl/styles.xml"} & set(archive.namelist()) == {"xl/workbook.xml"}:
        return  # some exports have no styles at all
    codes = _BUILT_IN | {e["numFmtId"]: e["formatCode"] for e in elements("styles.xml", "{*}numFmts/*")}
    styles = [codes.get(each.get("numFmtId", ""), "") for each in elements("styles.xml", "{*}cellXfs/*")]
    if not (wanted := "|".join(str(style) for style, code in enumerate(styles) if _parts(code))):
        return
    cell = re.compile(rf'<(?:\w+:)?c (?=[^>]*\bs="({wanted})")[^>]*\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
    targets = {each["Id"]: each["Target"] for each in elements("_rels/workbook.xml.rels", "*")}
    for sheet in elements("workbook.xml", "{*}sheets/*"):
        target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
        for found in cell.finditer(archive.read(posixpath.join("/xl", target)[1:]).decode()):
            column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(found[2][::-1]))
            yield sheet["name"], int(found[3]) - 1, column - 1, styles[int(found[1])]


def _xls(data: bytes) -> Formats:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    styles = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    wanted = {style for style, code in enumerate(styles) if _parts(code)}
    for sheet in book.sheets():
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.xf_index in wanted:
                    yield sheet.name, row, column, styles[cell.xf_index]


def _ods(archive: ZipFile) -> Formats:
    """The file holds each cell's text as shown, whose digits stand for its format."""
    table, office = _ODS % "table", _ODS % "office"
    title, row = "", 0
    for event, element in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
        if event == "start" and element.tag == f"{table}table":
            title, row = element.get(f"{table}name", ""), 0
        elif event == "end" and element.tag == f"{table}table-row":
            rows, column = range(row, row := row + int(element.get(f"{table}number-rows-repeated", 1))), 0
            for cell in element:
                columns = range(
                    column, column := column + int(cell.get(f"{table}number-columns-repeated", 1))
                )
                text = " ".join("".join(cell.itertext()).split())
                percent = cell.get(f"{office}value-type") == "percentage"
                plain = cell.get(f"{office}value-type") == "float"
                coded = plain and re.fullmatch(r'([^\W\d][^\d"]{0,19}|(?=0\d))(\d+)', text)
                if percent or coded:
                    if coded:
                        code = f'"{coded[1]}"{"0" * len(coded[2])}'
                    else:
                        code = re.sub(r"\d", "0", re.sub(r"^-?\d+", "0", text)).replace(",", ".")
                    yield from ((title, r, c, code) for r in rows for c in columns)
            element.clear()
