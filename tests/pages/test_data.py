def test_the_first_screen_offers_demos_and_uploads(open_page):
    app = open_page("data")
    assert {"Two segments", "A continuum", "One market"} <= {button.label for button in app.button}
    assert len(app.file_uploader) == 5
