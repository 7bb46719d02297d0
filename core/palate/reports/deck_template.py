"""The empty deck that a report is set in: Palate's own, or a user's PowerPoint template."""

import copy
import io
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE as LINK
from pptx.opc.oxml import serialize_part_xml
from pptx.opc.package import XmlPart
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, nsuri
from pptx.util import Emu, Inches

from palate import limits
from palate.charts.style import ACCENT
from palate.errors import InputError
from palate.reports.deck_charts import FONT, INK, Box, fill
from palate.reports.description import BRAND

WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.6
FULL = WIDTH - 2 * MARGIN
TOP, BOTTOM = 1.8, 6.85
COVER, TITLE_ONLY = 0, 5
"""Among the layouts of the library's blank deck."""
GAP, LEAST_ROOM = 0.1, 0.45
"""In inches, below a title; and the share of a slide's width and height that its content needs."""
TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
BODIES = (PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.BODY)
FOOT = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
Source = bytes | str | os.PathLike[str]
LOOK = (LINK.SLIDE_MASTER, LINK.THEME, LINK.TABLE_STYLES, LINK.FONT, LINK.PRES_PROPS)
"""What a presentation keeps. Its slides, notes, views, comments and their authors go."""
CONTENT = (LINK.SLIDE, LINK.NOTES_SLIDE, LINK.COMMENTS, LINK.TAGS, LINK.CUSTOM_XML)
"""What a master or any other part loses."""
_LISTS = (
    "p:notesMasterIdLst | p:handoutMasterIdLst | p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"
)


@dataclass(frozen=True, eq=False)
class Template:
    """A deck without slides, the layouts of its cover and its pages, and the `area` left for a page's content.

    Attributes:
        own: it is Palate's, which has room for a topic above each title.
    """

    deck: Any
    cover: Any
    page: Any
    area: Box
    own: bool = False

    @property
    def scale(self) -> float:
        """The size of type here against that in Palate's own deck, from the room that there is."""
        return float((self.area[2] * self.area[3] / (FULL * (BOTTOM - TOP))) ** 0.4)

    def add(self, layout: Any) -> Any:
        """A slide with the layout's footer and number, which the library leaves out."""
        slide = self.deck.slides.add_slide(layout)
        for shape in placeholders(layout, FOOT[:2]) if layout is self.page else ():
            element = copy.deepcopy(shape._element)
            element.xpath(".//p:cNvPr")[0].set("id", str(slide.shapes._next_shape_id))
            if not element.xpath(".//@r:id | .//@r:embed"):  # a link or picture belongs to the layout alone
                slide.shapes._spTree.append(element)
        return slide

    def to_bytes(self) -> bytes:
        list_notes_master(self.deck)
        file = io.BytesIO()
        self.deck.save(file)
        return file.getvalue()


def title_of(slide: Any) -> Any:
    """Find the title by its type. The library looks for the index 0, which a template need not give it."""
    return next(shape for shape in slide.placeholders if shape.placeholder_format.type in TITLES)


def placeholders(layout: Any, kinds: tuple[PP_PLACEHOLDER, ...]) -> list[Any]:
    return [shape for shape in layout.placeholders if shape.placeholder_format.type in kinds and shape.width]


def box_of(shape: Any) -> Box:
    left, top, width, height = (
        Emu(each or 0).inches for each in (shape.left, shape.top, shape.width, shape.height)
    )
    return left, top, width, height


def own_template() -> Template:
    """Wide, in Palate's colours, with titles that have room for a finding of two lines."""
    deck: Any = Presentation()
    keep_look(deck)
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    cover, page = (deck.slide_layouts[number] for number in (COVER, TITLE_ONLY))
    for other in [each for each in deck.slide_layouts if each not in (cover, page)]:
        deck.slide_layouts.remove(other)
    theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode().replace('typeface="Calibri"', f'typeface="{FONT}"')
    for slot, colour in (("dk1", INK), ("accent1", ACCENT)):
        xml = re.sub(
            f"(?s)<a:{slot}>.*?</a:{slot}>", f'<a:{slot}><a:srgbClr val="{colour[1:]}"/></a:{slot}>', xml
        )
    theme.blob = xml.encode()
    fill(cover.background.fill, BRAND)
    for layout, kinds, box, side, anchor, run in (
        (cover, TITLES, (1.0, 2.2, WIDTH - 2, 1.6), "l", MSO_ANCHOR.BOTTOM, ('b="1"', "bg1")),
        (cover, (PP_PLACEHOLDER.SUBTITLE,), (1.0, 3.9, WIDTH - 2, 1.4), "l", MSO_ANCHOR.TOP, ("", "bg1")),
        (page, TITLES, (MARGIN, 0.7, FULL, 1.0), "l", MSO_ANCHOR.TOP, ('b="1"', "tx1")),
        (page, FOOT[:1], (MARGIN, 7.0, FULL - 1, 0.3), "l", MSO_ANCHOR.TOP, ('sz="1000"', "tx1")),
        (page, FOOT[1:2], (WIDTH - MARGIN - 1, 7.0, 1, 0.3), "r", MSO_ANCHOR.TOP, ('sz="1000"', "tx1")),
    ):
        (shape,) = placeholders(layout, kinds)
        shape.left, shape.top, shape.width, shape.height = map(Inches, box)
        frame = shape.text_frame
        frame.vertical_anchor, frame.margin_left, frame.margin_right, frame.margin_top = anchor, 0, 0, 0
        style = (
            f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr algn="{side}" marL="0" indent="0"><a:buNone/><a:defRPr {run[0]}>'
            f'<a:solidFill><a:schemeClr val="{run[1]}"/></a:solidFill></a:defRPr></a:lvl1pPr></a:lstStyle>'
        )
        frame._txBody.replace(frame._txBody.xpath("a:lstStyle")[0], parse_xml(style))
    return Template(deck, cover, page, (MARGIN, TOP, FULL, BOTTOM - TOP), own=True)


def read_template(source: Source, name: str = "The template") -> Template:
    """A .pptx or .potx file, by its path or its bytes. Only its look is kept."""
    try:
        if not isinstance(source, bytes):
            name = Path(source).name
            limits.check(Path(source).stat().st_size, limits.FILE_BYTES, "bytes", name)
            source = Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check the path.") from error
    try:
        deck: Any = Presentation(_as_presentation(source, name))
        keep_look(deck)
        return _laid_out(deck, name)
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any library, in any way
        raise InputError(
            f"{name} is not a PowerPoint file that Palate can read. Save it from PowerPoint as .pptx or .potx, "
            "without a password."
        ) from error


def _as_presentation(data: bytes, name: str) -> io.BytesIO:
    """A .potx differs from a .pptx only in the type that it declares."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(file, "w") as changed:
        limits.check(sum(member.file_size for member in given.infolist()), limits.FILE_BYTES, "bytes", name)
        if re.search(rb"powerpoint\.\w+\.macroEnabled\.main", given.read("[Content_Types].xml")):
            raise InputError(f"{name} holds macros. Save it from PowerPoint as .pptx or .potx.")
        for member in given.namelist():
            content = given.read(member)
            if member == "[Content_Types].xml":
                content = content.replace(
                    b"presentationml.template.main", b"presentationml.presentation.main"
                )
            changed.writestr(member, content)
    return file


def _laid_out(deck: Any, name: str) -> Template:
    """Pages take the plainest layout that has a title at its top and room below it."""
    size = deck.slide_width.inches, deck.slide_height.inches
    titled = [
        each for master in deck.slide_masters for each in master.slide_layouts if placeholders(each, TITLES)
    ]
    covers = [
        each for each in titled if placeholders(each, (PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.SUBTITLE))
    ]
    others = [each for each in titled if each not in covers]
    if not (pages := _roomy(others, size)):
        for layout in others:  # the master's title is seldom anywhere but at the top
            for model in placeholders(layout.slide_master, TITLES)[:1]:
                title = placeholders(layout, TITLES)[0]
                title.left, title.top, title.width, title.height = map(Inches, box_of(model))
        pages = _roomy(others, size)
    if not pages:
        raise InputError(
            f"{name} has no slide layout with a title at the top and room below it. In PowerPoint, add the "
            '"Title Only" layout under View, Slide Master.'
        )
    page, area = min(pages, key=lambda each: len(each[0].placeholders) - len(placeholders(each[0], FOOT)))
    return Template(deck, covers[0] if covers else page, page, area)


def _roomy(layouts: list[Any], size: tuple[float, float]) -> list[tuple[Any, Box]]:
    areas = [(layout, _area(layout, size)) for layout in layouts]
    return [
        (layout, area) for layout, area in areas if min(area[2] / size[0], area[3] / size[1]) >= LEAST_ROOM
    ]


def _area(layout: Any, size: tuple[float, float]) -> Box:
    """Below the title, within the body text's box, which a designer keeps clear of logos and bands."""
    left, top, width, height = box_of(placeholders(layout, TITLES)[0])
    top, bottom = top + height + GAP, size[1] * BOTTOM / HEIGHT
    bodies = [
        box_of(shape) for owner in (layout, layout.slide_master) for shape in placeholders(owner, BODIES)
    ]
    if large := [box for box in bodies if min(box[2] / size[0], box[3] / size[1]) >= LEAST_ROOM + GAP]:
        left, start, width, room = large[0]
        top, bottom = max(top, start), start + room
    return left, top, width, bottom - top


def keep_look(deck: Any) -> None:
    """Take out the slides, whatever links to one, and the file's properties, which name titles and authors."""
    for listed in deck.element.xpath(_LISTS):
        listed.getparent().remove(listed)
    package = deck.part.package
    for key in [key for key, link in package._rels.items() if link.reltype != LINK.OFFICE_DOCUMENT]:
        package.drop_rel(key)
    _unlink(deck.part, {key for key, link in deck.part.rels.items() if link.reltype not in LOOK})
    for part in list(package.iter_parts()):
        _unlink(part, {key for key, link in part.rels.items() if link.reltype in CONTENT})


def _unlink(part: Any, keys: set[str]) -> None:
    """With the elements that refer to these links, as PowerPoint would otherwise offer to repair the file."""
    if not keys:
        return
    root = part._element if isinstance(part, XmlPart) else parse_xml(part.blob)
    for element in [each for each in root.iter() if each.get(f"{{{nsuri('r')}}}id") in keys]:
        element.getparent().remove(element)
    for key in keys:
        part.rels.pop(key)
    if not isinstance(part, XmlPart):
        part.blob = serialize_part_xml(root)


def list_notes_master(deck: Any) -> None:
    """python-pptx adds the notes' master without listing it, for which Keynote is reported to refuse a deck."""
    for key in [key for key, link in deck.part.rels.items() if link.reltype == LINK.NOTES_MASTER]:
        listed = (
            f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{key}"/></p:notesMasterIdLst>'
        )
        deck.element.xpath("p:sldMasterIdLst")[0].addnext(parse_xml(listed))
