import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE as LINK
from pptx.util import Inches

import palate
from palate.cli import main
from palate.findings.finding import Finding
from palate.reports import Report, describe, to_html, to_pptx, to_xlsx
from palate.reports.deck_template import read_template
from tests.panels import degenerate_studies


def saved(deck):
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


def rewritten(data, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(file, "w") as changed:
        for name in given.namelist():
            changed.writestr(name, given.read(name).replace(old, new))
    return file.getvalue()


def house_template():
    """4:3, in a green of its own, with a slide from an earlier project."""
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = "Last year's secret"
    return rewritten(saved(deck), b"4F81BD", b"00A86B")


def without_pages():
    deck = Presentation()
    for layout in list(deck.slide_layouts)[1:]:
        deck.slide_layouts.remove(layout)
    return saved(deck)


@pytest.fixture(scope="module")
def report():
    return describe(degenerate_studies()["one product"])


@pytest.mark.parametrize("kind", [b"presentation", b"template"])
def test_the_deck_takes_the_templates_look_and_none_of_its_slides(report, kind):
    template = rewritten(
        house_template(), b"presentationml.presentation.main", b"presentationml.%b.main" % kind
    )
    data = to_pptx(report, template)
    deck, parts = Presentation(io.BytesIO(data)), zipfile.ZipFile(io.BytesIO(data))
    assert [slide.slide_layout.name for slide in deck.slides][:2] == ["Title Slide", "Title Only"]
    assert report.sections[0].finding in [slide.shapes.title.text for slide in deck.slides]
    everything = {name: parts.read(name) for name in parts.namelist()}
    assert b"00A86B" in everything["ppt/theme/theme1.xml"] and len(everything) == len(parts.namelist())
    assert not any(b"secret" in part for part in everything.values())
    drawn = [part for name, part in everything.items() if name.startswith(("ppt/slides/", "ppt/charts/"))]
    of_one_colour = b"".join(part for part in drawn if part.count(b"<c:ser>") < 2)
    assert b'val="accent1"' in of_one_colour and b"srgbClr" not in of_one_colour
    assert not any(b"typeface" in part for part in drawn)
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert shape.left + shape.width <= Inches(10) and shape.top + shape.height <= Inches(7.5)
        assert not shape.is_placeholder or shape.text


def used_template():
    """As a deck of an earlier project is: with properties, notes, and links to its slide from the view and master."""
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "Last year's secret"
    for name in ("author", "subject", "keywords", "category"):
        setattr(deck.core_properties, name, "secret")
    summary = deck.part.package.part_related_by(LINK.EXTENDED_PROPERTIES)
    summary.blob = summary.blob.replace(b"Office Theme", b"secret")
    deck.part.part_related_by(LINK.VIEW_PROPS).relate_to(slide.part, LINK.SLIDE)
    deck.slide_master.placeholders[0].click_action.target_slide = slide
    deck.slide_layouts[5].placeholders[0].click_action.target_slide = slide
    return deck


def test_nothing_of_an_earlier_deck_is_left_in_the_new_one_or_in_the_template_that_is_kept(report):
    kept = read_template(saved(used_template())).to_bytes()
    for data in (kept, to_pptx(report, kept), to_pptx(report, saved(used_template()))):
        parts = zipfile.ZipFile(io.BytesIO(data))
        assert len(set(parts.namelist())) == len(parts.namelist())
        assert not [name for name in parts.namelist() if b"secret" in parts.read(name)]
        for part in Presentation(io.BytesIO(data)).part.package.iter_parts():
            assert set(re.findall('r:id="(.*?)"', part.blob.decode("latin_1"))) <= set(part.rels)


def test_an_odd_template_still_gives_titles_and_notes_that_keynote_can_find():
    odd = used_template()
    for layout in odd.slide_layouts:
        for shape in layout.placeholders if layout.name.startswith("Title") else ():
            shape._element.ph.idx += 20
    for shape in list(odd.notes_master.placeholders):
        shape._element.getparent().remove(shape._element)
    report = Report("T", "S", [Finding("Topic", "The finding", notes=["How"])], [], {}, "M")
    for template in (None, saved(odd)):
        deck = Presentation(io.BytesIO(to_pptx(report, template)))
        assert [slide.placeholders._element.xpath(".//a:t")[0].text for slide in deck.slides][:2] == [
            "T",
            "The finding",
        ]
        assert deck.slides[1].notes_slide.notes_text_frame.text == "How"
        [key] = deck.element.xpath("p:sldMasterIdLst/following-sibling::*[1]/p:notesMasterId/@r:id")
        assert deck.part.rels[key].reltype == LINK.NOTES_MASTER


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"not a deck", "not a PowerPoint file"),
        (lambda: house_template()[:5000], "not a PowerPoint file"),
        (without_pages, "no slide layout with a title"),
        (
            lambda: rewritten(
                house_template(),
                b"openxmlformats-officedocument.presentationml.presentation.main",
                b"ms-powerpoint.presentation.macroEnabled.main",
            ),
            "holds macros",
        ),
    ],
)
def test_a_bad_template_is_refused_with_its_reason(report, make, reason):
    with pytest.raises(palate.InputError, match=reason):
        to_pptx(report, make())


def test_the_command_takes_a_template_for_a_deck_only_and_never_overwrites_it(tmp_path):
    study, template = tmp_path / "study.palate", tmp_path / "house.pptx"
    palate.save(palate.Project(degenerate_studies()["one product"]), study)
    template.write_bytes(house_template())
    codes = [
        main(["report", str(study), "--template", str(template), "--out", str(tmp_path / name)])
        for name in ("deck.pptx", "page.html", "house.pptx")
    ]
    assert codes == [0, 2, 2] and Presentation(tmp_path / "deck.pptx").slide_width == Inches(10)


def test_a_small_p_value_never_shows_as_zero():
    table = pd.DataFrame({"p-value (corrected)": [0.5, 0.004, 3e-9], "Slope": [0.024, -0.003, 0.0]})
    report = Report("T", "S", [Finding("Topic", "F", tables={"Tests": table})], [], {}, "M")
    cell = openpyxl.load_workbook(io.BytesIO(to_xlsx(report)))["Tests"]["A4"]
    assert cell.value == 3e-9 and cell.number_format == "[<0.001]0.0E+00;0.000"
    assert all(f">{shown}<" in to_html(report).decode() for shown in ("0.004", "&lt; 0.001", "0.024"))
