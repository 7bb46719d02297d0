"""Of a PowerPoint file, only its look is kept: masters, layouts, themes, fonts and what they show."""

from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE as LINK
from pptx.opc.oxml import serialize_part_xml
from pptx.opc.package import XmlPart
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, nsuri

LOOK = (LINK.SLIDE_MASTER, LINK.THEME, LINK.TABLE_STYLES, LINK.FONT, LINK.PRES_PROPS)
"""What a presentation keeps. Its slides, notes, views, comments and their authors go."""
CONTENT = (LINK.SLIDE, LINK.NOTES_SLIDE, LINK.COMMENTS, LINK.TAGS, LINK.CUSTOM_XML)
"""What a master or any other part loses."""
_LISTS = (
    "p:notesMasterIdLst | p:handoutMasterIdLst | p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"
)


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
