"""What autograder/nbgrader/ relies on in nbgrader. If one fails, nbgrader has changed."""

import inspect

import nbgrader.apps.api
import nbgrader.coursedir
import pytest
from nbgrader import api, preprocessors
from nbgrader.apps.exportapp import ExportApp
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import BaseConverter
from nbgrader.exchange import ExchangeFactory, default
from nbgrader.plugins import CsvExportPlugin

from autograder.nbgrader.commands import CONVERTERS, EXCHANGES
from autograder.nbgrader.exporting import Score

RELIED_ON = {
    "commands.py adds preprocessors just before start": (BaseConverter.start, "self.preprocessors"),
    "commands.py replaces do_copy when collecting": (default.ExchangeCollect, "self.do_copy("),
    "commands.py leaves students out of feedback": (BaseConverter, "student_id_exclude"),
    "commands.py leaves students out of releasing it": (
        default.ExchangeReleaseFeedback,
        "student_id_exclude",
    ),
    "exporting.py wraps init_plugin": (ExportApp.start, "self.init_plugin()"),
    "exporting.py replaces the plugin's export": (ExportApp.start, "self.plugin_inst.export("),
    "gradebook.py names a kernel that stops execution": (
        preprocessors.OverwriteKernelspec,
        ".kernelspec",
    ),
    "gradebook.py knows when cells are fixed": (
        preprocessors.SaveCells,
        "len(notebook.submissions) > 0",
    ),
    "configuration.py takes the late plugin from here": (
        preprocessors.AssignLatePenalties,
        "self.plugin_inst =",
    ),
    "times.py replaces the parser of due dates": (api, "utils.parse_utc("),
    "times.py replaces Formgrader's parser": (nbgrader.apps.api, " parse_utc("),
    "times.py replaces the parser of timestamp.txt": (nbgrader.coursedir, " parse_utc("),
}


@pytest.mark.parametrize(("owner", "text"), RELIED_ON.values(), ids=RELIED_ON)
def test_nbgrader_still_works_this_way(owner, text):
    assert text in inspect.getsource(owner), f"{owner.__name__} no longer has {text!r}"


def test_every_command_that_is_wrapped_exists_and_no_exchange_is_missed():
    assert all(callable(converter.start) for converter in CONVERTERS.values())
    makers = {name for name in vars(ExchangeFactory) if name[0].isupper()}
    assert makers == set(EXCHANGES.values())


def test_the_export_has_nbgraders_columns():
    source = inspect.getsource(CsvExportPlugin)
    listed = source.partition("keys = [")[2].partition("]")[0].replace('"', "").replace(",", " ")
    assert listed.split() == ["assignment", "duedate", *Score._fields[:-2], "max_score"]


def test_answers_are_cleared_before_cells_are_stored():
    order = GenerateAssignment.preprocessors.default()
    assert order.index(preprocessors.ClearSolutions) < order.index(preprocessors.SaveCells)
