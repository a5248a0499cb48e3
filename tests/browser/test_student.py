import pytest

from autograder.study import lay_out_workspace
from scenelab.workspace.files import write_files
from tests.helpers import with_entries
from tests.shipped import solution_files

KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"


@pytest.mark.slow
def test_a_check_fails_and_then_passes_without_a_restart(page, jupyter, tmp_path, monkeypatch):
    from playwright.sync_api import expect

    monkeypatch.setenv("SCENELAB_QUICK", "1")
    lay_out_workspace(folder := tmp_path / "my wörk")
    page.goto(jupyter(folder)("lab/tree/notebooks/01_tiny_images.ipynb"))
    page.wait_for_function(f"window.jupyterapp && {KERNEL}?.status == 'idle'")
    cell = page.locator(".jp-CodeCell", has_text='check("tiny_images")')

    def run_the_check():
        cell.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")

    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    expect(cell).to_contain_text("Next: write get_tiny_images")
    expect(cell.get_by_text("%scenelab hint tiny_images")).to_be_in_viewport()
    write_files(folder, with_entries("no_crop"))
    run_the_check()
    expect(cell).to_contain_text("Crop the central square")
    write_files(folder, solution_files())
    run_the_check()
    expect(cell).to_contain_text("all 7 checks pass")
    expect(cell.locator(".jp-InputPrompt")).to_have_text("[6]:")

    with_slider = page.locator(".jp-CodeCell", has_text="def show_tiny")
    picture = with_slider.locator(".jp-RenderedImage img")
    before = picture.get_attribute("src")
    with_slider.get_by_role("slider").press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)
