"""The Data page's controls for corrections."""

from palate.reading.corrections import CONTROLS
from tests.pages.conftest import labelled, rerun, said
from tests.pages.test_data import upload

RATINGS = b"""consumer,product,liking,Sex
1,Alder,7,F
1,Birch,3,F
2,Alder,6,female
2,Brich,2,female
3,Alder,5,male
3,Birch,0,male
4,Alder,1,male
4,Birch,4,male
"""


def apply(app, name, old, becomes, new):
    labelled(app.selectbox, CONTROLS[name]).set_value(old)
    labelled(app.text_input, becomes).set_value(new)
    app.button(f"apply_{name}_ratings").click()
    return rerun(app)


def test_lines_gaps_spellings_and_scales_are_corrected_on_the_page(open_page):
    app = upload(open_page("data"), "r.csv", data=RATINGS)
    assert "--" not in said(app)
    labelled(app.text_input, CONTROLS["skip_line"]).set_value("8-9")
    labelled(rerun(app).multiselect, CONTROLS["missing"]).set_value(["0"])
    apply(rerun(app), "rename_product", "Brich", "Becomes the product", "Birch")
    apply(app, "rename_level", "Sex:F", "Becomes the level", "female")
    app.button("apply_scale").click()
    labelled(rerun(app).selectbox, "Liked most in liking").set_value("low")
    study = rerun(app).workspace.project.study
    assert study.summary()["product_means"] == {"Alder": 10 - 6, "Birch": 10 - 2.5}
    assert study.scales == {"liking": (1, 9)} and set(study.consumers["Sex"]) == {"female", "male"}
