"""Feedback pages, under the names by which Canvas and Moodle deliver the files of a zip."""

import io
import re
import zipfile
from collections.abc import Mapping

from autograder.lms.uploads import ANONYMOUS

PAGE = "feedback.html"


def for_moodle(participant_id: str, name: str, page: bytes) -> tuple[str, bytes]:
    """*Upload multiple feedback files* splits a folder's name at underscores.

    It takes the second part for a participant, and never for a group.
    """
    name = " ".join(re.findall(r"[^\W_]+", name))[:60] or "Participant"
    return f"{name}_{participant_id.removeprefix('moodle-')}_assignsubmission_file_/{PAGE}", page


def for_canvas(student: str, attachments: Mapping[str, int], page: bytes) -> tuple[str, bytes]:
    """*Re-Upload Submissions* takes the first two numbers for a user and a file of theirs.

    The student gets it under that file's name, so where that is a zip, this is one too.
    """
    path = max(attachments, key=lambda path: (path.lower().endswith(".zip"), attachments[path]))
    user = student.rpartition("-")[2]
    stem = f"{'anon' if student.startswith(ANONYMOUS) else 'student'}_{user}_{attachments[path]}"
    if not path.lower().endswith(".zip"):
        return f"{stem}_{PAGE}", page
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(PAGE, page)
    return f"{stem}_feedback.zip", content.getvalue()
